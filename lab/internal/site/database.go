package site

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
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

// resetSQLite copies a cached empty database, which takes seconds to create.
func (s *Site) resetSQLite(ctx context.Context) error {
	template, err := cache.Ensure(ctx, s.installed.name()+"-database", func(staging string) error {
		return createSQLite(ctx, s.installed, staging)
	})
	if err != nil {
		return err
	}
	empty, err := os.ReadFile(filepath.Join(template, databaseFile))
	if err != nil {
		return err
	}
	database := filepath.Join(s.Dir, databaseFile)
	return errors.Join(os.RemoveAll(database+"-wal"), os.RemoveAll(database+"-shm"), os.WriteFile(database, empty, 0o644))
}

func createSQLite(ctx context.Context, installed installation, dir string) error {
	config := Config{"database": {"connection": "sqlite:///" + inSandbox(databaseFile), "sqlite_synchronous": "false"}}
	if err := errors.Join(os.Mkdir(dir, 0o755), writeIronicFiles(dir, config)); err != nil {
		return err
	}
	sandbox := installed.sandbox(dir)
	if err := sandbox.Run(ctx, installed.command("dbsync", "create_schema")...); err != nil {
		return err
	}
	// With a write-ahead log, readers do not block the writer. 21.4 does not ask for one.
	const useLog = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA journal_mode=WAL")
database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
database.close()`
	return sandbox.Run(ctx, "python3", "-c", useLog, databaseFile)
}
