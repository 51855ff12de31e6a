package datacenter

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// enabled lists a driver's interfaces of a kind, with the default first. It is nil for a driver that is not enabled.
func (d *Datacenter) enabled(driver, kind string) []string {
	if driver != "redfish" && driver != "ipmi" {
		return nil
	}
	pick := func(redfish, ipmi string) []string {
		if driver == "ipmi" {
			return strings.Fields(ipmi)
		}
		return strings.Fields(redfish)
	}
	switch kind {
	case "bios", "firmware":
		return pick("redfish no-"+kind, "no-"+kind)
	case "boot":
		return pick("ipxe redfish-virtual-media redfish-https", "ipxe")
	case "deploy":
		if d.profile.CustomDeploy {
			return []string{"autodetect", "direct", "ramdisk", "custom-agent"}
		}
		return []string{"autodetect", "direct", "ramdisk"}
	case "inspect":
		if d.profile.InspectsByAgent {
			return pick("agent redfish no-inspect", "agent no-inspect")
		}
		return pick("redfish agent no-inspect", "agent no-inspect")
	case "management":
		return pick("redfish noop", "ipmitool noop")
	case "power":
		return pick("redfish", "ipmitool")
	case "raid":
		return pick("redfish no-raid agent", "no-raid agent")
	case "rescue":
		return []string{"no-rescue", "agent"}
	case "vendor":
		return pick("redfish no-vendor", "ipmitool no-vendor")
	case "console":
		return []string{"no-console"}
	}
	return []string{"noop"}
}

func (c *call) getDriver() (reply, error) {
	driver := object{"name": c.id(), "type": "dynamic", "hosts": []string{conductorHost}}
	for _, kind := range interfaceKinds {
		names := c.enabled(c.id(), kind)
		if names == nil {
			return reply{}, refuse(http.StatusNotFound, "Could not find the following driver(s) or hardware type(s): %s.", c.id())
		}
		driver["enabled_"+kind+"_interfaces"], driver["default_"+kind+"_interface"] = names, names[0]
	}
	return ok(driver)
}

// completeInterfaces gives the node the default for each interface that it lacks, and checks the others.
func (d *Datacenter) completeInterfaces(n *node) error {
	for i, kind := range interfaceKinds {
		switch names := d.enabled(n.driver, kind); {
		case names == nil || n.conductorGroup != "":
			return invalid("No valid host was found. Reason: No conductor service registered which supports driver %s for conductor group \"%s\".", n.driver, n.conductorGroup)
		case n.interfaces[i] == "":
			n.interfaces[i] = names[0]
		case !slices.Contains(names, n.interfaces[i]):
			return errNoInterface(kind, n.interfaces[i], names)
		}
	}
	return nil
}

func errNoInterface(kind, name string, valid []string) error {
	return invalid("Could not find the following interface in the 'ironic.hardware.interfaces.%s' entrypoint: %s. Valid interfaces are %s.", kind, name, valid)
}

// loadDriver takes the node's lock for a request that needs its driver. A bad override in instance_info fails them all.
func (d *Datacenter) loadDriver(n *node) error {
	if err := d.acquire(n); err != nil {
		return err
	}
	for _, kind := range interfaceKinds {
		if override := text(n.instanceInfo[kind+"_interface"]); override != "" {
			if names := d.enabled(n.driver, kind); !slices.Contains(names, override) {
				return errNoInterface(kind, override, names)
			}
		}
	}
	return nil
}

func (n *node) unsupported(what string) error {
	return invalid("Driver %s does not support %s (disabled or not implemented).", n.driver, what)
}

// checkDriverInfo is the validation of the power interface, which does not contact the BMC.
func (n *node) checkDriverInfo() error {
	if key := n.driver + "_address"; text(n.driverInfo[key]) == "" {
		return invalid("Missing the following parameters in node %s driver_info: ['%s']", n.uuid, key)
	}
	return nil
}

// reach logs in to whichever BMC has the node's address now.
func (d *Datacenter) reach(n *node) (*Machine, error) {
	if err := n.checkDriverInfo(); err != nil {
		return nil, err
	}
	setting := func(name string) string { return text(n.driverInfo[n.driver+"_"+name]) }
	host := setting("address")
	if parsed, err := url.Parse(host); err == nil && parsed.Host != "" {
		host = parsed.Hostname()
	}
	m := find(d.machines, func(m *Machine) bool { return m.address == host })
	answers, admits := m != nil && !m.bmcDead, setting("username") == Username && setting("password") == Password
	switch {
	case n.driver == "ipmi" && (!answers || !admits):
		return nil, failure("IPMI call failed: power status.")
	case !answers:
		return nil, failure("Redfish connection failed for node %s: Unable to connect to %s/redfish/v1/. Error: Connection refused", n.uuid, setting("address"))
	case !admits:
		return nil, failure("Redfish exception occurred. Error: HTTP GET %s%s returned code 401. Authentication required", setting("address"), SystemPath)
	case setting("system_id") != "" && setting("system_id") != SystemPath:
		return nil, failure("Redfish exception occurred. Error: Resource %s not found", setting("system_id"))
	}
	return m, nil
}
