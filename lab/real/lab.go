package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter/startertest"
)

// Folders in the test's folder.
const (
	siteFolder    = "site"
	machineFolder = "machine"
)

// guestParameters put the ramdisk's console on the serial port, and spare an emulated CPU some work.
// With small disks, the agent would also wait half a minute at each boot for one of 4 GiB to appear.
const guestParameters = "console=ttyS0 quiet mitigations=off init_on_alloc=0 ipa-disk-wait-attempts=1"

// lab is the starter site, the machine, and a configuration for the two.
type lab struct {
	make startertest.Make
	// awaitSite returns once the site has ended. It is nil while none runs.
	awaitSite func() error
	machine   *qemu.Machine
	workspace *workspace
	// root and data are known once an install has chosen a disk.
	root, data qemu.Disk
	// enrolled is when the first apply began, and figures says what it took from then to an installed system.
	enrolled time.Time
	figures  string
}

func makeIn(dir string) startertest.Make {
	return startertest.Make{Repository: ".", Site: filepath.Join(dir, siteFolder), Bin: filepath.Join(dir, "bin")}
}

func (l *lab) start(ctx context.Context, dir string, profile site.Profile) error {
	installed, err := qemu.Install(ctx)
	if err != nil {
		return err
	}
	if l.machine, err = installed.NewMachine(ctx, filepath.Join(dir, machineFolder)); err != nil {
		return err
	}
	if err := l.startSite(ctx, "ADDRESS="+qemu.HostAddress, "IMAGES="+installed.ImagesDir); err != nil {
		return err
	}
	started := starter.Site{Dir: l.make.Site}
	settings, err := started.Settings()
	if err != nil {
		return err
	}
	connection, err := started.Variables(settings)
	if err != nil {
		return err
	}

	// As a user would, the test adds its own settings to a running site, and runs make site again.
	local := ironicd.Merge(profile.NewestConfig(), ironicd.Config{"redfish": {"kernel_append_params": settings.KernelParameters() + " " + guestParameters}})
	if err := os.WriteFile(started.Path(starter.LocalConfigFile), local.Render(), 0o600); err != nil {
		return err
	}
	awaitFirst := l.awaitSite
	if err := l.startSite(ctx); err != nil {
		return err
	}
	if err := awaitFirst(); err != nil {
		return err
	}

	bmc := sim.Start(sim.Options{Name: hostName, Number: 1, Hardware: sim.Hardware{Machine: l.machine}})
	l.workspace, err = newWorkspace(ctx, dir, variables{
		HostName: hostName, BMCAddress: bmc.BMCAddress(), BMCUsername: bmc.Username, BMCPassword: bmc.Password,
		MACs:     []string{qemu.BootMAC, qemu.SpareMAC},
		ImageURL: settings.ImagesURL() + qemu.DiskImageFile, ChecksumsURL: settings.ImagesURL() + qemu.ChecksumsFile,
	}, connection)
	return err
}

func (l *lab) startSite(ctx context.Context, variables ...string) error {
	printed, wait, err := l.make.Start(ctx, variables...)
	if err != nil {
		return err
	}
	fmt.Print(printed)
	l.awaitSite = wait
	return nil
}

func (l *lab) stopSite(ctx context.Context) error {
	if _, err := l.make.Run(ctx, "site-stop"); err != nil {
		return err
	}
	wait := l.awaitSite
	l.awaitSite = nil
	return wait()
}

// close stops what start has started, also after an interrupt. The BMC ends with this process.
func (l *lab) close(ctx context.Context) {
	if l.machine != nil {
		l.machine.Close()
	}
	if l.awaitSite == nil {
		return
	}
	if err := l.stopSite(context.WithoutCancel(ctx)); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "stopping the site:", err)
	}
}
