package starter

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ramdisk"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// The parts of a site's software.
const (
	programFile    = "baremetal-site"
	rootFolder     = "root"
	wheelsFolder   = "wheels"
	bootFolder     = "boot"
	bootloaderFile = "bootloader"
)

//go:embed recipe
var recipe embed.FS

// rootSpec holds Python and the programs that Ironic calls.
var rootSpec = rootfs.Spec{
	Suite: "trixie",
	Packages: []string{
		"ca-certificates", "dosfstools", "file", "genisoimage", "isolinux", "mtools", "python3", "qemu-utils", "syslinux-common", "zstd",
	},
	Hooks: []string{rootfs.Unpack("shim-signed grub-efi-amd64-signed")},
}

// Prepare puts Ironic and the boot loader into the cache, unless they are there. It leaves out the ramdisk, which a
// site may bring itself.
func Prepare(ctx context.Context) (ironic ironicd.Installation, bootloader string, err error) {
	if runtime.GOARCH != "amd64" {
		return ironic, "", errors.New("the site runs only on an x86-64 machine")
	}
	if ironic.Wheels, err = ironicd.EnsureWheels(ctx, "newest", ironicd.Requirements); err != nil {
		return ironic, "", err
	}
	if ironic.Root, err = rootfs.Ensure(ctx, rootSpec); err != nil {
		return ironic, "", err
	}
	built, err := rootfs.Recipe{Name: "bootloader", Files: recipe, Tools: ironic.Root, Input: ironic.Root}.Build(ctx)
	return ironic, filepath.Join(built, bootloaderFile), err
}

// installSoftware copies all that the site runs into its folder, so that it outlasts the cache and the clone.
// It returns the copy's name, and the installation in the cache. A copy that a running site uses is never changed.
func (s Site) installSoftware(ctx context.Context, settings Settings) (name string, ironic ironicd.Installation, err error) {
	ironic, bootloader, err := Prepare(ctx)
	if err != nil {
		return "", ironic, err
	}
	kernel, initramfs := settings.Kernel, settings.Ramdisk
	if kernel == "" {
		built, err := ramdisk.Build(ctx)
		if err != nil {
			return "", ironic, err
		}
		kernel, initramfs = filepath.Join(built, ramdisk.KernelFile), filepath.Join(built, ramdisk.InitramfsFile)
	}
	program, err := os.Executable()
	if err != nil {
		return "", ironic, err
	}
	sources := map[string]string{
		programFile: program, rootFolder: ironic.Root.Dir, wheelsFolder: ironic.Wheels,
		bootFolder + "/" + bootloaderFile:        bootloader,
		bootFolder + "/" + ramdisk.KernelFile:    kernel,
		bootFolder + "/" + ramdisk.InitramfsFile: initramfs,
	}
	if name, err = nameOf(sources); err != nil || exists(s.softwareDir(name)) {
		return name, ironic, err
	}
	staging := s.softwareDir("partial")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(filepath.Join(staging, bootFolder), 0o755)); err != nil {
		return "", ironic, err
	}
	for part, source := range sources {
		if err := copyPart(ctx, source, filepath.Join(staging, part)); err != nil {
			return "", ironic, err
		}
	}
	return name, ironic, os.Rename(staging, s.softwareDir(name))
}

// nameOf changes with a file's content, and whenever a folder in the cache is built anew.
func nameOf(sources map[string]string) (string, error) {
	digest := sha256.New()
	for _, part := range slices.Sorted(maps.Keys(sources)) {
		source, err := os.Open(sources[part])
		if err != nil {
			return "", err
		}
		info, err := source.Stat()
		if err == nil && info.IsDir() {
			_, err = fmt.Fprintln(digest, info.Name(), info.ModTime().UnixNano())
		} else if err == nil {
			_, err = io.Copy(digest, source)
		}
		if err := errors.Join(err, source.Close()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6]), nil
}

// copyPart hard-links a folder's files where it can, since nothing writes to the cache. A single file may be the
// user's, and change later, so it is always copied.
func copyPart(ctx context.Context, source, target string) error {
	source = resolved(source)
	if info, err := os.Stat(source); err == nil && info.IsDir() && exec.CommandContext(ctx, "cp", "-R", "-P", "--link", source, target).Run() == nil {
		return nil
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	// Python trusts its compiled files only while their sources keep their times.
	if output, err := exec.CommandContext(ctx, "cp", "-R", "-P", "--preserve=mode,timestamps", source, target).CombinedOutput(); err != nil {
		return fmt.Errorf("copying %s into the site's folder: %s", source, lastLine(string(output)))
	}
	return nil
}

// removeOtherSoftware deletes every copy but the named one.
func (s Site) removeOtherSoftware(kept string) error {
	copies, err := os.ReadDir(s.Path(softwareFolder))
	for _, entry := range copies {
		if entry.Name() != kept {
			err = errors.Join(err, os.RemoveAll(s.softwareDir(entry.Name())))
		}
	}
	return err
}

func (s Site) softwareDir(name string) string {
	return filepath.Join(s.Dir, softwareFolder, name)
}

// ironic returns the site's own copy of Ironic.
func (s Site) ironic(settings Settings) ironicd.Installation {
	dir := s.softwareDir(settings.Software)
	return ironicd.Installation{Root: rootfs.Root{Dir: filepath.Join(dir, rootFolder)}, Wheels: filepath.Join(dir, wheelsFolder)}
}
