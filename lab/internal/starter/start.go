package starter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// Start sets the site up, or brings it up to date, and runs it. It calls ready once Ironic answers, with here set if this
// process is the one that runs the site.
// In the foreground it returns when the context ends. Otherwise systemd runs the site, and Start returns after ready.
func (s Site) Start(ctx context.Context, choices Choices, foreground bool, ready func(settings Settings, here bool)) error {
	// Bad choices are refused before the folder is made.
	if _, _, err := s.plan(ctx, choices); err != nil {
		return err
	}
	unlock, err := s.lockSetup(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	settings, running, err := s.setUp(ctx, choices)
	if err != nil {
		return err
	}
	unit, err := s.unit()
	if err != nil {
		return err
	}
	if err := writePrivate(s.Path(unit.name), s.unitText(settings, unit)); err != nil {
		return err
	}
	switch {
	case running: // Nothing has changed.
	case foreground:
		return s.Serve(ctx, func() {
			unlock()
			ready(settings, true)
		})
	default:
		if err := unit.start(ctx, s.unitText(settings, unit)); err != nil {
			return err
		}
	}
	ready(settings, false)
	return nil
}

// plan returns the settings of the last run, which are zero for a new site, and those that the choices ask for.
func (s Site) plan(ctx context.Context, choices Choices) (earlier, wanted Settings, err error) {
	if earlier, err = s.Settings(); err == nil {
		err = s.requireDatabase()
	}
	if err != nil && !errors.Is(err, errNoSite) {
		return earlier, wanted, err
	}
	if wanted, err = s.choose(earlier, choices); err != nil {
		return earlier, wanted, err
	}
	pid, err := s.servingProcess()
	if err != nil {
		return earlier, wanted, err
	} else if pid == 0 {
		return earlier, wanted, checkPorts(ctx, wanted, Settings{})
	}
	return earlier, wanted, checkPorts(ctx, wanted, earlier)
}

// setUp leaves a running site alone if nothing has changed, and otherwise stops it once the new software is in place.
func (s Site) setUp(ctx context.Context, choices Choices) (wanted Settings, running bool, err error) {
	earlier, wanted, err := s.plan(ctx, choices)
	if err != nil {
		return wanted, false, err
	}
	software, cached, err := s.installSoftware(ctx, wanted)
	if err != nil {
		return wanted, false, err
	}
	wanted.Software, wanted.Schema = software, filepath.Base(cached.Wheels)
	if err := errors.Join(s.createSecrets(), s.createUsersFiles(), s.createDatabase(ctx, cached)); err != nil {
		return wanted, false, err
	}
	secret, err := s.secrets()
	if err != nil {
		return wanted, false, err
	}
	if pid, err := s.servingProcess(); err != nil {
		return wanted, false, err
	} else if pid != 0 {
		if started, _ := os.ReadFile(s.Path(runningFile)); wanted == earlier && bytes.Equal(started, s.fingerprint()) {
			return wanted, true, nil
		}
		if err := s.stopIfIdle(ctx, earlier); err != nil {
			return wanted, false, err
		}
	}
	if earlier.Schema != "" && earlier.Schema != wanted.Schema {
		if err := s.upgradeDatabase(ctx, wanted, secret); err != nil {
			return wanted, false, err
		}
	}
	if err := s.save(wanted); err != nil {
		return wanted, false, err
	}
	return wanted, false, s.removeOtherSoftware(wanted.Software)
}

// createUsersFiles makes what is there for the user to fill.
func (s Site) createUsersFiles() error {
	if err := os.MkdirAll(s.Path(imagesFolder), 0o755); err != nil || exists(s.Path(LocalConfigFile)) {
		return err
	}
	return writePrivate(s.Path(LocalConfigFile), []byte(localConfigTemplate))
}

// stopIfIdle refuses to restart a site in the middle of an install or an erase, which could fail by that.
func (s Site) stopIfIdle(ctx context.Context, running Settings) error {
	busy, err := s.busyNodes(ctx, running, ironicd.DatabaseFile)
	if err != nil {
		return err
	}
	if len(busy) > 0 {
		return fmt.Errorf("the change needs a restart, and Ironic is working on %s: try again later, or run make site-stop first", Some(busy))
	}
	return s.endProcess(ctx)
}

// Some names the first of several hosts, and counts the rest.
func Some(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}
