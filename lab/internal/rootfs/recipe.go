package rootfs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

// Recipe makes files, such as a disk image, out of a root folder.
type Recipe struct {
	// Name says what is made, and starts the name of its entry in the cache.
	Name string
	// Files has a folder "recipe" with the script build.sh. That runs beside the folder, and leaves its results there.
	Files fs.FS
	// Tools is the root that the script runs in, and Input the one that it sees at /mnt.
	Tools, Input Root
}

// Build returns the folder in the cache that holds the results, and runs the script on first use.
func (r Recipe) Build(ctx context.Context) (string, error) {
	stamp, err := r.stamp()
	if err != nil {
		return "", err
	}
	return cache.Ensure(ctx, stamp, func(staging string) error {
		fmt.Fprintf(os.Stderr, "lab: building the %s, once\n", r.Name)
		if err := os.CopyFS(staging, r.Files); err != nil {
			return err
		}
		sandbox := Sandbox{Root: r.Tools, Dir: staging, Replacements: map[string]string{"/mnt": r.Input.Dir}}
		return errors.Join(sandbox.Run(ctx, "bash", "recipe/build.sh"), os.RemoveAll(filepath.Join(staging, "recipe")))
	})
}

// stamp changes with each file and each root, so that stale results are never used.
func (r Recipe) stamp() (string, error) {
	inputs := []byte(filepath.Base(r.Tools.Dir) + filepath.Base(r.Input.Dir))
	err := fs.WalkDir(r.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(r.Files, path)
		inputs = append(append(inputs, path...), content...)
		return err
	})
	digest := sha256.Sum256(inputs)
	return fmt.Sprintf("%s-%x", r.Name, digest[:5]), err
}
