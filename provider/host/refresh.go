package host

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// refresh copies each of the node's settings that differs into the model, so that the plan shows the drift.
func (m *Model) refresh(n *node.Node, ports []node.Port, s bridge.Settings) {
	want := m.Spec(bridge.StateReader(), s)
	if id, named := n.ID(); named {
		m.setID(id)
	}
	refresh(&m.Description, want.Description, n.Description)
	refresh(&m.NetworkData, want.NetworkData.String(), n.NetworkData)
	if _, overridden := want.Properties[spec.CapabilitiesProperty]; !overridden {
		refresh(&m.BootMode, want.BootMode, n.BootMode())
	}
	if _, overridden := want.Properties[spec.ArchitectureProperty]; m.Architecture != nil && !overridden {
		refresh(&m.Architecture, want.Architecture, n.Properties[spec.ArchitectureProperty])
	}
	refresh(&m.CleaningMode, want.Cleaning, n.CleaningMode())
	m.DisablePowerOff = &n.DisablePowerOff
	if _, overridden := want.Properties[spec.SkipDisksProperty]; !overridden {
		m.refreshSkipDisks(want.SkipDisks, n)
	}
	if !slices.ContainsFunc(ports, func(port node.Port) bool { return port.MAC == want.BootMAC }) {
		m.BootMAC = nil
	}
	if want.Lessee != "" {
		refresh(&m.Lessee, want.Lessee, n.Lessee)
	}
	m.refreshBMC(n)
	m.refreshOverrides(n)

	if record := n.Host; record != nil {
		m.Labels = m.Labels.Refreshed(record.Labels)
		m.External, m.Detached, m.Paused = &record.External, &record.Detached, new(record.Paused || record.Unfinished && want.Paused)
		if want.Standby != record.Standby {
			m.Standby = &record.Standby
		}
		if want.Cordoned != record.Cordoned {
			m.Cordoned = &record.Cordoned
		}
		if !maps.Equal(want.Addresses, record.Addresses) {
			m.Addresses = describeAddresses(record.Addresses)
		}
		refresh(&m.InspectionMode, want.Inspection, cmp.Or(record.Inspection.Mode, want.Inspection))
		if !reflect.DeepEqual(want.RootDeviceHints, record.RootDeviceHints) {
			m.RootDeviceHints = bridge.NewHintsModel(record.RootDeviceHints)
		}
	}
}

func (m *Model) refreshBMC(node *node.Node) {
	bmc, override := m.bmc(bridge.StateReader()), bridge.Value(m.Ironic)
	if bmc.Protocol == "" {
		return
	}
	ours := func(key string) bool { return override.DriverInfo[key] == nil && node.DriverInfo[key] != spec.Mask }
	moved := override.Driver == nil && node.Driver != bmc.Driver
	for key, text := range bmc.DriverInfo {
		moved = moved || ours(key) && node.DriverInfo[key] != text
	}
	if address := ironic.Address(node); moved && address != "" {
		m.BMC.Address = &address
	}
	if m.BMC.Username != nil && ours(bmc.UsernameKey()) {
		refresh(&m.BMC.Username, strings.TrimSpace(*m.BMC.Username), node.DriverInfo[bmc.UsernameKey()])
	}
	if bridge.Value(m.BMC.Insecure) && ours(bmc.VerifyKey()) && !skipsVerification(node, bmc) {
		m.BMC.Insecure = nil
	}
}

func skipsVerification(node *node.Node, bmc ironic.BMC) bool {
	return strings.EqualFold(node.DriverInfo[bmc.VerifyKey()], "false")
}

func (m *Model) refreshOverrides(node *node.Node) {
	override := m.Ironic
	if override == nil {
		return
	}
	if override.Driver != nil {
		refresh(&override.Driver, folded(*override.Driver), node.Driver)
	}
	if override.ResourceClass != nil {
		refresh(&override.ResourceClass, *override.ResourceClass, node.ResourceClass)
	}
	if override.ConductorGroup != nil {
		refresh(&override.ConductorGroup, folded(*override.ConductorGroup), node.ConductorGroup)
	}
	for kind, name := range override.Interfaces.Values() {
		if found, known := node.Interfaces[kind]; known && name != "" && folded(name) != found {
			override.Interfaces[kind] = &found
		}
	}
	for entries, found := range map[*bridge.StringMap]spec.Settings{&override.DriverInfo: node.DriverInfo, &override.Properties: node.Properties} {
		for key, text := range entries.Values() {
			if found[key] != text && !strings.Contains(found[key], spec.Mask) && key != spec.CapabilitiesProperty {
				(*entries)[key] = bridge.OrNull(found[key])
			}
		}
	}
}

// refresh sets an attribute to what Ironic has, if that differs from meaning, the attribute's parsed value. Otherwise
// the user's spelling stays.
func refresh[T ~string](attribute **string, meaning, found T) {
	if meaning != found {
		*attribute = bridge.OrNull(string(found))
	}
}
