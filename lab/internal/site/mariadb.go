package site

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const (
	mariaDBFolder = "mariadb"
	mariaDBSocket = "--socket=" + rootfs.WorkDir + "/socket"
	mariaDBData   = "--datadir=" + rootfs.WorkDir + "/data"
)

// mariaDB is a site's database server.
type mariaDB struct {
	ironicd.Service
	port port
}

func mariaDBRoot(ctx context.Context) (rootfs.Root, error) {
	return rootfs.Ensure(ctx, rootfs.Spec{Suite: "trixie", Packages: []string{"mariadb-server-core", "mariadb-client-core"}})
}

// startMariaDB does nothing unless the options ask for it.
func (s *Site) startMariaDB(ctx context.Context) error {
	if s.options.Database != MariaDB {
		return nil
	}
	root, err := mariaDBRoot(ctx)
	if err != nil {
		return err
	}
	sandbox := rootfs.Sandbox{Root: root, Dir: filepath.Join(s.Dir, mariaDBFolder)}
	if err := errors.Join(os.RemoveAll(sandbox.Dir), os.Mkdir(sandbox.Dir, 0o755)); err != nil {
		return err
	}
	// The data need not survive a power cut, and is small.
	settings := []string{"--no-defaults", mariaDBData, "--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0", "--innodb-log-file-size=8M"}
	install := append(append([]string{"mariadb-install-db"}, settings...), "--skip-test-db", "--auth-root-authentication-method=normal")
	if err := sandbox.Run(ctx, install...); err != nil {
		return err
	}
	port, err := reservePort(ctx, "tcp")
	if err != nil {
		return err
	}
	s.onClose(port.release)
	s.mariaDB = &mariaDB{port: port, Service: ironicd.Service{
		Name: "MariaDB", Sandbox: sandbox, Log: s.log, Ready: listens(port.address()),
		Command: append(append([]string{"mariadbd"}, settings...),
			"--user=root", mariaDBSocket, "--bind-address="+loopback, "--port="+strconv.Itoa(port.number)),
	}}
	s.onClose(s.mariaDB.Kill)
	if err := s.mariaDB.Start(ctx); err != nil {
		return err
	}
	// The administrator has no password, so only the socket in the site's folder may admit it.
	return s.mariaDB.execute(ctx, `DELETE FROM mysql.global_priv WHERE host <> 'localhost'; FLUSH PRIVILEGES;
		CREATE USER ironic@'127.0.0.1' IDENTIFIED BY 'ironic'; GRANT ALL ON ironic.* TO ironic@'127.0.0.1'`)
}

func (s *Site) resetMariaDB(ctx context.Context) error {
	if err := s.mariaDB.execute(ctx, "DROP DATABASE IF EXISTS ironic; CREATE DATABASE ironic CHARACTER SET utf8mb3"); err != nil {
		return err
	}
	return s.sandbox.Run(ctx, s.command("dbsync", "create_schema")...)
}

func (m *mariaDB) execute(ctx context.Context, statements string) error {
	return m.Sandbox.Run(ctx, "mariadb", "--no-defaults", mariaDBSocket, "--user=root", "--execute", statements)
}

// config is the part of ironic.conf that joins the API and the conductors through the database and JSON-RPC.
func (m *mariaDB) config() Config {
	if m == nil {
		return nil
	}
	return Config{
		"DEFAULT":  {"rpc_transport": "json-rpc"},
		"api":      {"api_workers": "1"},
		"json_rpc": {"auth_strategy": "noauth"},
		"database": {"connection": fmt.Sprintf("mysql+pymysql://ironic:ironic@%s/ironic?charset=utf8", m.port.address())},
		// The other conductor takes over from a dead one within 40 seconds, not two minutes.
		"conductor": {"heartbeat_interval": "5", "heartbeat_timeout": "30", "check_provision_state_interval": "10"},
	}
}

func listens(address string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		var dialer net.Dialer
		connection, err := dialer.DialContext(ctx, "tcp", address)
		return err == nil && connection.Close() == nil
	}
}
