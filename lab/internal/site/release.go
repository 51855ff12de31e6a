package site

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the requirements
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

// Release is a version of Ironic.
type Release string

// The releases that the lab can run.
const (
	// IronicNewest is the one from PyPI that requirements.txt pins. It is the default.
	IronicNewest Release = "newest"
	// Ironic38 is 38.0.0 from PyPI, the last whose deploy interface autodetect cleans without erasing anything.
	Ironic38 Release = "38"
	// Ironic29 is Debian 13's, with API 1.96.
	Ironic29 Release = "29"
	// Ironic21 is Debian 12's 21.4, with API 1.82.
	Ironic21 Release = "21.4"
)

//go:embed requirements.txt
var requirements string

// wheelsMount is where a sandbox sees the packages from PyPI.
const wheelsMount = "/opt"

// Releases lists the releases, newest first.
func Releases() []Release {
	return []Release{IronicNewest, Ironic38, Ironic29, Ironic21}
}

// fromPyPI is true of the releases after Debian's. They have the deploy interface autodetect.
func (r Release) fromPyPI() bool {
	return r == IronicNewest || r == Ironic38
}

// ironic38Pins are where Ironic 38 departs from requirements.txt. Later versions of keystoneauth1 register an option
// that Ironic 38 has too, so that it does not start, and later versions of openstacksdk need those.
var ironic38Pins = map[string]string{"ironic": "38.0.0", "keystoneauth1": "5.15.0", "openstacksdk": "4.19.1"}

func (r Release) requirements() string {
	pinned := requirements
	if r == Ironic38 {
		for name, version := range ironic38Pins {
			pinned = regexp.MustCompile(`(?m)^`+name+`==.*$`).ReplaceAllString(pinned, name+"=="+version)
		}
	}
	return pinned
}

// Prepare installs the release, unless it is cached already, and returns the root folder that it runs in.
func (r Release) Prepare(ctx context.Context) (rootfs.Root, error) {
	installed, err := r.install(ctx)
	return installed.root, err
}

// installation is a release in the cache.
type installation struct {
	root rootfs.Root
	// wheels is the folder of the packages from PyPI. It is empty for a release that the root folder holds.
	wheels string
}

func (r Release) install(ctx context.Context) (installed installation, err error) {
	if err := oneOf("Ironic release", r, Releases()); err != nil {
		return installed, err
	}
	packages := []string{"python3-ironic", "python3-sushy", "xorriso", "qemu-utils", "ipmitool", "openipmi", "dosfstools", "mtools"}
	spec := rootfs.Spec{Suite: "trixie", Packages: append(packages, "python3-keystone", "python3-neutron")}
	if r == Ironic21 {
		spec = rootfs.Spec{Suite: "bookworm", Packages: packages}
	}
	if r.fromPyPI() {
		digest := sha256.Sum256([]byte(r.requirements()))
		installed.wheels, err = cache.Ensure(ctx, fmt.Sprintf("ironic-%s-%x", r, digest[:5]), func(staging string) error {
			return r.installWheels(ctx, staging)
		})
		if err != nil {
			return installed, err
		}
	}
	installed.root, err = rootfs.Ensure(ctx, spec)
	return installed, err
}

// installWheels runs on the host, so that the user's own settings for PyPI apply. It uses a Python of the same version
// as Debian 13's, to choose the wheels and to compile them for a sandbox that cannot write.
func (r Release) installWheels(ctx context.Context, dir string) error {
	uv, err := tools.Path(ctx, "uv")
	if err != nil {
		return err
	}
	python, err := tools.Path(ctx, "python3.13")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "lab: installing Ironic %s from PyPI\n", r)
	cmd := exec.CommandContext(ctx, uv, "pip", "install", "--quiet", "--python", python, "--target", dir,
		"--no-cache", "--no-deps", "--only-binary", ":all:", "--compile-bytecode", "--requirements", "-")
	cmd.Stdin = strings.NewReader(r.requirements())
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("uv could not install Ironic %s: %w\n%s", r, err, output)
	}
	return nil
}

// name starts the names of the cache entries that are made with this installation.
func (i installation) name() string {
	if i.wheels != "" {
		return filepath.Base(i.wheels)
	}
	return filepath.Base(i.root.Dir)
}

func (i installation) sandbox(dir string) rootfs.Sandbox {
	sandbox := rootfs.Sandbox{Root: i.root, Dir: dir}
	if i.wheels != "" {
		sandbox.Replacements = map[string]string{wheelsMount: i.wheels}
	}
	return sandbox
}

// command calls one of Ironic's entry points, in a folder that writeIronicFiles has filled.
func (i installation) command(entryPoint string, arguments ...string) []string {
	// eventlet's own resolver is slow to load and ignores the root's settings.
	python := []string{"env", "EVENTLET_NO_GREENDNS=yes", "LAB_ENTRY_POINT=ironic.cmd." + entryPoint, "python3"}
	if i.wheels != "" {
		// -S hides Debian's own Python packages, among which is Ironic 29.
		python = []string{"env", "PYTHONPATH=" + wheelsMount, "LAB_ENTRY_POINT=ironic.command." + entryPoint, "python3", "-S"}
	}
	return append(append(python, "-W", "ignore", inSandbox(launcherFile), "--config-file", inSandbox(configFile)), arguments...)
}
