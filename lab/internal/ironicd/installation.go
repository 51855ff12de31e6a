// Package ironicd has what the lab and the starter site share in running Ironic: its pinned packages, the files in its
// folder, its settings and its processes.
package ironicd

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the requirements
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

// Requirements pins the newest Ironic on PyPI, and each of its dependencies.
//
//go:embed requirements.txt
var Requirements string

// wheelsMount is where a sandbox sees the packages from PyPI.
const wheelsMount = "/opt"

// Installation is a release of Ironic, ready to run.
type Installation struct {
	Root rootfs.Root
	// Wheels is the folder of the packages from PyPI. It is empty for a release that the root folder holds.
	Wheels string
}

// EnsureWheels returns the folder in the cache that holds the required packages, and installs them on first use.
func EnsureWheels(ctx context.Context, release, requirements string) (string, error) {
	digest := sha256.Sum256([]byte(requirements))
	return cache.Ensure(ctx, fmt.Sprintf("ironic-%s-%x", release, digest[:5]), func(staging string) error {
		return installWheels(ctx, release, requirements, staging)
	})
}

// installWheels runs on the host, so that the user's own settings for PyPI apply. It uses a Python of the same version
// as Debian 13's, to choose the wheels and to compile them for a sandbox that cannot write.
func installWheels(ctx context.Context, release, requirements, dir string) error {
	uv, err := tools.Path(ctx, "uv")
	if err != nil {
		return err
	}
	python, err := tools.Path(ctx, "python3.13")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "lab: installing Ironic %s from PyPI\n", release)
	cmd := exec.CommandContext(ctx, uv, "pip", "install", "--quiet", "--python", python, "--target", dir,
		"--no-cache", "--no-deps", "--only-binary", ":all:", "--compile-bytecode", "--requirements", "-")
	cmd.Stdin = strings.NewReader(requirements)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("uv could not install Ironic %s: %w\n%s", release, err, output)
	}
	return nil
}

// name starts the names of the cache entries that are made with this installation.
func (i Installation) name() string {
	if i.Wheels != "" {
		return filepath.Base(i.Wheels)
	}
	return filepath.Base(i.Root.Dir)
}

// Sandbox runs commands of this installation, with dir as Ironic's folder.
func (i Installation) Sandbox(dir string) rootfs.Sandbox {
	sandbox := rootfs.Sandbox{Root: i.Root, Dir: dir, Replacements: map[string]string{}}
	if i.Wheels != "" {
		sandbox.Replacements[wheelsMount] = i.Wheels
	}
	return sandbox
}

// Python is the command for an interpreter that can import this Ironic.
func (i Installation) Python() []string {
	if i.Wheels != "" {
		// -S hides Debian's own Python packages, among which may be Debian's Ironic.
		return []string{"env", "PYTHONPATH=" + wheelsMount, "python3", "-S", "-W", "ignore"}
	}
	// eventlet's own resolver is slow to load and ignores the root's settings.
	return []string{"env", "EVENTLET_NO_GREENDNS=yes", "python3", "-W", "ignore"}
}

// Module names the Python module of one of Ironic's entry points, such as "dbsync".
func (i Installation) Module(entryPoint string) string {
	if i.Wheels != "" {
		return "ironic.command." + entryPoint
	}
	return "ironic.cmd." + entryPoint
}

// Command calls one of Ironic's entry points as upstream's own scripts do, in a folder that has ConfigFile.
func (i Installation) Command(entryPoint string, arguments ...string) []string {
	script := fmt.Sprintf("import sys; from %s import main; sys.exit(main())", i.Module(entryPoint))
	return append(append(i.Python(), "-c", script, "--config-file", InSandbox(ConfigFile)), arguments...)
}
