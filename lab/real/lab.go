package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// Folders in the test's folder.
const (
	ironicFolder  = "ironic"
	machineFolder = "machine"
)

// Fixed ports are free in a namespace of one's own, and can go into Ironic's settings before it starts.
const (
	agentAPIPort = "6385"
	imagesPort   = "8080"
	imagesURL    = "http://" + qemu.HostAddress + ":" + imagesPort + "/"
)

// lab is Ironic, the machine, and a configuration for the two.
type lab struct {
	ironic    *site.Site
	machine   *qemu.Machine
	workspace *workspace
	// root and data are known once an install has chosen a disk.
	root, data qemu.Disk
}

// startLab leaves nothing behind if it fails, because all that it starts ends with this process.
func startLab(ctx context.Context, dir string, profile site.Profile) (*lab, error) {
	installed, err := qemu.Install(ctx)
	if err != nil {
		return nil, err
	}
	l := &lab{}
	if l.machine, err = installed.NewMachine(ctx, filepath.Join(dir, machineFolder)); err != nil {
		return nil, err
	}
	options := site.Options{Release: site.IronicNewest, Profile: profile, Dir: filepath.Join(dir, ironicFolder), Config: ironicConfig()}
	if l.ironic, err = site.Start(ctx, options); err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(l.ironic.Endpoint)
	if err != nil {
		return nil, err
	}
	if err := serve(ctx, agentAPIPort, httputil.NewSingleHostReverseProxy(endpoint)); err != nil {
		return nil, err
	}
	if err := serve(ctx, imagesPort, http.FileServer(http.Dir(installed.ImagesDir))); err != nil {
		return nil, err
	}
	bmc := l.ironic.AddServerWith(hostName, sim.Hardware{Machine: l.machine})
	l.workspace, err = newWorkspace(ctx, dir, variables{
		Endpoint: l.ironic.Endpoint, HostName: hostName,
		BMCAddress: bmc.BMCAddress(), BMCUsername: bmc.Username, BMCPassword: bmc.Password,
		MACs:     []string{qemu.BootMAC, qemu.SpareMAC},
		ImageURL: imagesURL + qemu.DiskImageFile, ChecksumsURL: imagesURL + qemu.ChecksumsFile,
	})
	return l, err
}

func (l *lab) close() {
	l.ironic.Close()
	l.machine.Close()
}

func ironicConfig() site.Config {
	agentAPI := "http://" + net.JoinHostPort(qemu.HostAddress, agentAPIPort)
	return site.Config{
		"service_catalog": {"endpoint_override": agentAPI},
		"conductor": {
			"deploy_kernel":  imagesURL + qemu.KernelFile,
			"deploy_ramdisk": imagesURL + qemu.RamdiskFile,
			"bootloader":     imagesURL + qemu.BootloaderFile,
			// These two and the agent's below are Ironic's defaults, which the lab changes for simulated servers.
			"soft_power_off_timeout":     "600",
			"power_state_change_timeout": "60",
		},
		"agent": {"require_tls": "true", "post_deploy_get_power_state_retry_interval": "5", "command_wait_interval": "6"},
		// Ironic's own cleaning erases only metadata, so a tenant's data goes only if the provider asks for a full erase.
		// That also spares the emulated CPU from shredding the owner's large disks.
		"deploy": {"erase_devices_priority": "0", "erase_devices_metadata_priority": "10"},
		// Collecting logs, too, would double the time of an inspection.
		"inspector": {"extra_kernel_params": "ipa-inspection-collectors=default"},
		// An agent that is not told Ironic's address asks for it by multicast.
		// With small disks, it would also wait half a minute at each boot for one of 4 GiB to appear.
		"redfish": {"kernel_append_params": "console=ttyS0 quiet mitigations=off init_on_alloc=0 ipa-disk-wait-attempts=1 ipa-api-url=" + agentAPI},
	}
}

// serve listens on all of the namespace's addresses, which are on loopback, until this process ends.
func serve(ctx context.Context, port string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", ":"+port)
	if err != nil {
		return fmt.Errorf("serving the guest: %w", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // A failure shows in the requests that follow.
	return nil
}
