package sim

import (
	"cmp"
	"fmt"
	"strconv"
)

// pciFunction is one entry of the machine's PCI bus.
type pciFunction struct{ vendor, product, class uint64 }

// pciClasses has the class codes for those of Redfish's names that an inspection tells apart.
var pciClasses = map[string]uint64{"NetworkController": 0x020000, "DisplayController": 0x030000, "ProcessingAccelerators": 0x120000}

const unassignedPCIClass = 0xff0000

// readPCIFunctions reads the system's list in Redfish's form or in HPE's. It leaves out a function with no vendor's id.
func (r *Recording) readPCIFunctions() (functions []pciFunction) {
	for _, link := range r.system.PCIeFunctions {
		found := recorded[struct{ VendorID, DeviceID, DeviceClass string }](r, link)
		vendor, _ := strconv.ParseUint(found.VendorID, 0, 16)
		product, _ := strconv.ParseUint(found.DeviceID, 0, 16)
		if vendor != 0 {
			functions = append(functions, pciFunction{vendor, product, cmp.Or(pciClasses[found.DeviceClass], unassignedPCIClass)})
		}
	}
	if len(functions) > 0 {
		return functions
	}
	type hpeDevice struct{ VendorID, DeviceID, ClassCode, SubclassCode uint64 }
	for _, found := range members[hpeDevice](r, r.system.Oem.Hpe.Links.PCIDevices) {
		if found.VendorID != 0 {
			functions = append(functions, pciFunction{found.VendorID, found.DeviceID, found.ClassCode<<16 | found.SubclassCode<<8})
		}
	}
	return functions
}

// showPCIFunctions gives the agent's report the recorded bus, if the agent has looked at the bus. Where the recording has
// none, the report has none either, so that the machine's GPUs are unknown and not absent.
func (m recordedMachine) showPCIFunctions(report object) {
	const key = "pci_devices"
	if report[key] == nil || len(m.pciFunctions) == 0 {
		delete(report, key)
		return
	}
	var devices []object
	for i, function := range m.pciFunctions {
		devices = append(devices, object{
			"vendor_id": fmt.Sprintf("%04x", function.vendor), "product_id": fmt.Sprintf("%04x", function.product),
			"class": fmt.Sprintf("%06x", function.class), "bus": fmt.Sprintf("0000:%02x:00.0", i+1),
		})
	}
	report[key] = devices
}
