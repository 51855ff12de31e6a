package ironicd

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// EmptyDatabase returns a SQLite database with Ironic's tables and no nodes. It is cached, since it takes seconds to create.
func (i Installation) EmptyDatabase(ctx context.Context) ([]byte, error) {
	template, err := cache.Ensure(ctx, i.name()+"-database", func(staging string) error {
		return i.createDatabase(ctx, staging)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(template, DatabaseFile))
}

func (i Installation) createDatabase(ctx context.Context, dir string) error {
	config := Config{"database": {"connection": "sqlite:///" + InSandbox(DatabaseFile), "sqlite_synchronous": "false"}}
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, ConfigFile), config.Render(), 0o644)); err != nil {
		return err
	}
	sandbox := i.Sandbox(dir)
	if err := sandbox.Run(ctx, i.Command("dbsync", "create_schema")...); err != nil {
		return err
	}
	// With a write-ahead log, readers do not block the writer. 21.4 does not ask for one.
	const useLog = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA journal_mode=WAL")
database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
database.close()`
	return sandbox.Run(ctx, "python3", "-c", useLog, DatabaseFile)
}

// RemoveDatabase deletes a SQLite database that nothing has open, with its write-ahead log.
func RemoveDatabase(path string) error {
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
}

// CopyDatabase copies one SQLite file in the sandbox's folder over another. Either may be in use.
// It refuses a source that is damaged, or that is not Ironic's.
func CopyDatabase(ctx context.Context, sandbox rootfs.Sandbox, source, target string) error {
	const script = `import sqlite3, sys
source, target = (sqlite3.connect(path, timeout=60) for path in sys.argv[1:])
try:
    source.execute("SELECT count(*) FROM nodes").fetchall()
    verdict = source.execute("PRAGMA quick_check").fetchone()[0]
except sqlite3.DatabaseError as error:
    verdict = error
if verdict != "ok":
    sys.exit(f"the database is damaged: {verdict}")
source.backup(target)
target.close()
source.close()
`
	return sandbox.Run(ctx, "python3", "-c", script, InSandbox(source), InSandbox(target))
}
