// Package cache keeps what is slow to build in the user's cache folder, where
// concurrent processes share it safely.
package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// DirVariable names the environment variable that moves the cache.
const DirVariable = "BAREMETAL_LAB_CACHE"

// Dir returns the absolute path of the cache folder, which it creates.
func Dir() (string, error) {
	dir := os.Getenv(DirVariable)
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding the cache folder (set %s): %w", DirVariable, err)
		}
		dir = filepath.Join(base, "terraform-provider-baremetal")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}

// Ensure returns the path of the named entry. If there is none, one process
// calls build to create the folder at staging, while the others wait. The entry
// appears by a rename, so an interrupted build never passes for a finished one.
func Ensure(ctx context.Context, name string, build func(staging string) error) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	entry := filepath.Join(dir, name)
	if exists(entry) {
		return entry, nil
	}
	unlock, err := Lock(ctx, entry+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(entry) {
		return entry, nil
	}

	staging := entry + ".partial"
	if err := os.RemoveAll(staging); err != nil {
		return "", err
	}
	if err := build(staging); err != nil {
		return "", errors.Join(err, os.RemoveAll(staging))
	}
	return entry, os.Rename(staging, entry)
}

// Lock waits for an exclusive lock on the file at path. The kernel releases it
// if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			unlock()
			return nil, fmt.Errorf("locking %s: %w", path, err)
		}
		select {
		case <-ctx.Done():
			unlock()
			return nil, fmt.Errorf("waiting for %s: %w", path, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
