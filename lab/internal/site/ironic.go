package site

import (
	"context"
	_ "embed" // for the launcher
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const (
	startTimeout = 3 * time.Minute
	launcherFile = "launcher.py"
)

//go:embed launcher.py
var launcher []byte

// writeIronicFiles writes what every command of Ironic needs.
func writeIronicFiles(dir string, config Config) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, configFile), config.render(), 0o644),
		os.WriteFile(filepath.Join(dir, launcherFile), launcher, 0o644),
	)
}

// service is a process that can be killed and started again.
type service struct {
	name    string
	sandbox rootfs.Sandbox
	command []string
	log     *os.File
	ready   func(context.Context) bool

	mu      sync.Mutex
	process *rootfs.Process
}

// start waits until the service is ready. It does nothing if the service is running.
func (s *service) start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		return nil
	}
	process, err := s.sandbox.Start(s.log, s.command...)
	if err != nil {
		return err
	}
	if err := waitUntil(ctx, process, s.ready); err != nil {
		process.Kill()
		return fmt.Errorf("waiting for %s: %w\n%s", s.name, err, endOfFile(s.log.Name()))
	}
	s.process = process
	return nil
}

func (s *service) kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		s.process.Kill()
		s.process = nil
	}
}

// defineServices says which processes make up Ironic.
func (s *Site) defineServices() error {
	api := &service{name: "Ironic", sandbox: s.sandbox, log: s.log, ready: s.ironicAnswers}
	if s.options.Database == SQLite {
		// One process starts its API only after its conductor.
		api.command = s.installed.command("singleprocess")
		s.services = []*service{api}
		return nil
	}
	for _, name := range s.Conductors() {
		conductor, err := s.defineConductor(name)
		if err != nil {
			return err
		}
		s.services = append(s.services, conductor)
	}
	api.command = s.installed.command("api")
	s.services = append(s.services, api)
	return nil
}

// StartIronic starts Ironic again after StopIronic, on the same port and
// database, and waits until it answers. It leaves running processes alone.
func (s *Site) StartIronic(ctx context.Context) error {
	failures := make([]error, len(s.services))
	var starting sync.WaitGroup
	for i, service := range s.services {
		starting.Go(func() { failures[i] = service.start(ctx) })
	}
	starting.Wait()
	return errors.Join(failures...)
}

// StopIronic kills Ironic, as a crash would. Servers, images and MariaDB stay up.
func (s *Site) StopIronic() {
	for _, service := range s.services {
		service.kill()
	}
}

func (s *Site) ironicAnswers(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Endpoint+"/v1/", nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// waitUntil waits for a process that is starting to become ready.
func waitUntil(ctx context.Context, process *rootfs.Process, ready func(context.Context) bool) error {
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

func endOfFile(path string) string {
	const kept = 4000
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(content[max(0, len(content)-kept):])
}
