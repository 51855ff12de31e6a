package tfcli

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// BuildCommand compiles the command baremetal beside the provider. Like a CLI, the result runs with none of the user's
// own variables for Ironic.
func (b Build) BuildCommand(ctx context.Context) (CLI, error) {
	path := filepath.Join(filepath.Dir(b.Binary), "baremetal")
	if output, err := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", path, module+"/cmd/baremetal").CombinedOutput(); err != nil {
		return CLI{}, fmt.Errorf("building the command: %w\n%s", err, output)
	}
	return CLI{Path: path, build: b}, nil
}
