package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

const pollInterval = 50 * time.Millisecond

func up(ctx context.Context, arguments []string) error {
	wanted, err := parseSettings(arguments)
	if err != nil {
		return err
	}
	// A bad recording is refused before anything is installed or started.
	if _, err := loadRecordings(wanted.Recordings.list()); err != nil {
		return err
	}
	if err := os.MkdirAll(labDir, 0o755); err != nil {
		return err
	}
	unlock, err := cache.Lock(ctx, lockPath)
	if err != nil {
		return err
	}
	defer unlock()

	running, err := findDaemon()
	if err != nil {
		return err
	}
	if running != nil {
		fmt.Printf("The lab is already running: %s.\n", running.Settings)
		if running.Settings != wanted {
			fmt.Printf("For %s, stop it first.\n", wanted)
		}
		return printUsage()
	}
	// Done here and not in the background, where nobody would see its progress.
	if _, err := wanted.Release.Prepare(ctx); err != nil {
		return err
	}
	if err := wanted.Database.Prepare(ctx); err != nil {
		return err
	}
	if err := startDaemon(ctx, arguments); err != nil {
		return err
	}
	fmt.Printf("The lab is running: %s.\n", wanted)
	return printUsage()
}

// startDaemon runs this program again, detached, and waits until the lab is up.
func startDaemon(ctx context.Context, arguments []string) error {
	if err := removeState(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, append([]string{serveCommand}, arguments...)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	for {
		select {
		case <-ctx.Done():
			_ = cmd.Process.Signal(syscall.SIGTERM)
			<-exited
			return ctx.Err()
		case <-exited:
			output, _ := os.ReadFile(logPath)
			return fmt.Errorf("the lab did not start:\n%s", output)
		case <-time.After(pollInterval):
		}
		if _, err := os.Stat(manifestPath); err == nil {
			return nil
		}
	}
}

func printUsage() error {
	lab, err := readJSON[manifest](manifestPath)
	if err != nil {
		return err
	}
	fmt.Printf("\n  provider \"baremetal\" {\n    endpoint = %q\n  }\n\n", lab.IronicEndpoint)
	for i, server := range lab.Servers {
		if server.Replays != "" {
			fmt.Printf("  %s  %s  %s  replays %q\n", server.Name, server.MAC, server.BMCAddress, server.Replays)
		} else if i < minimumServers {
			fmt.Printf("  %s  %s  %s\n", server.Name, server.MAC, server.BMCAddress)
		}
	}
	fmt.Printf("\n  export IRONIC_ENDPOINT=%q\n", lab.IronicEndpoint)
	if lab.Kubeconfig != "" {
		fmt.Printf("  export KUBECONFIG=%q\n", lab.Kubeconfig)
	}
	fmt.Printf(`
All servers, passwords and images:  %s
What was done to a server:          go run ./lab record %s
Ironic's log:                       %s/ironic.log
To stop the lab and forget it all:  go run ./lab down
`, manifestPath, lab.Servers[0].Name, labDir)
	return nil
}
