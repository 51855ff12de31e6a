package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
)

// bootLimit is long because the CPU is emulated, and may be shared.
const bootLimit = 20 * time.Minute

// report is what the user data in main.tf or hand_over.tf prints about the installed system.
type report struct {
	Hostname string `json:"hostname"`
	// Rack and Address are a label and an address of the host, as the meta data has them.
	Rack    string `json:"rack"`
	Address string `json:"address"`
	// RootDisk is the serial number of the disk that the system runs from.
	RootDisk string `json:"root_disk"`
	Links    []link `json:"links"`
	// EarlierDataLines counts the lines of an earlier owner's data that a tenant found on the data disk.
	EarlierDataLines int `json:"earlier_data_lines"`
}

// link is an entry of `ip -json -details address`.
type link struct {
	Name   string `json:"ifname"`
	State  string `json:"operstate"`
	Parent string `json:"link"`
	Master string `json:"master"`
	Info   struct {
		Kind string `json:"info_kind"`
		Data struct {
			BondMode string `json:"mode"`
			VLANID   int    `json:"id"`
		} `json:"info_data"`
		BondMember struct {
			MAC string `json:"perm_hwaddr"`
		} `json:"info_slave_data"`
	} `json:"linkinfo"`
	Addresses []address `json:"addr_info"`
}

type address struct {
	IP           string `json:"local"`
	PrefixLength int    `json:"prefixlen"`
}

// linkOfKind returns an empty link if there is none.
func (r report) linkOfKind(kind string) link {
	if i := slices.IndexFunc(r.Links, func(l link) bool { return l.Info.Kind == kind }); i >= 0 {
		return r.Links[i]
	}
	return link{}
}

// awaitReport is needed because an apply ends when the machine is powered on, before its system has booted.
func awaitReport(ctx context.Context, machine *qemu.Machine, install string) (found report, err error) {
	ctx, cancel := context.WithTimeout(ctx, bootLimit)
	defer cancel()
	line := regexp.MustCompile(`lab-report ` + regexp.QuoteMeta(install) + `: (.*)\n`)
	for {
		console, err := machine.Console()
		if err != nil {
			return found, err
		}
		if match := line.FindStringSubmatch(console); match != nil {
			err := json.Unmarshal([]byte(match[1]), &found)
			return found, err
		}
		if !machine.Running() {
			return found, errors.New("the machine is off, and its user data printed no report")
		}
		select {
		case <-ctx.Done():
			return found, fmt.Errorf("waiting for the user data to print its report: %w", ctx.Err())
		case <-time.After(time.Second):
		}
	}
}

var sdaLine = regexp.MustCompile(`ramdisk: sda +(\S+)`)

// lastSda returns the serial number of the disk that was /dev/sda in the ramdisk's last boot.
func lastSda(machine *qemu.Machine) (string, error) {
	console, err := machine.Console()
	matches := sdaLine.FindAllStringSubmatch(console, -1)
	if len(matches) == 0 {
		return "", errors.Join(errors.New("the ramdisk did not name its disks on the console"), err)
	}
	return matches[len(matches)-1][1], nil
}
