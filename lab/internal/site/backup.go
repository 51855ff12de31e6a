package site

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const backupFile = "backup.sqlite"

// BackUp copies Ironic's SQLite database, in place of any earlier backup.
func (s *Site) BackUp(ctx context.Context) error {
	return ironicd.CopyDatabase(ctx, s.sandbox, ironicd.DatabaseFile, backupFile)
}

// Restore puts the backup in the place of the running Ironic's database. The servers stay as they are.
func (s *Site) Restore(ctx context.Context) error {
	return ironicd.CopyDatabase(ctx, s.sandbox, backupFile, ironicd.DatabaseFile)
}
