// Package startertest runs the starter site as a user does, through make. It never installs a service.
package startertest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Make runs the targets of site.mk on one site.
type Make struct {
	// Repository is the top folder of the clone, Site the site's folder, and Bin the one for the programs.
	Repository, Site, Bin string
}

func (m Make) command(ctx context.Context, target string, variables []string) *exec.Cmd {
	command := exec.CommandContext(ctx, "make", slices.Concat([]string{
		"--no-print-directory", target, "FOREGROUND=1", "SITE=" + m.Site, "SITE_BIN=" + filepath.Clean(m.Bin),
		// make would take these from the environment.
		"ADDRESS=", "API_PORT=", "HTTP_PORT=", "IMAGES=", "KERNEL=", "RAMDISK=", "FILE=",
	}, variables)...)
	command.Dir = m.Repository
	// A make that has started the tests would hand its own flags down.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "MAKE") })
	// make passes this signal on to the site.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// Run runs a target to its end, and returns what it printed.
func (m Make) Run(ctx context.Context, target string, variables ...string) (string, error) {
	output, err := m.command(ctx, target, variables).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("make %s: %w\n%s", target, err, output)
	}
	return string(output), err
}

// Start runs `make site`, and returns what that has printed by the end of its check. The site runs until it is
// stopped or the context ends. wait returns once it has ended.
func (m Make) Start(ctx context.Context, variables ...string) (printed string, wait func() error, err error) {
	command := m.command(ctx, "site", variables)
	output, err := command.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		return "", nil, err
	}
	lines := bufio.NewReader(output)
	wait = func() error {
		rest, _ := io.ReadAll(lines) // Wait reports a failure.
		if err := command.Wait(); err != nil {
			return fmt.Errorf("make site: %w\n%s", err, rest)
		}
		return nil
	}
	for {
		line, err := lines.ReadString('\n')
		printed += line
		if strings.Contains(line, " suits the provider") {
			return printed, wait, nil
		}
		if err != nil || strings.Contains(line, "does not suit") || strings.HasPrefix(line, "baremetal:") {
			_ = command.Cancel() // It fails only if make has ended already.
			_ = wait()           // What was printed says more.
			return printed, nil, fmt.Errorf("make site did not pass its check:\n%s", printed)
		}
	}
}
