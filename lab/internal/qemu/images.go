package qemu

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// The files in Installation.ImagesDir.
const (
	KernelFile  = "agent.kernel"
	RamdiskFile = "agent.initramfs"
	// BootloaderFile is the EFI partition that Ironic puts into the ISOs that it builds.
	BootloaderFile = "bootloader.img"
	DiskImageFile  = "debian.qcow2"
	ChecksumsFile  = "SHA512SUMS"
)

//go:embed recipe
var recipe embed.FS

// Installation is QEMU and what it boots, in the cache.
type Installation struct {
	// ImagesDir holds a ramdisk with ironic-python-agent, and a Debian image with cloud-init.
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
	agent, err := rootfs.Ensure(ctx, agentSpec)
	if err != nil {
		return Installation{}, err
	}
	name, err := imagesStamp(tools, system, agent)
	if err != nil {
		return Installation{}, err
	}
	images, err := cache.Ensure(ctx, name, func(staging string) error {
		fmt.Fprintln(os.Stderr, "lab: building the agent's ramdisk and a disk image")
		if err := os.CopyFS(staging, recipe); err != nil {
			return err
		}
		sandbox := rootfs.Sandbox{Root: tools, Dir: staging, Replacements: map[string]string{"/mnt": system.Dir, "/media": agent.Dir}}
		return sandbox.Run(ctx, "bash", "recipe/build.sh")
	})
	return Installation{ImagesDir: images, tools: tools}, err
}

// imagesStamp changes with the recipe and with each root, so that stale images are never used.
func imagesStamp(roots ...rootfs.Root) (string, error) {
	var inputs []byte
	for _, root := range roots {
		inputs = append(inputs, filepath.Base(root.Dir)...)
	}
	files, err := fs.Glob(recipe, "recipe/*")
	if err != nil {
		return "", err
	}
	for _, file := range files {
		content, err := recipe.ReadFile(file)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, content...)
	}
	digest := sha256.Sum256(inputs)
	return fmt.Sprintf("qemu-images-%x", digest[:5]), nil
}
