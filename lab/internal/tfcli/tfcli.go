// Package tfcli runs OpenTofu or Terraform on a build of the provider, apart from the user's own CLI settings.
package tfcli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

const (
	module = "github.com/terraformproviderbaremetal/terraform-provider-baremetal"
	source = "terraformproviderbaremetal/baremetal"
)

// Build is the provider's binary, and a CLI configuration that uses it with no need for init.
type Build struct {
	Binary string
	Config string
}

// BuildIn names the files that NewBuild writes to dir.
func BuildIn(dir string) Build {
	return Build{Binary: filepath.Join(dir, "terraform-provider-baremetal"), Config: filepath.Join(dir, "cli.tfrc")}
}

// NewBuild compiles the provider into dir. The current folder must be inside the repository.
func NewBuild(ctx context.Context, dir string) (Build, error) {
	build := BuildIn(dir)
	if output, err := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", build.Binary, module).CombinedOutput(); err != nil {
		return Build{}, fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	config := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", source, dir)
	return build, os.WriteFile(build.Config, []byte(config), 0o600)
}

// CLI is "tofu" or "terraform", set up to use a build.
type CLI struct {
	Path  string
	build Build
}

// CLI finds or installs the named program.
func (b Build) CLI(ctx context.Context, name string) (CLI, error) {
	path, err := tools.Path(ctx, name)
	return CLI{Path: path, build: b}, err
}

// Command is a run of the CLI in dir. It inherits no variable that would change what the CLI or the provider does.
func (c CLI) Command(ctx context.Context, dir string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, c.Path, arguments...)
	command.Dir = dir
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc([]string{"TF_", "TOFU_", "IRONIC_", "OS_", "KUBE"}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	command.Env = append(command.Env, "TF_CLI_CONFIG_FILE="+c.build.Config, "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0")
	return command
}
