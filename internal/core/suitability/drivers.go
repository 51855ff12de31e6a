package suitability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const askOperator = "Run the check with credentials for the system."

func (f Facts) conductors() (findings []Finding) {
	if f.Conductors == nil {
		return []Finding{found(Unseen, "Whether the conductors are alive: these credentials may not list them.", askOperator)}
	}
	var alive, dead []string
	for _, c := range *f.Conductors {
		if f.isAlive(c) {
			alive = append(alive, c.Name)
		} else {
			dead = append(dead, c.Name)
		}
	}
	if len(alive) == 0 {
		return []Finding{found(Problem, "No conductor is alive, so nothing can be done to a machine.", "Start ironic-conductor, and read its log.")}
	}
	findings = append(findings, found(OK, "Alive: "+some(alive)+".", ""))
	if len(dead) > 0 {
		findings = append(findings, found(Warning, "Not alive: "+some(dead)+".", "Start ironic-conductor there, unless it has been retired."))
	}
	unserved := f.nodesWhere(func(n *node.Node) bool {
		return !slices.ContainsFunc(*f.Conductors, func(c Conductor) bool {
			return f.isAlive(c) && strings.EqualFold(c.Group, n.ConductorGroup) && slices.Contains(c.Drivers, n.Driver)
		})
	})
	if unserved != "" {
		findings = append(findings, found(Problem, "No live conductor has the driver and the conductor group of "+unserved+".",
			"Start one with that [conductor] conductor_group, and with the driver in [DEFAULT] enabled_hardware_types."))
	}
	return findings
}

// isAlive also counts a conductor to which Ironic gives work. On SQLite a conductor sends no heartbeats, so its own entry
// says that it is dead from a minute after its start.
func (f Facts) isAlive(c Conductor) bool {
	return c.Alive || f.Drivers != nil && slices.ContainsFunc(*f.Drivers, func(d Driver) bool { return slices.Contains(d.Hosts, c.Name) })
}

// needs are the interfaces that the provider uses. Any one of a row's choices will do.
var needs = []struct {
	// driver is the only one that the row is for, if it is set.
	driver, kind string
	choices      []string
	level        Level
	purpose      string
}{
	{"", "deploy", []string{node.DirectDeploy}, Problem, "installs and erases need"},
	{"", "raid", []string{spec.AgentRAID}, Problem, "a full erase needs, to take software RAID apart"},
	{"", "inspect", node.AgentInspectors, Warning, "a host needs unless its inspection_mode is \"fast\" or \"disabled\""},
	{"redfish", "boot", []string{"redfish-virtual-media"}, Warning, "redfish-virtualmedia:// addresses need"},
	{"", "boot", []string{"ipxe"}, Note, "addresses that boot from the network need"},
	{"redfish", "inspect", []string{"redfish"}, Note, "inspection_mode = \"fast\" needs"},
	{"redfish", "bios", []string{"redfish"}, Note, "firmware_settings needs"},
	{"redfish", "firmware", []string{"redfish"}, Note, "firmware_components needs"},
	{"redfish", "raid", []string{"redfish"}, Note, "hardware RAID needs"},
	{"", "deploy", []string{"ramdisk"}, Note, "a live ISO needs"},
	{"", "deploy", []string{node.CustomAgentDeploy}, Note, "custom_deploy needs"},
	{"", "rescue", []string{"agent"}, Note, "a rescue by password needs"},
}

// bmcDrivers are the hardware types that a BMC address can select.
var bmcDrivers = []string{"redfish", "ipmi", "idrac"}

func (f Facts) interfaces() (findings []Finding) {
	if f.Drivers == nil {
		return []Finding{found(Unseen, "Which drivers and interfaces are enabled: these credentials may not list them.", askOperator)}
	}
	drivers := slices.DeleteFunc(slices.Clone(*f.Drivers), func(d Driver) bool { return !slices.Contains(bmcDrivers, d.Name) })
	if len(drivers) == 0 {
		return []Finding{found(Problem, "No live conductor has a driver that a BMC address can select.",
			"Add redfish or ipmi to [DEFAULT] enabled_hardware_types.")}
	}
	for _, need := range needs {
		lacking := namesOf(drivers, func(d Driver) bool {
			enabled, hasKind := d.Enabled[need.kind] // an older API has fewer kinds
			isEnabled := func(choice string) bool { return slices.Contains(enabled, choice) }
			return hasKind && (need.driver == "" || need.driver == d.Name) && !slices.ContainsFunc(need.choices, isEnabled)
		})
		if lacking == "" {
			continue
		}
		fix := fmt.Sprintf("Add %s to [DEFAULT] enabled_%s_interfaces.", need.choices[0], need.kind)
		if need.kind == "inspect" && need.driver == "" && f.API <= apiOf21 {
			fix = "Run ironic-inspector, and add inspector to [DEFAULT] enabled_inspect_interfaces."
		}
		findings = append(findings, found(need.level,
			fmt.Sprintf("The %s interface %s, which %s, is not enabled for %s.", need.kind, need.choices[0], need.purpose, lacking), fix))
	}
	if !slices.ContainsFunc(findings, func(finding Finding) bool { return finding.Level == Problem }) {
		all := namesOf(drivers, func(Driver) bool { return true })
		findings = slices.Insert(findings, 0, found(OK, "These drivers can install and erase: "+all+".", ""))
	}
	if networked := namesOf(drivers, func(d Driver) bool { return d.Default["network"] != "noop" }); networked != "" && f.Access.Login != KeystoneLogin {
		findings = append(findings, found(Warning, "New nodes of "+networked+" get a network interface that needs Neutron.",
			"If this site has no Neutron, set [DEFAULT] default_network_interface = noop."))
	}
	return findings
}

func namesOf(drivers []Driver, matches func(Driver) bool) string {
	var names []string
	for _, d := range drivers {
		if matches(d) {
			names = append(names, d.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
