package qemu

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"

const suite = "trixie"

// toolsSpec holds QEMU and the programs that build the disk image.
var toolsSpec = rootfs.Spec{Suite: suite, Packages: []string{
	"qemu-system-x86", "qemu-utils", "ovmf", "iproute2",
	"dosfstools", "e2fsprogs", "fakeroot", "gdisk", "grub-common", "grub-efi-amd64-bin", "mtools",
}}

// systemSpec is the system that gets installed.
var systemSpec = rootfs.Spec{Suite: suite, Packages: []string{
	"systemd-sysv", "udev", "dbus", "kmod", "iproute2", "linux-image-cloud-amd64", "initramfs-tools", "zstd",
	"cloud-init", "netplan.io", "e2fsprogs", "fdisk", "mdadm",
}}
