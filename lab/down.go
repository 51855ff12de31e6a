package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

const gracePeriod = 15 * time.Second

func down(ctx context.Context, _ []string) error {
	// With no folder to hold the lock, no lab has ever started here.
	unlock, err := cache.Lock(ctx, lockPath)
	if err == nil {
		defer unlock()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	running, err := findDaemon()
	if err != nil {
		return err
	}
	if running == nil {
		fmt.Println("No lab is running.")
		return removeState()
	}
	if err := running.stop(ctx); err != nil {
		return err
	}
	fmt.Println("The lab has stopped.")
	return removeState()
}

func (d daemon) stop(ctx context.Context) error {
	// The handle stays with one process, so once alive has vouched for that one, no
	// signal can reach another.
	process, err := os.FindProcess(d.PID)
	if err != nil {
		return err
	}
	signal := syscall.SIGTERM
	for deadline := time.Now().Add(gracePeriod); d.alive(); {
		if time.Now().After(deadline) {
			signal = syscall.SIGKILL
		}
		if err := process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stopping process %d: %w", d.PID, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return nil
}
