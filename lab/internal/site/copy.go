package site

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const copyNodeScript = `import sqlite3, sys, uuid
database, original, *names = sys.argv[1:]
with sqlite3.connect(database, timeout=60) as connection:
    columns = ", ".join(
        '"%s"' % column[1] for column in connection.execute("PRAGMA table_info(nodes)") if column[1] not in ("id", "uuid", "name"))
    added = connection.executemany(
        "INSERT INTO nodes (uuid, name, %s) SELECT ?, ?, %s FROM nodes WHERE name = ?" % (columns, columns),
        [(str(uuid.uuid4()), name, original) for name in names]).rowcount
sys.exit(added != len(names))
`

// CopyNode adds copies of a free node, without its ports and traits, straight to Ironic's database. It is for tests
// that only read a large fleet, which would spend most of their time creating it through the API.
func (s *Site) CopyNode(ctx context.Context, nodeName string, copies []string) error {
	return s.sandbox.Run(ctx, append([]string{"python3", "-c", copyNodeScript, ironicd.InSandbox(ironicd.DatabaseFile), nodeName}, copies...)...)
}
