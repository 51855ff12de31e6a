package starter

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// startIronic waits until Ironic answers. Ending the process is up to the caller.
func (s Site) startIronic(ctx context.Context, settings Settings, secret secrets) (*rootfs.Process, error) {
	output := &output{log: s.LogPath()}
	process, err := s.sandbox(settings).Start(output, s.ironicCommand(settings)...)
	if err != nil {
		return nil, err
	}
	answers := ironicd.Answers(secret.client(), settings.Endpoint())
	err = ironicd.WaitUntil(ctx, process, func(ctx context.Context) bool { return output.crashed.Load() || answers(ctx) })
	if err == nil && !output.crashed.Load() {
		return process, nil
	}
	process.Stop(stopGrace)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, s.ironicFailure("did not start")
}

// output adds what Ironic prints to the log that Ironic writes. It opens the file each time, since Ironic rotates that.
type output struct {
	log string
	// crashed is needed because a setting that Ironic cannot use does not end it. Its main process starts a new worker
	// for ever, and each one prints a traceback.
	crashed atomic.Bool
}

// Write never fails, since Ironic would then end for want of a log.
func (o *output) Write(printed []byte) (int, error) {
	if file, err := os.OpenFile(o.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(printed)
		_ = file.Close()
	}
	if bytes.Contains(printed, []byte("Traceback (most recent call last):")) {
		o.crashed.Store(true)
	}
	return len(printed), nil
}

func (s Site) ironicFailure(what string) error {
	return fmt.Errorf("the site's Ironic %s: %s (see %s)", what, lastLine(ironicd.EndOfFile(s.LogPath())), s.LogPath())
}

// lastLine is where a program says why it failed. In Ironic's log, routine lines and one with only a prefix may follow.
func lastLine(text string) string {
	last := ""
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, " INFO ") && !strings.HasSuffix(line, " ERROR ironic") {
			last = line
		}
	}
	return last
}
