package provider

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// refresh copies the node's settings into the model where they differ, so that the plan shows what drifted.
func (m *hostModel) refresh(n *node.Node, ports []node.Port, s settings) {
	want := m.host(stateReader(), s)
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
		m.Labels = m.Labels.refreshed(record.Labels)
		m.External, m.Detached, m.Paused = &record.External, &record.Detached, new(record.Paused || record.Unfinished && want.Paused)
		if want.Cordoned != record.Cordoned {
			m.Cordoned = &record.Cordoned
		}
		refresh(&m.InspectionMode, want.Inspection, cmp.Or(record.Inspection.Mode, want.Inspection))
		if !reflect.DeepEqual(want.RootDeviceHints, record.RootDeviceHints) {
			m.RootDeviceHints = newHintsModel(record.RootDeviceHints)
		}
	}
}

func (m *hostModel) setID(id spec.ID) {
	m.ID, m.Namespace, m.Name = new(id.String()), &id.Namespace, &id.Name
}

func (m *hostModel) refreshBMC(node *node.Node) {
	bmc, override := m.bmc(stateReader()), value(m.Ironic)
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
	if value(m.BMC.Insecure) && ours(bmc.VerifyKey()) && !skipsVerification(node, bmc) {
		m.BMC.Insecure = nil
	}
}

func skipsVerification(node *node.Node, bmc ironic.BMC) bool {
	return strings.EqualFold(node.DriverInfo[bmc.VerifyKey()], "false")
}

func (m *hostModel) refreshOverrides(node *node.Node) {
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
	for kind, name := range override.Interfaces.values() {
		if found, known := node.Interfaces[kind]; known && name != "" && folded(name) != found {
			override.Interfaces[kind] = &found
		}
	}
	for entries, found := range map[*stringMap]spec.Settings{&override.DriverInfo: node.DriverInfo, &override.Properties: node.Properties} {
		for key, text := range entries.values() {
			if found[key] != text && !strings.Contains(found[key], spec.Mask) && key != spec.CapabilitiesProperty {
				(*entries)[key] = orNull(found[key])
			}
		}
	}
}

// describe fills an empty model from a node, so that a generated configuration changes nothing.
func (m *hostModel) describe(n *node.Node, ports []node.Port, s settings) {
	record := n.HostRecord()
	m.UUID = &n.UUID
	m.setID(app.ImportedID(n, s.namespace))
	m.BootMode, m.CleaningMode, m.RebootMode = new(string(spec.UEFI)), new(string(spec.CleanAuto)), new(string(spec.Soft))
	m.InspectionMode, m.Detached, m.Paused = new(string(spec.InspectAgent)), new(false), new(false)
	m.External = new(n.State.Running() && n.Consumer() == "")
	m.Online, m.RebootTrigger = record.Power.Online, orNull(record.Power.Trigger)
	m.InspectTrigger, m.UnparkTrigger = orNull(record.Inspection.Trigger), orNull(record.UnparkTrigger)
	m.EraseTrigger = orNull(cmp.Or(record.Erase.Due, record.Erase.Trigger))
	m.TakeOverFrom, m.BootMAC = orNull(record.TakenFrom), orNull(record.BootMAC)
	if i := slices.IndexFunc(ports, func(port node.Port) bool { return port.PXE }); i >= 0 && n.Host == nil {
		m.BootMAC = &ports[i].MAC
	}
	m.Lessee, m.wiringModel = orNull(record.Lessee), describeWiring(record.Wiring.Declared)
	m.describeAccess(n, s)
	m.describePreparation(record.Preparation)
	m.refresh(n, ports, s)
}

func (m *hostModel) describeAccess(node *node.Node, s settings) {
	record := node.HostRecord()
	passwordVersion, secretsVersion, _ := strings.Cut(record.CredentialsVersion, versionSeparator)
	override := overrideModel{Driver: &node.Driver, SecretsVersion: orNull(secretsVersion)}
	address := ironic.Address(node)
	bmc, err := ironic.ParseBMC(address)
	implied := s.ramdisk(bmc.BootsISO || err != nil)
	if err == nil {
		m.BMC = &bmcModel{
			Address: &address, Username: orNull(node.DriverInfo[bmc.UsernameKey()]),
			PasswordVersion: orNull(passwordVersion), Insecure: orNull(skipsVerification(node, bmc)),
		}
		override.Driver = nil
		maps.Copy(implied, bmc.DriverInfo)
		implied[bmc.UsernameKey()], implied[bmc.VerifyKey()] = value(m.BMC.Username), "false"
	}

	owned := func(keys []string, found, implied spec.Settings) stringMap {
		entries := map[string]string{}
		for _, key := range keys {
			if text, isImplied := implied[key]; (!isImplied || text != found[key]) && !strings.Contains(found[key], spec.Mask) {
				entries[key] = found[key]
			}
		}
		return stringMap(nil).refreshed(entries)
	}
	override.Interfaces = owned(slices.AppendSeq(slices.Clone(record.Owned.Interfaces), maps.Keys(bmc.Interfaces)), node.Interfaces, bmc.Interfaces)
	override.DriverInfo = owned(record.Owned.DriverInfo, node.DriverInfo, implied)
	override.Properties = owned(spec.Without(record.Owned.Properties, spec.SkipDisksProperty), node.Properties, nil)
	if record.Owned.ResourceClass {
		override.ResourceClass = &node.ResourceClass
	}
	if record.Owned.ConductorGroup {
		override.ConductorGroup = &node.ConductorGroup
	}
	if !reflect.ValueOf(override).IsZero() {
		m.Ironic = &override
	}
}
