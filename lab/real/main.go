// Real takes a machine that really boots through its life cycle, with the provider, OpenTofu and the
// starter site. It is what `make test-real` runs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ramdisk"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

// timeLimit is for the test itself, without the builds.
const timeLimit = 90 * time.Minute

func main() {
	isolatedDir := flag.String("isolated", "", "set by the program when it runs itself in a network namespace: the test's `folder`")
	profile := flag.String("profile", string(site.Stock), "the `profile` of Ironic's settings to lay over the site's, as for the lab")
	from := flag.String("from", stages[0].name, "the first `stage` to run")
	until := flag.String("until", stages[len(stages)-1].name, "the last `stage` to run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	chosen, err := chooseStages(*from, *until)
	switch err = errors.Join(err, site.Options{Profile: site.Profile(*profile)}.Validate()); {
	case err != nil:
	case *isolatedDir == "":
		err = prepareAndIsolate(ctx)
	default:
		err = runIsolated(ctx, *isolatedDir, site.Profile(*profile), chosen)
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
	if _, _, err := starter.Prepare(ctx); err != nil {
		return err
	}
	if _, err := ramdisk.Build(ctx); err != nil {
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
	if _, err := makeIn(dir).Run(ctx, "site-programs"); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	fmt.Printf("Ironic's log is %s, and the machine's console is in %s\n", starter.Site{Dir: makeIn(dir).Site}.LogPath(), filepath.Join(dir, machineFolder))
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

func runIsolated(ctx context.Context, dir string, profile site.Profile, chosen []stage) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	lab := &lab{make: makeIn(dir)}
	defer lab.close(ctx)
	if err := lab.start(ctx, dir, profile); err != nil {
		return err
	}
	return lab.run(ctx, chosen)
}
