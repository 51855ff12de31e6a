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

// In Debian's Ironic 29, every PATCH of a node makes it its own parent: the
// function in this condition returns the node itself when no parent is named.
const (
	faultyFile    = "/usr/lib/python3/dist-packages/ironic/api/controllers/v1/node.py"
	faultyLine    = "rpc_node, patch, 'parent_node'):\n            corrected_values['parent_node'] = parent_node.uuid\n"
	correctedLine = "rpc_node, patch, 'parent_node'):\n            if parent_node is not rpc_node: corrected_values['parent_node'] = parent_node.uuid\n"
)

// correct shows the sandbox a corrected copy of the faulty file, if it is faulty.
func correct(sandbox *rootfs.Sandbox) error {
	source, err := os.ReadFile(filepath.Join(sandbox.Root.Dir, faultyFile))
	if err != nil || !bytes.Contains(source, []byte(faultyLine)) {
		return err
	}
	corrected := filepath.Join(sandbox.Dir, "corrected-node.py")
	sandbox.Replacements = map[string]string{faultyFile: corrected}
	return os.WriteFile(corrected, bytes.Replace(source, []byte(faultyLine), []byte(correctedLine), 1), 0o644)
}
