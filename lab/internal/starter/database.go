package starter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// beforeUpgradeFile, in Ironic's folder, is the database as the previous release left it.
const beforeUpgradeFile = "before-upgrade.sqlite"

// requireDatabase keeps a site that has lost its database from going on with an empty one.
func (s Site) requireDatabase() error {
	if !exists(s.Path(databaseFile)) {
		return fmt.Errorf("the site's database, %s, is missing: bring it back with make site-restore", s.Path(databaseFile))
	}
	return nil
}

// createDatabase gives a new site an empty database. It never replaces one.
func (s Site) createDatabase(ctx context.Context, cached ironicd.Installation) error {
	if exists(s.Path(databaseFile)) {
		return nil
	}
	empty, err := cached.EmptyDatabase(ctx)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(s.Path(ironicFolder), 0o755), writePrivate(s.Path(databaseFile), empty))
}

// upgradeDatabase migrates the database of a stopped site to the Ironic that settings names. A failure leaves it as it was.
func (s Site) upgradeDatabase(ctx context.Context, settings Settings, secret secrets) error {
	if err := s.writeIronicFiles(settings, secret); err != nil {
		return err
	}
	sandbox := s.sandbox(settings)
	if err := ironicd.CopyDatabase(ctx, sandbox, ironicd.DatabaseFile, beforeUpgradeFile); err != nil {
		return fmt.Errorf("cannot copy the database: %s", lastLine(err.Error()))
	}
	for _, step := range []string{"upgrade", "online_data_migrations"} {
		if failure := sandbox.Run(ctx, s.ironic(settings).Command("dbsync", step)...); failure != nil {
			return errors.Join(fmt.Errorf("cannot migrate the database to this release of Ironic: %s", lastLine(failure.Error())),
				ironicd.CopyDatabase(context.WithoutCancel(ctx), sandbox, beforeUpgradeFile, ironicd.DatabaseFile))
		}
	}
	return nil
}

// busyNodes names the nodes that Ironic is working on, by a database in Ironic's folder.
func (s Site) busyNodes(ctx context.Context, settings Settings, database string) ([]string, error) {
	const listFile = "busy-nodes"
	// A node that has failed keeps the target that it did not reach.
	const script = `import sqlite3, sys
rows = sqlite3.connect(sys.argv[1], timeout=60).execute("""SELECT coalesce(name, uuid) FROM nodes
    WHERE target_provision_state IS NOT NULL AND provision_state NOT LIKE '% failed' AND provision_state != 'error' ORDER BY 1""")
with open(sys.argv[2], "w") as names:
    names.writelines(name + "\n" for name, in rows)
`
	if err := s.sandbox(settings).Run(ctx, "python3", "-c", script, database, listFile); err != nil {
		return nil, fmt.Errorf("cannot read the database: %s", lastLine(err.Error()))
	}
	path := filepath.Join(s.Path(ironicFolder), listFile)
	names, err := os.ReadFile(path)
	return strings.Fields(strings.ReplaceAll(string(names), "~", "/")), errors.Join(err, os.Remove(path))
}
