package ironic

import (
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file corrects what Ironic's inventory gets wrong about real servers.

// controllerJSON is a storage controller, which only an inspection through the BMC lists.
type controllerJSON struct {
	Parts []struct {
		DeviceProtocols []string `json:"device_protocols"`
	} `json:"storage_controllers"`
	Drives []struct {
		Name     string `json:"name"`
		Serial   string `json:"serial_number"`
		Protocol string `json:"protocol"`
	} `json:"drives"`
}

// corrected is the inventory without its known mistakes, and the MAC addresses of the interfaces that lead to the BMC.
// Those interfaces are left out, because they are no network cards of the machine.
func (j inventoryJSON) corrected() (_ inventoryJSON, bmcLinks []string) {
	inventory := &j.Inventory
	cpu := &inventory.CPU
	// Ironic describes the first processor that the BMC lists, and on a Dell that can be a GPU. Only a CPU has an architecture.
	if cpu.Model = strings.TrimSpace(cpu.Model); cpu.Architecture == "" && !cpuFamily.MatchString(cpu.Model) {
		cpu.Model, cpu.Frequency = "", 0
	}
	inventory.Interfaces = slices.DeleteFunc(slices.Clone(inventory.Interfaces), func(nic nicJSON) bool {
		leads := nic.leadsToBMC() && !j.PluginData.Interfaces[nic.Name].PXE
		if leads {
			bmcLinks = append(bmcLinks, strings.ToLower(nic.MAC))
		}
		return leads
	})
	// A BMC lists an empty bay, or a drive that has failed, with no size.
	inventory.Disks = slices.DeleteFunc(slices.Clone(inventory.Disks), func(disk diskJSON) bool {
		return disk.Size == 0 && !(spec.Disk{Name: disk.Name}).SeenByAgent()
	})
	for i, disk := range inventory.Disks {
		inventory.Disks[i].speaksNVMe = slices.ContainsFunc(inventory.Controllers, disk.isNVMeOn)
	}
	return j, bmcLinks
}

// cpuFamily matches a model that is surely a CPU's, though the BMC gives no architecture.
var cpuFamily = regexp.MustCompile(`(?i)\b(cpu|xeon|epyc|ryzen|opteron|altra|neoverse)\b`)

// usbNetworkDrivers are Linux's drivers for the network interface that a BMC presents over USB.
var usbNetworkDrivers = []string{"cdc_eem", "cdc_ether", "cdc_ncm", "rndis_host"}

// leadsToBMC reports whether the interface is the link between the machine and its own BMC. A USB adapter that somebody has
// plugged in may have one of the same drivers, but its address is from its maker, and not a locally administered one.
func (n nicJSON) leadsToBMC() bool {
	address, err := net.ParseMAC(n.MAC)
	if err != nil {
		return false
	}
	const locallyAdministered = 0b10
	return n.Name == "ToManager" || spec.IsSharedMAC(address.String()) ||
		slices.Contains(usbNetworkDrivers, n.Driver) && address[0]&locallyAdministered != 0
}

// isNVMeOn reports whether the controller has the disk as an NVMe drive. Dell calls that protocol PCIe. Supermicro gives
// none for a drive, so there it follows from a controller that speaks nothing else.
func (d diskJSON) isNVMeOn(controller controllerJSON) bool {
	var offered []string
	for _, part := range controller.Parts {
		offered = append(offered, part.DeviceProtocols...)
	}
	for _, drive := range controller.Drives {
		if drive.Name == d.Name && drive.Serial == d.Serial {
			return drive.Protocol == "NVMe" || drive.Protocol == "PCIe" || drive.Protocol == "" && slices.Equal(slices.Compact(offered), []string{"NVMe"})
		}
	}
	return false
}
