package site

import (
	"context"
	"regexp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// Release is a version of Ironic.
type Release string

// The releases that the lab can run.
const (
	// IronicNewest is the one from PyPI that ironicd/requirements.txt pins. It is the default.
	IronicNewest Release = "newest"
	// Ironic38 is 38.0.0 from PyPI, the last whose deploy interface autodetect cleans without erasing anything.
	Ironic38 Release = "38"
	// Ironic29 is Debian 13's, with API 1.96.
	Ironic29 Release = "29"
	// Ironic21 is Debian 12's 21.4, with API 1.82.
	Ironic21 Release = "21.4"
)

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
	pinned := ironicd.Requirements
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
	return installed.Root, err
}

func (r Release) install(ctx context.Context) (installed ironicd.Installation, err error) {
	if err := oneOf("Ironic release", r, Releases()); err != nil {
		return installed, err
	}
	packages := []string{"python3-ironic", "python3-sushy", "xorriso", "qemu-utils", "ipmitool", "openipmi", "dosfstools", "mtools"}
	spec := rootfs.Spec{Suite: "trixie", Packages: append(packages, "python3-keystone", "python3-neutron")}
	if r == Ironic21 {
		spec = rootfs.Spec{Suite: "bookworm", Packages: packages}
	}
	if r.fromPyPI() {
		if installed.Wheels, err = ironicd.EnsureWheels(ctx, string(r), r.requirements()); err != nil {
			return installed, err
		}
	}
	installed.Root, err = rootfs.Ensure(ctx, spec)
	return installed, err
}
