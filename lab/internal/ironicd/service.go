package ironicd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const startTimeout = 3 * time.Minute

// Service is a process that can be ended and started again.
type Service struct {
	Name    string
	Sandbox rootfs.Sandbox
	Command []string
	Log     *os.File
	Ready   func(context.Context) bool

	mu      sync.Mutex
	process *rootfs.Process
}

// Start waits until the service is ready. It does nothing if the service is running.
func (s *Service) Start(ctx context.Context) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		s.process, err = s.Launch(ctx)
	}
	return err
}

// Launch starts a process and waits until it is ready. Ending that process is up to the caller.
func (s *Service) Launch(ctx context.Context) (*rootfs.Process, error) {
	process, err := s.Sandbox.Start(s.Log, s.Command...)
	if err != nil {
		return nil, err
	}
	if err := WaitUntil(ctx, process, s.Ready); err != nil {
		process.Kill()
		return nil, fmt.Errorf("waiting for %s: %w\n%s", s.Name, err, EndOfFile(s.Log.Name()))
	}
	return process, nil
}

// Kill ends what Start has started, as a crash would.
func (s *Service) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		s.process.Kill()
		s.process = nil
	}
}

// Answers returns a test of whether Ironic's API is up. It needs no credentials.
func Answers(client *http.Client, endpoint string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/v1/", nil)
		if err != nil {
			return false
		}
		request.Close = true
		response, err := client.Do(request)
		if err != nil {
			return false
		}
		_ = response.Body.Close()
		return response.StatusCode == http.StatusOK
	}
}

// WaitUntil waits for a process that is starting to become ready.
func WaitUntil(ctx context.Context, process *rootfs.Process, ready func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-process.Done():
			return errors.New("it exited")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// EndOfFile returns the last part of a log, for an error to quote.
func EndOfFile(path string) string {
	const kept = 4000
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(content[max(0, len(content)-kept):])
}
