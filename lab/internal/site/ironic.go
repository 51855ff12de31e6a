package site

import (
	"context"
	_ "embed" // for the launcher
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const launcherFile = "launcher.py"

//go:embed launcher.py
var launcher []byte

// writeIronicFiles writes what every command of Ironic needs.
func writeIronicFiles(dir string, config Config) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, ironicd.ConfigFile), config.Render(), 0o644),
		os.WriteFile(filepath.Join(dir, launcherFile), launcher, 0o644),
	)
}

// command calls one of Ironic's entry points through the launcher, in a folder that writeIronicFiles has filled.
func (s *Site) command(entryPoint string, arguments ...string) []string {
	return slices.Concat([]string{"env", "LAB_ENTRY_POINT=" + s.installed.Module(entryPoint)}, s.installed.Python(),
		[]string{ironicd.InSandbox(launcherFile), "--config-file", ironicd.InSandbox(ironicd.ConfigFile)}, arguments)
}

// defineServices says which processes make up Ironic.
func (s *Site) defineServices() error {
	api := &ironicd.Service{Name: "Ironic", Sandbox: s.sandbox, Log: s.log, Ready: ironicd.Answers(http.DefaultClient, s.Endpoint)}
	if s.options.Database == SQLite {
		// One process starts its API only after its conductor.
		api.Command = s.command("singleprocess")
		s.services = []*ironicd.Service{api}
		return nil
	}
	for _, name := range s.Conductors() {
		conductor, err := s.defineConductor(name)
		if err != nil {
			return err
		}
		s.services = append(s.services, conductor)
	}
	api.Command = s.command("api")
	s.services = append(s.services, api)
	return nil
}

// StartIronic starts Ironic again after StopIronic, on the same port and
// database, and waits until it answers. It leaves running processes alone.
func (s *Site) StartIronic(ctx context.Context) error {
	failures := make([]error, len(s.services))
	var starting sync.WaitGroup
	for i, service := range s.services {
		starting.Go(func() { failures[i] = service.Start(ctx) })
	}
	starting.Wait()
	return errors.Join(failures...)
}

// StopIronic kills Ironic, as a crash would. Servers, images and MariaDB stay up.
func (s *Site) StopIronic() {
	for _, service := range s.services {
		service.Kill()
	}
}
