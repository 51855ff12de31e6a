package starter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// lockServing marks this process as the one that runs the site. It is a POSIX lock, because the kernel tells who holds
// one of those. Its holder must not call servingProcess: closing the file anywhere in a process releases the lock.
func (s Site) lockServing() (unlock func(), err error) {
	file, err := os.OpenFile(s.Path(serveLockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("the site in %s is running: stop it first, with make site-stop", s.Dir)
	}
	return func() { _ = file.Close() }, nil
}

// servingProcess returns the id of the process that runs the site, or 0 if it is stopped.
func (s Site) servingProcess() (pid int, err error) {
	file, err := os.Open(s.Path(serveLockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock); err != nil || lock.Type == syscall.F_UNLCK {
		return 0, err
	}
	if lock.Pid <= 0 {
		return 0, fmt.Errorf("the site in %s is running in another container or on another machine", s.Dir)
	}
	return int(lock.Pid), nil
}

// Stop ends the site, however it was started, and keeps it from starting with the machine. Its data stays.
func (s Site) Stop(ctx context.Context) error {
	if _, err := s.Settings(); errors.Is(err, errNoSite) {
		return err
	}
	if unit, err := s.unit(); err == nil && unit.installed() {
		if err := unit.remove(ctx); err != nil {
			return err
		}
	}
	return s.endProcess(ctx)
}

// endProcess asks the process that runs the site to end, and waits for that. systemd does not restart one that ends so.
func (s Site) endProcess(ctx context.Context) error {
	asked, err := s.servingProcess()
	if err != nil || asked == 0 {
		return err
	}
	if err := syscall.Kill(asked, syscall.SIGTERM); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("stopping process %d: %w", asked, err)
	}
	for {
		if pid, err := s.servingProcess(); err != nil || pid != asked {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}
