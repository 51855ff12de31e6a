package site

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// Release is a version of Ironic that Debian ships.
type Release string

// The releases that the lab can run.
const (
	// Ironic29 is Debian 13's, with API 1.96. It is the default.
	Ironic29 Release = "29"
	// Ironic21 is Debian 12's 21.4, with API 1.82.
	Ironic21 Release = "21.4"
)

// Releases lists the releases, newest first.
func Releases() []Release {
	return []Release{Ironic29, Ironic21}
}

// Prepare builds the release's root folder, unless it is cached already.
func (r Release) Prepare(ctx context.Context) (rootfs.Root, error) {
	suite, known := map[Release]string{Ironic29: "trixie", Ironic21: "bookworm"}[r]
	if !known {
		return rootfs.Root{}, fmt.Errorf("unknown Ironic release %q: choose %s or %s", r, Ironic29, Ironic21)
	}
	packages := []string{"python3-ironic", "python3-sushy", "xorriso", "qemu-utils", "ipmitool", "openipmi", "dosfstools", "mtools"}
	if r == Ironic29 {
		packages = append(packages, "python3-keystone")
	}
	return rootfs.Ensure(ctx, rootfs.Spec{Suite: suite, Packages: packages})
}

// correction replaces one line of Debian's Ironic 29.
type correction struct{ file, faulty, corrected string }

const pythonPackages = "/usr/lib/python3/dist-packages/"

var corrections = []correction{
	// Every PATCH of a node makes it its own parent: the function in this
	// condition returns the node itself when no parent is named.
	{
		file:      "ironic/api/controllers/v1/node.py",
		faulty:    "rpc_node, patch, 'parent_node'):\n            corrected_values['parent_node'] = parent_node.uuid\n",
		corrected: "rpc_node, patch, 'parent_node'):\n            if parent_node is not rpc_node: corrected_values['parent_node'] = parent_node.uuid\n",
	},
	// The package leaves out a folder that sushy lists before it reads a BIOS
	// registry or a task.
	{
		file:      "sushy/main.py",
		faulty:    ".joinpath(STANDARD_REGISTRY_PATH)\n            .iterdir()\n",
		corrected: ".joinpath(STANDARD_REGISTRY_PATH)\n            .glob('*')\n",
	},
}

// correct shows the sandbox a corrected copy of each file that is faulty.
func correct(sandbox *rootfs.Sandbox) error {
	sandbox.Replacements = map[string]string{}
	for _, c := range corrections {
		source, err := os.ReadFile(filepath.Join(sandbox.Root.Dir, pythonPackages, c.file))
		if err != nil {
			return err
		} else if !bytes.Contains(source, []byte(c.faulty)) {
			continue
		}
		corrected := filepath.Join(sandbox.Dir, "corrected-"+filepath.Base(c.file))
		sandbox.Replacements[pythonPackages+c.file] = corrected
		if err := os.WriteFile(corrected, bytes.Replace(source, []byte(c.faulty), []byte(c.corrected), 1), 0o644); err != nil {
			return err
		}
	}
	return nil
}
