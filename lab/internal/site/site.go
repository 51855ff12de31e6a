// Package site runs a real Ironic, from PyPI or Debian, with a web server for
// images and any number of simulated servers, all on loopback.
package site

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/crypto/bcrypt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// Site is a running lab. Its methods are safe for concurrent use.
type Site struct {
	// Endpoint is Ironic's URL, without /v1.
	Endpoint string
	// ImageURL is a disk image, and ImageChecksum its SHA-256 in hex.
	ImageURL      string
	ImageChecksum string
	// ISOURL works as a live ISO, as a data image and as a deploy ISO.
	ISOURL string
	// KernelURL and RamdiskURL are the deploy ramdisk that Ironic defaults to.
	KernelURL  string
	RamdiskURL string
	// Dir is the folder that holds Ironic's files.
	Dir string
	// Keystone and Neutron are nil unless Options asks for them.
	Keystone *Keystone
	Neutron  *Neutron

	options   Options
	installed ironicd.Installation
	sandbox   rootfs.Sandbox
	port      port
	files     *fileServer
	log       *os.File

	// services are Ironic's processes. The last one serves the API.
	services []*ironicd.Service
	// mariaDB is nil on SQLite.
	mariaDB *mariaDB

	serversMu   sync.Mutex
	serverCount int
	stopServers []func()
}

// Start starts a site and waits until Ironic answers. The context bounds only
// that wait: the site runs until Close, or until this process ends.
func Start(ctx context.Context, options Options) (*Site, error) {
	options = options.WithDefaults()
	if err := options.Validate(); err != nil {
		return nil, err
	}
	installed, err := options.Release.install(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := makeDir(options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Site{Dir: dir, options: options, installed: installed, sandbox: installed.Sandbox(dir)}
	if err := s.start(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("starting Ironic %s: %w", options.Release, err)
	}
	return s, nil
}

func makeDir(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "baremetal-lab-")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func (s *Site) start(ctx context.Context) (err error) {
	if s.port, err = reservePort(ctx, "tcp"); err != nil {
		return err
	}
	s.Endpoint = "http://" + s.port.address()
	if s.log, err = os.Create(s.LogPath()); err != nil {
		return err
	}
	if err := s.startFileServer(); err != nil {
		return err
	}
	if err := s.startKeystone(ctx); err != nil {
		return err
	}
	if err := s.startNeutron(ctx); err != nil {
		return err
	}
	if err := s.startMariaDB(ctx); err != nil {
		return err
	}
	if s.options.Release == Ironic29 && !s.options.Uncorrected {
		if err := correct(&s.sandbox); err != nil {
			return err
		}
	}
	err = errors.Join(
		os.MkdirAll(filepath.Join(s.Dir, ironicd.StateFolder, "tftp"), 0o755),
		writeIronicFiles(s.Dir, s.config()),
		s.defineServices(),
		s.writePasswordFile(),
		s.copyPolicy(),
	)
	if err != nil {
		return err
	}
	if err := s.resetDatabase(ctx); err != nil {
		return err
	}
	return s.StartIronic(ctx)
}

func (s *Site) writePasswordFile() error {
	login := s.options.BasicAuth
	if login == nil {
		return nil
	}
	// Ironic checks the hash on every request, so a realistic cost would be felt.
	hash, err := bcrypt.GenerateFromPassword([]byte(login.Password), bcrypt.MinCost)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, ironicd.PasswordFile), fmt.Appendf(nil, "%s:%s\n", login.Username, hash), 0o600)
}

// AddServer adds a powered-off Redfish server that Ironic does not know yet.
func (s *Site) AddServer(name string) *sim.Server {
	return s.AddServerWith(name, sim.Hardware{})
}

// AddServerWith is AddServer with a choice of hardware.
func (s *Site) AddServerWith(name string, hardware sim.Hardware) *sim.Server {
	server := sim.Start(sim.Options{
		Hardware:       hardware,
		Name:           name,
		Number:         s.nextServerNumber(),
		IronicEndpoint: s.Endpoint,
		NetworkBootURL: s.files.URL,
	})
	s.onClose(server.Close)
	return server
}

func (s *Site) nextServerNumber() int {
	s.serversMu.Lock()
	defer s.serversMu.Unlock()
	s.serverCount++
	return s.serverCount
}

func (s *Site) onClose(stopServer func()) {
	s.serversMu.Lock()
	defer s.serversMu.Unlock()
	s.stopServers = append(s.stopServers, stopServer)
}

// LogPath returns the file that holds Ironic's log, across restarts.
func (s *Site) LogPath() string {
	return filepath.Join(s.Dir, ironicd.LogFile)
}

// Close stops everything. It leaves a folder named in Options in place.
func (s *Site) Close() {
	s.StopIronic()
	s.serversMu.Lock()
	defer s.serversMu.Unlock()
	for _, stop := range s.stopServers {
		stop()
	}
	s.stopServers = nil
	if s.files != nil {
		s.files.Close()
	}
	s.port.release()
	// No caller could do anything about a failure to tidy up.
	_ = s.log.Close()
	if s.options.Dir == "" {
		_ = os.RemoveAll(s.Dir)
	}
}
