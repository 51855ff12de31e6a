package qemu

import (
	"context"
	"embed"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// The files in Installation.ImagesDir.
const (
	DiskImageFile = "debian.qcow2"
	ChecksumsFile = "SHA512SUMS"
)

//go:embed recipe
var recipe embed.FS

// Installation is QEMU and a system to install, in the cache.
type Installation struct {
	// ImagesDir holds a Debian image with cloud-init.
	ImagesDir string
	tools     rootfs.Root
}

// Install builds whatever is not cached yet from Debian's packages.
func Install(ctx context.Context) (Installation, error) {
	tools, err := rootfs.Ensure(ctx, toolsSpec)
	if err != nil {
		return Installation{}, err
	}
	system, err := rootfs.Ensure(ctx, systemSpec)
	if err != nil {
		return Installation{}, err
	}
	images, err := rootfs.Recipe{Name: "disk-image", Files: recipe, Tools: tools, Input: system}.Build(ctx)
	return Installation{ImagesDir: images, tools: tools}, err
}
