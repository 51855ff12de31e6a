package site

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const startTimeout = 3 * time.Minute

// ironicCommand calls one of Ironic's entry points; Debian's python3-ironic
// installs no scripts for them.
// economies cut Ironic's use of the CPU, and change nothing that it does. oslo.db opens SQLite anew for every query,
// where it would pool the connections to any other database; and Python collects garbage far more often than needed.
const economies = `import sqlalchemy.pool
gc.freeze()
gc.enable()
gc.set_threshold(30000, 20, 100)
class Pool(sqlalchemy.pool.QueuePool):
    def __init__(self, creator, **options):
        super().__init__(creator, **{**options, "pool_size": 20, "max_overflow": -1})
sqlalchemy.pool.NullPool = Pool
`

func ironicCommand(module string, arguments ...string) []string {
	return append([]string{
		// eventlet's own resolver is slow to load and ignores the root's settings.
		"env", "EVENTLET_NO_GREENDNS=yes",
		"python3", "-W", "ignore", "-c", "import gc, sys\ngc.disable()\nfrom ironic.cmd." + module + " import main\n" + economies + "sys.exit(main())",
		"--config-file", inSandbox(configFile),
	}, arguments...)
}

// StartIronic starts Ironic again after StopIronic, on the same port and
// database, and waits until it answers. It does nothing if Ironic is running.
func (s *Site) StartIronic(ctx context.Context) error {
	s.ironicMu.Lock()
	defer s.ironicMu.Unlock()
	if s.ironic != nil {
		return nil
	}
	process, err := s.sandbox.Start(s.log, ironicCommand("singleprocess")...)
	if err != nil {
		return err
	}
	if err := waitUntil(ctx, process, s.ironicAnswers); err != nil {
		process.Kill()
		return fmt.Errorf("waiting for Ironic: %w\n%s", err, endOfFile(s.LogPath()))
	}
	s.ironic = process
	return nil
}

// StopIronic kills Ironic, as a crash would. Servers and images stay up.
func (s *Site) StopIronic() {
	s.ironicMu.Lock()
	defer s.ironicMu.Unlock()
	if s.ironic != nil {
		s.ironic.Kill()
		s.ironic = nil
	}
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

// resetDatabase copies a cached empty database, which takes seconds to create.
func (s *Site) resetDatabase(ctx context.Context) error {
	template, err := cache.Ensure(ctx, filepath.Base(s.sandbox.Root.Dir)+"-database", func(staging string) error {
		return createDatabase(ctx, rootfs.Sandbox{Root: s.sandbox.Root, Dir: staging})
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

func createDatabase(ctx context.Context, sandbox rootfs.Sandbox) error {
	config := Config{"database": {"connection": "sqlite:///" + inSandbox(databaseFile), "sqlite_synchronous": "false"}}
	if err := os.Mkdir(sandbox.Dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(sandbox.Dir, configFile), config.render(), 0o644); err != nil {
		return err
	}
	if err := sandbox.Run(ctx, ironicCommand("dbsync", "create_schema")...); err != nil {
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

// ironicAnswers is enough to go on: the API starts only after the conductor.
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
