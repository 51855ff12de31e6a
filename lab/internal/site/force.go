package site

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const forceStateScript = `import sqlite3, sys
database, node, state, target, cause = sys.argv[1:]
with sqlite3.connect(database, timeout=60) as connection:
    changed = connection.execute(
        "UPDATE nodes SET provision_state = ?, target_provision_state = ?, last_error = ? WHERE name = ?",
        (state, target or None, cause or None, node)).rowcount
sys.exit(changed != 1)
`

// ForceState writes a node's provision state into Ironic's database. It is for the states that no request reaches:
// Ironic 29 drops the "hold" steps that a client asks for, and fake hardware never fails a rescue.
func (s *Site) ForceState(ctx context.Context, nodeName, state, target, lastError string) error {
	return s.sandbox.Run(ctx, "python3", "-c", forceStateScript, ironicd.InSandbox(ironicd.DatabaseFile), nodeName, state, target, lastError)
}
