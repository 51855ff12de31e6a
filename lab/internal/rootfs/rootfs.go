// Package rootfs builds cached Debian root folders and runs commands in them
// under bubblewrap, so that the lab needs no container engine.
package rootfs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

// Spec says what a root folder holds.
type Spec struct {
	// Suite is a Debian code name, such as "trixie".
	Suite    string
	Packages []string
	// Firmware allows packages from Debian's component non-free-firmware.
	Firmware bool
	// Hooks are shell commands that mmdebstrap runs last, with the root's path as $1.
	Hooks []string
}

// Unpack returns a hook that adds the files of packages, without their dependencies and without running their scripts.
// packages is a list of names as the shell reads it.
func Unpack(packages string) string {
	return `set -e; export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"; cd "$1/tmp"; apt-get download ` + packages + `
		for package in *.deb; do
			dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$1"
			rm "$package"
		done`
}

// Root is a finished root folder. Nothing writes to it.
type Root struct {
	Dir string
}

// Ensure returns the root folder for spec, and builds it on first use.
func Ensure(ctx context.Context, spec Spec) (Root, error) {
	if err := installHostPackages(ctx, missingToRun); err != nil {
		return Root{}, err
	}
	dir, err := cache.Ensure(ctx, spec.stamp(), func(staging string) error {
		return spec.build(ctx, staging)
	})
	return Root{Dir: dir}, err
}

// stamp changes with the recipe, so that a stale folder is never used.
func (s Spec) stamp() string {
	digest := sha256.Sum256([]byte(strings.Join(s.bootstrapArguments(), "\n")))
	return fmt.Sprintf("root-%s-%x", s.Suite, digest[:5])
}

// Debian's packages byte-compile their Python as they install, which a
// read-only root relies on to start quickly.
func (s Spec) bootstrapArguments() []string {
	arguments := []string{
		"--variant=minbase", "--format=tar", "--skip=output/dev",
		`--aptopt=Acquire::Languages "none"`,
		"--dpkgopt=path-exclude=/usr/share/doc/*",
		"--dpkgopt=path-exclude=/usr/share/man/*",
		"--dpkgopt=path-exclude=/usr/share/locale/*",
		"--include=" + strings.Join(s.Packages, ","),
	}
	if s.Firmware {
		arguments = append(arguments, "--components=main,non-free-firmware")
	}
	for _, hook := range s.Hooks {
		arguments = append(arguments, "--customize-hook="+hook)
	}
	return append(arguments, s.Suite, "-")
}

// build goes through a tar stream because, for a user other than root,
// mmdebstrap would leave a folder owned by subordinate user IDs.
func (s Spec) build(ctx context.Context, dir string) error {
	if err := installHostPackages(ctx, func() []string { return missingToBuild(s.Suite) }); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "lab: building a Debian %s root folder, once; this takes a few minutes\n", s.Suite)

	var bootstrapLog, unpackLog bytes.Buffer
	bootstrap := exec.CommandContext(ctx, "mmdebstrap", s.bootstrapArguments()...)
	bootstrap.Stderr = &bootstrapLog
	// An interrupt lets mmdebstrap undo its mounts; a kill would not.
	bootstrap.Cancel = func() error { return bootstrap.Process.Signal(os.Interrupt) }
	unpack := exec.CommandContext(ctx, "tar", "--extract", "--no-same-owner", "--no-same-permissions", "--directory", dir)
	unpack.Stderr = &unpackLog
	archive, err := bootstrap.StdoutPipe()
	if err != nil {
		return err
	}
	unpack.Stdin = archive
	if err := bootstrap.Start(); err != nil {
		return err
	}
	// Closing the pipe ends mmdebstrap if tar gave up early.
	if err := errors.Join(unpack.Run(), archive.Close(), bootstrap.Wait()); err != nil {
		return fmt.Errorf("building the Debian %s root folder: %w\n%s\n%s",
			s.Suite, err, lastLines(bootstrapLog.String()), lastLines(unpackLog.String()))
	}
	return finish(dir)
}

// finish adds the mount point that the archive leaves out, and replaces the
// host's name servers, so that no lookup leaves the machine.
func finish(dir string) error {
	resolver := filepath.Join(dir, "etc", "resolv.conf")
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "dev"), 0o755),
		os.WriteFile(filepath.Join(dir, "etc", "hosts"), []byte("127.0.0.1 localhost\n"), 0o644),
		os.RemoveAll(resolver), // It may be a link that leads out of the folder.
		os.WriteFile(resolver, nil, 0o644),
	)
}

func lastLines(text string) string {
	const kept = 25
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-kept):], "\n")
}
