package qemu

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"

const suite = "trixie"

// toolsSpec holds QEMU and the programs that build what it boots.
var toolsSpec = rootfs.Spec{Suite: suite, Packages: []string{
	"qemu-system-x86", "qemu-utils", "ovmf", "iproute2",
	"busybox-static", "cpio", "dosfstools", "e2fsprogs", "fakeroot", "gdisk", "grub-common", "grub-efi-amd64-bin",
	"mtools", "squashfs-tools", "xz-utils",
}}

// systemSpec is the system that gets installed. The ramdisk borrows its kernel.
var systemSpec = rootfs.Spec{Suite: suite, Packages: []string{
	"systemd-sysv", "udev", "dbus", "kmod", "iproute2", "linux-image-cloud-amd64", "initramfs-tools", "zstd",
	"cloud-init", "netplan.io", "e2fsprogs", "fdisk", "mdadm",
}}

// agentSpec is the deploy ramdisk's root.
var agentSpec = rootfs.Spec{
	Suite: suite,
	Packages: []string{
		"udev", "kmod", "iproute2", "procps", "psmisc", "dmidecode", "dosfstools", "e2fsprogs", "efibootmgr", "ethtool",
		"gdisk", "fdisk", "hdparm", "lshw", "mdadm", "parted", "pciutils", "qemu-utils", "smartmontools", "util-linux-extra", "bsdextrautils",
		"python3-cryptography", "python3-eventlet", "python3-oslo.concurrency", "python3-oslo.config", "python3-oslo.log",
		"python3-oslo.service", "python3-oslo.utils", "python3-pbr", "python3-pint", "python3-psutil", "python3-pyudev",
		"python3-requests", "python3-stevedore", "python3-tenacity", "python3-tooz", "python3-werkzeug", "python3-zeroconf",
	},
	// The agent's package is only unpacked: installing it would bring in libguestfs and much else that goes unused.
	Hooks: []string{
		`cd "$1/tmp" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download ironic-python-agent`,
		`dpkg-deb --fsys-tarfile "$1"/tmp/ironic-python-agent_*.deb | tar --extract --keep-directory-symlink --directory "$1"`,
		`chroot "$1" python3 -m compileall -q /usr/lib/python3/dist-packages/ironic_python_agent`,
	},
}
