package site

import "context"

const backupFile = "backup.sqlite"

const copyDatabaseScript = `import sqlite3, sys
source, target = (sqlite3.connect(path, timeout=60) for path in sys.argv[1:])
source.backup(target)
`

// BackUp copies Ironic's SQLite database, in place of any earlier backup.
func (s *Site) BackUp(ctx context.Context) error {
	return s.sandbox.Run(ctx, "python3", "-c", copyDatabaseScript, inSandbox(databaseFile), inSandbox(backupFile))
}

// Restore puts the backup in the place of the running Ironic's database. The servers stay as they are.
func (s *Site) Restore(ctx context.Context) error {
	return s.sandbox.Run(ctx, "python3", "-c", copyDatabaseScript, inSandbox(backupFile), inSandbox(databaseFile))
}
