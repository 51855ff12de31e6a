// Real takes a machine that really boots through its life cycle, with the provider, OpenTofu and the
// newest Ironic. It is what `make test-real` runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

// timeLimit is for the test itself, without the builds.
const timeLimit = 90 * time.Minute

func main() {
	isolatedDir := flag.String("isolated", "", "set by the program when it runs itself in a network namespace: the test's `folder`")
	profile := flag.String("profile", string(site.Stock), "the `profile` of Ironic's settings, as for the lab")
	onlyHandOver := flag.Bool("hand-over", false, "run only the stages in which a tenant has the machine")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *isolatedDir == "" {
		err = prepareAndIsolate(ctx)
	} else {
		err = runIsolated(ctx, *isolatedDir, site.Profile(*profile), *onlyHandOver)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		os.Exit(1)
	}
}

func prepareAndIsolate(ctx context.Context) error {
	// Whatever needs the network is installed here, and found in the cache later.
	if _, err := qemu.Install(ctx); err != nil {
		return err
	}
	if _, err := site.IronicNewest.Prepare(ctx); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "baremetal-real-")
	if err != nil {
		return err
	}
	build, err := tfcli.NewBuild(ctx, dir)
	if err != nil {
		return err
	}
	if _, err := build.CLI(ctx, cliName); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	fmt.Printf("Ironic's log is %s, and the machine's console is in %s\n", filepath.Join(dir, ironicFolder, "ironic.log"), filepath.Join(dir, machineFolder))
	started := time.Now()
	arguments := append([]string{"--map-root-user", "--net", self, "-isolated", dir}, os.Args[1:]...)
	isolated := exec.CommandContext(ctx, "unshare", arguments...)
	isolated.Stdout, isolated.Stderr = os.Stdout, os.Stderr
	isolated.Cancel = func() error { return isolated.Process.Signal(os.Interrupt) }
	if err := isolated.Run(); err != nil {
		return fmt.Errorf("%w; the logs and disks are kept in %s", err, dir)
	}
	fmt.Printf("PASS in %s\n", time.Since(started).Round(time.Second))
	return os.RemoveAll(dir)
}

func runIsolated(ctx context.Context, dir string, profile site.Profile, onlyHandOver bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	lab, err := startLab(ctx, dir, profile)
	if err != nil {
		return err
	}
	defer lab.close()
	return lab.runLifeCycle(ctx, onlyHandOver)
}
