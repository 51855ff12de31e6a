package rootfs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

func missingToRun() []string {
	if onPath("bwrap") {
		return nil
	}
	return []string{"bubblewrap"}
}

func missingToBuild(suite string) []string {
	var packages []string
	if !onPath("mmdebstrap") {
		packages = append(packages, "mmdebstrap")
	}
	if os.Geteuid() != 0 && !onPath("newuidmap") {
		packages = append(packages, "uidmap")
	}
	// A keyring older than the suite lacks its key; installing it again upgrades it.
	if keys, _ := filepath.Glob("/usr/share/keyrings/debian-archive-" + suite + "-*"); len(keys) == 0 {
		packages = append(packages, "debian-archive-keyring")
	}
	return packages
}

// installHostPackages installs the Debian packages that missing names.
func installHostPackages(ctx context.Context, missing func() []string) error {
	if len(missing()) == 0 {
		return nil
	}
	dir, err := cache.Dir()
	if err != nil {
		return err
	}
	// apt-get fails rather than waits when another one is updating.
	unlock, err := cache.Lock(ctx, filepath.Join(dir, "apt.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	packages := missing()
	if len(packages) == 0 {
		return nil
	}

	names := strings.Join(packages, " ")
	fmt.Fprintf(os.Stderr, "lab: installing %s with apt-get\n", names)
	// One unreachable source fails the update, yet the install may still work.
	updateOutput, _ := aptGet(ctx, "update")
	installOutput, err := aptGet(ctx, append([]string{"install", "--yes", "--no-install-recommends"}, packages...)...)
	if err != nil {
		return fmt.Errorf("the lab needs Debian packages that it could not install; run `sudo apt-get update && sudo apt-get install %s`: %w\n%s",
			names, err, lastLines(updateOutput+installOutput))
	}
	return nil
}

func aptGet(ctx context.Context, arguments ...string) (string, error) {
	command := slices.Concat([]string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=120"}, arguments)
	if os.Geteuid() != 0 {
		command = slices.Concat([]string{"sudo", "-n"}, command)
	}
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	return string(output), err
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
