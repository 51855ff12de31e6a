package spec

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// Machine is a BMC and one system behind it, with every spelling of them made the same. It is zero for a node that
// controls no machine, or whose BMC is hidden.
type Machine struct {
	// Host is an IP address or a name.
	Host string
	// Port is zero for the protocol's own, so that IPMI, HTTP and HTTPS at one address are one BMC.
	Port int
	// System is a Redfish path, or empty for the BMC's only system.
	System string
	// Bridge is the way through an IPMI BMC to another.
	Bridge string
}

var standardPorts = map[string]int{"ipmi": 623, "http": 80, "https": 443}

// MachineOf reads a node's driver and driver_info.
func MachineOf(driver string, info Settings) Machine {
	switch {
	case driver == "fake-hardware" || driver == "manual-management":
		return Machine{}
	case info["redfish_address"] != "" && !strings.HasSuffix(driver, "ipmi"):
		return redfishMachine(info["redfish_address"], info["redfish_system_id"])
	}
	address := cmp.Or(info["ipmi_address"], info["ilo_address"], info["drac_address"], info["irmc_address"])
	machine := machineAt("ipmi", strings.Trim(address, "[]"), info["ipmi_port"])
	if bridging := info["ipmi_bridging"]; machine.Host != "" && bridging != "" && bridging != "no" {
		machine.Bridge = strings.ToLower(strings.Join([]string{
			info["ipmi_transit_channel"], info["ipmi_transit_address"], info["ipmi_target_channel"], info["ipmi_target_address"],
		}, "/"))
	}
	return machine
}

func redfishMachine(address, system string) Machine {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return Machine{}
	}
	machine := machineAt(u.Scheme, u.Hostname(), u.Port())
	system = strings.ToLower(path.Clean("/" + system))
	if machine.Host != "" && !strings.HasPrefix("/redfish/v1/systems/", strings.TrimSuffix(system, "/")+"/") {
		machine.System = system
	}
	return machine
}

func machineAt(protocol, host, port string) Machine {
	if host == "" || strings.Contains(host, Mask) {
		return Machine{}
	}
	machine := Machine{Host: strings.ToLower(strings.TrimSuffix(host, "."))}
	if ip, err := netip.ParseAddr(machine.Host); err == nil {
		machine.Host = ip.Unmap().String()
	}
	if number, _ := strconv.Atoi(port); number != standardPorts[protocol] {
		machine.Port = number
	}
	return machine
}

// Is reports whether the two are one machine.
func (m Machine) Is(other Machine) bool {
	return m.Host != "" && m.Host == other.Host && m.IsIfHostIs(other)
}

// IsIfHostIs reports whether the two are one machine, provided that their hosts lead to one place.
func (m Machine) IsIfHostIs(other Machine) bool {
	return m.Port == other.Port && m.Bridge == other.Bridge && (m.System == other.System || m.System == "" || other.System == "")
}
