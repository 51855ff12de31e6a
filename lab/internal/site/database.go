package site

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// Database is where Ironic keeps its nodes. It also decides how many processes Ironic is.
type Database string

// The databases that the lab can run.
const (
	// SQLite serves one process, which is both API and conductor. It is the default.
	SQLite Database = "sqlite"
	// MariaDB serves ironic-api and two conductors.
	MariaDB Database = "mariadb"
)

// Databases lists the databases.
func Databases() []Database {
	return []Database{SQLite, MariaDB}
}

// Prepare installs the database's server, if it has one, unless it is cached already.
func (d Database) Prepare(ctx context.Context) error {
	if d != MariaDB {
		return nil
	}
	_, err := mariaDBRoot(ctx)
	return err
}

// EmptyDatabase loses Ironic's database: it stops Ironic if need be, and leaves
// it running with no nodes. Servers keep their power and their disks.
func (s *Site) EmptyDatabase(ctx context.Context) error {
	s.StopIronic()
	if err := s.resetDatabase(ctx); err != nil {
		return err
	}
	return s.StartIronic(ctx)
}

func (s *Site) resetDatabase(ctx context.Context) error {
	if s.options.Database == MariaDB {
		return s.resetMariaDB(ctx)
	}
	return s.resetSQLite(ctx)
}

func (s *Site) resetSQLite(ctx context.Context) error {
	empty, err := s.installed.EmptyDatabase(ctx)
	if err != nil {
		return err
	}
	database := filepath.Join(s.Dir, ironicd.DatabaseFile)
	return errors.Join(ironicd.RemoveDatabase(database), os.WriteFile(database, empty, 0o644))
}
