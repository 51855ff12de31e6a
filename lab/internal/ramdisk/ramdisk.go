// Package ramdisk builds the deploy ramdisk, which is the small system that a server boots for Ironic to inspect, erase
// and install it. Everything in it comes from Debian's packages, ironic-python-agent too.
package ramdisk

import (
	"context"
	"embed"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// The files in the folder that Build returns.
const (
	KernelFile    = "kernel"
	InitramfsFile = "initramfs"
)

//go:embed recipe
var recipe embed.FS

var (
	system = []string{"busybox-static", "ca-certificates", "chrony", "dhcpcd-base", "iproute2", "kmod", "procps", "psmisc", "udev"}
	// Debian's kernel has the drivers of network cards and disk controllers. Some of them load these files into the card.
	firmware = []string{
		"firmware-bnx2", "firmware-bnx2x", "firmware-cavium", "firmware-intel-misc", "firmware-linux-free",
		"firmware-misc-nonfree", "firmware-myricom", "firmware-netxen", "firmware-qlogic", "firmware-realtek",
	}
	inventoryTools = []string{"dmidecode", "ethtool", "ipmitool", "lshw", "pciutils"}
	eraseTools     = []string{"hdparm", "mdadm", "nvme-cli", "smartmontools"}
	installTools   = []string{
		"bsdextrautils", "dosfstools", "e2fsprogs", "efibootmgr", "fdisk", "file", "gdisk", "parted", "qemu-utils", "util-linux-extra",
	}
	burnInTools    = []string{"fio", "stress-ng"}
	agentLibraries = []string{
		"python3-cryptography", "python3-eventlet", "python3-oslo.concurrency", "python3-oslo.config", "python3-oslo.log",
		"python3-oslo.service", "python3-oslo.utils", "python3-pbr", "python3-pint", "python3-psutil", "python3-pyudev",
		"python3-requests", "python3-stevedore", "python3-tenacity", "python3-tooz", "python3-werkzeug", "python3-zeroconf",
	}
	// The recipe runs in the root that it packs.
	recipeTools = []string{"squashfs-tools"}
)

var spec = rootfs.Spec{
	Suite:    "trixie",
	Firmware: true,
	Packages: slices.Concat(system, firmware, inventoryTools, eraseTools, installTools, burnInTools, agentLibraries, recipeTools),
	Hooks: []string{
		// Installing the agent would bring in libguestfs, and installing the kernel would build an initramfs. Neither is used.
		rootfs.Unpack(`ironic-python-agent $(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: //p')`),
		`chroot "$1" python3 -m compileall -q /usr/lib/python3/dist-packages/ironic_python_agent`,
		// A BMC reads its virtual CD slowly, so drivers that no deploy needs are left out. GPUs are listed without theirs.
		`cd "$1"/usr/lib/modules/*/kernel && rm -rf sound net/bluetooth net/mac80211 net/wireless &&
			cd drivers && rm -rf accel bluetooth comedi gpu iio isdn media staging net/can net/wireless`,
		`chroot "$1" depmod "$(ls "$1/usr/lib/modules")"`,
	},
}

// Build returns the folder in the cache that holds the kernel and the initramfs, and builds them on first use.
func Build(ctx context.Context) (string, error) {
	root, err := rootfs.Ensure(ctx, spec)
	if err != nil {
		return "", err
	}
	return rootfs.Recipe{Name: "ramdisk", Files: recipe, Tools: root, Input: root}.Build(ctx)
}
