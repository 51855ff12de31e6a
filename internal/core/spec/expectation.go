package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Expectation is what an operator has ordered, and how it should be cabled. The zero value expects nothing.
type Expectation struct {
	MinCPUs  int64 `json:"min_cpus,omitempty"`
	MinRAM   int64 `json:"min_ram_mebibytes,omitempty"`
	MinDisks int64 `json:"min_disks,omitempty"`
	MinGPUs  int64 `json:"min_gpus,omitempty"`
	// Links has the far end of each cable, by the name or the MAC address of its interface. An empty part matches anything.
	Links map[string]SwitchPort `json:"links,omitempty"`
}

// IsZero reports whether nothing is expected.
func (e Expectation) IsZero() bool {
	return e.MinCPUs == 0 && e.MinRAM == 0 && e.MinDisks == 0 && e.MinGPUs == 0 && len(e.Links) == 0
}

// SwitchPort is the far end of a cable, as the switch announces it by LLDP.
type SwitchPort struct {
	Switch string `json:"switch,omitempty"`
	Port   string `json:"port,omitempty"`
}

func (p SwitchPort) String() string { return strings.TrimSpace(p.Switch + " " + p.Port) }

// admits reports whether the found port has each part that is expected.
func (p SwitchPort) admits(found SwitchPort) bool {
	return strings.EqualFold(cmp.Or(p.Switch, found.Switch), found.Switch) && strings.EqualFold(cmp.Or(p.Port, found.Port), found.Port)
}

// Shortfall is one way in which a machine is not as expected.
type Shortfall struct {
	// Text follows the host's name: "has 7 GPUs, expected 8".
	Text string
	// Unknown says that inspection did not see this, so the machine itself may be in order.
	Unknown bool
}

// Shortfalls is empty if the hardware is known to meet the expectation.
func (e Expectation) Shortfalls(h *Hardware) (shortfalls []Shortfall) {
	if e.IsZero() {
		return nil
	} else if h == nil {
		return []Shortfall{{Text: "has not been inspected", Unknown: true}}
	}
	atLeast := func(expected, found int64, known bool, one, many string) {
		switch {
		case found >= expected:
		case !known:
			shortfalls = append(shortfalls, Shortfall{fmt.Sprintf("has an unknown number of %s, expected %d", many, expected), true})
		case found == 1:
			shortfalls = append(shortfalls, Shortfall{Text: fmt.Sprintf("has 1 %s, expected %d", one, expected)})
		default:
			shortfalls = append(shortfalls, Shortfall{Text: fmt.Sprintf("has %d %s, expected %d", found, many, expected)})
		}
	}
	localDisks := slices.DeleteFunc(slices.Clone(h.Storage), Disk.OnSAN)
	gpus, gpusKnown := h.CountGPUs("")
	atLeast(e.MinCPUs, h.CPU.Count, h.CPU.Count > 0, "CPU", "CPUs")
	atLeast(e.MinRAM, h.RAMMebibytes, h.RAMMebibytes > 0, "MiB of RAM", "MiB of RAM")
	atLeast(e.MinDisks, int64(len(localDisks)), len(h.AllDisks()) > 0, "disk", "disks")
	atLeast(e.MinGPUs, gpus, gpusKnown, "GPU", "GPUs")
	for _, name := range slices.Sorted(maps.Keys(e.Links)) {
		if shortfall := h.linkShortfall(name, e.Links[name]); shortfall.Text != "" {
			shortfalls = append(shortfalls, shortfall)
		}
	}
	return shortfalls
}

// linkShortfall is zero if the interface with this name or MAC address is cabled as expected.
func (h *Hardware) linkShortfall(name string, expected SwitchPort) Shortfall {
	nic, found := h.interfaceCalled(name)
	noCarrier := nic.Carrier != nil && !*nic.Carrier
	wanted := ", expected " + cmp.Or(expected.String(), "one")
	switch {
	case !found:
		return Shortfall{Text: "has no interface " + name, Unknown: len(h.NICs) == 0}
	case nic.LLDP != nil && expected.admits(*nic.LLDP):
		return Shortfall{}
	case nic.LLDP != nil:
		return Shortfall{Text: name + " is on " + nic.LLDP.String() + wanted}
	case noCarrier:
		return Shortfall{Text: name + " has no link" + wanted}
	case expected != SwitchPort{}:
		return Shortfall{Text: name + " is on an unknown switch port" + wanted, Unknown: true}
	case nic.Carrier == nil:
		return Shortfall{Text: name + " is not known to have a link", Unknown: true}
	}
	return Shortfall{}
}

// interfaceCalled finds an interface by its name or its MAC address. A VLAN shares the address of its card, whose name is
// shorter and so comes first in the list.
func (h *Hardware) interfaceCalled(name string) (NIC, bool) {
	mac, _ := ParseMAC(name) // a name is no address
	for _, nic := range h.NICs {
		if nic.Name == name || mac != "" && nic.MAC == mac {
			return nic, true
		}
	}
	return NIC{}, false
}
