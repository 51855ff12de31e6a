package site

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// Conductors names the conductors that are processes of their own, as a node's field "conductor" does. There are two
// on MariaDB, and none on SQLite.
//
// Each has a loopback address of its own, and the default port. With any other port a conductor takes locks under a
// name that it does not clear when it restarts. The addresses derive from the API's port, which no other lab has.
func (s *Site) Conductors() []string {
	if s.options.Database != MariaDB {
		return nil
	}
	network := fmt.Sprintf("127.%d.%d.", s.port.number/256, s.port.number%256)
	return []string{network + "1", network + "2"}
}

// KillConductor ends one of Conductors as a crash would. Ironic counts it as alive for another 30 seconds.
func (s *Site) KillConductor(name string) error {
	conductor, err := s.conductor(name)
	if err == nil {
		conductor.Kill()
	}
	return err
}

// StartConductor starts a killed conductor again, and waits until it has registered.
func (s *Site) StartConductor(ctx context.Context, name string) error {
	conductor, err := s.conductor(name)
	if err != nil {
		return err
	}
	return conductor.Start(ctx)
}

func (s *Site) conductor(name string) (*ironicd.Service, error) {
	if err := oneOf("conductor", name, s.Conductors()); err != nil {
		return nil, err
	}
	return s.services[slices.Index(s.Conductors(), name)], nil
}

func (s *Site) defineConductor(name string) (*ironicd.Service, error) {
	file := "conductor-" + name + ".conf"
	config := Config{"DEFAULT": {"host": name}, "json_rpc": {"host_ip": name}}
	return &ironicd.Service{
		Name: "conductor " + name, Sandbox: s.sandbox, Log: s.log,
		Command: s.command("conductor", "--config-file", ironicd.InSandbox(file)),
		Ready: func(ctx context.Context) bool {
			return listens(name+":8089")(ctx) && s.hasRegistered(ctx, name)
		},
	}, os.WriteFile(filepath.Join(s.Dir, file), config.Render(), 0o644)
}

// hasRegistered reads the database, since the API may want credentials. A conductor listens before it registers.
func (s *Site) hasRegistered(ctx context.Context, name string) bool {
	// SIGNAL makes the client exit with an error.
	const check = `DELIMITER //
IF NOT EXISTS (SELECT 1 FROM ironic.conductors c JOIN ironic.conductor_hardware_interfaces i ON i.conductor_id = c.id
	WHERE c.hostname = '%s' AND c.online) THEN SIGNAL SQLSTATE '45000'; END IF //`
	if s.mariaDB.execute(ctx, fmt.Sprintf(check, name)) == nil {
		return true
	}
	time.Sleep(200 * time.Millisecond) // Each look starts a process.
	return false
}
