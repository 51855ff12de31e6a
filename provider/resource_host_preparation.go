package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// preparationModel is the part of a host about RAID and firmware.
type preparationModel struct {
	RAID       *raidModel         `tfsdk:"raid"`
	RAIDID     *string            `tfsdk:"raid_id"`
	Settings   stringMap          `tfsdk:"firmware_settings"`
	Components []*componentModel  `tfsdk:"firmware_components"`
	Policy     *updatePolicyModel `tfsdk:"update_policy"`
}

type componentModel struct {
	Component *string `tfsdk:"component"`
	URL       *string `tfsdk:"url"`
}

type updatePolicyModel struct {
	Settings *string `tfsdk:"firmware_settings"`
	Updates  *string `tfsdk:"firmware_updates"`
}

const (
	onPreparing = "on_preparing"
	onReboot    = "on_reboot"
	// maxPreparationBytes leaves room for the rest of a host's record: on MariaDB, Ironic cannot store more than 64 KB.
	maxPreparationBytes = 12 << 10
)

var parseUpdatePolicy = spec.OneOf(onPreparing, onReboot)

func preparationAttributes() attributes {
	const when = "A change erases nothing. On a free host it reboots the machine into the deploy ramdisk; on another it waits, as `update_policy` says."
	policy := func(what string) string {
		return "When a change to " + what + " is made: `on_preparing`, the default, or `on_reboot`."
	}
	return attributes{
		"raid": raidAttribute(),
		"raid_id": computedString("Identifies the last RAID change that the provider made, or is null. It is unknown in a plan exactly " +
			"when that plan may erase the host's disks."),
		"firmware_settings": optionalMap("BIOS settings, by the BMC's names for them. They are checked against the BMC's registry, and " +
			"those that differ are sent and read back. Others are left alone, also when removed here. Passwords are refused. " + when),
		"firmware_components": optionalObjects("Firmware images, one for each component and 8 at most. Needs Ironic API 1.86. A new URL "+
			"is flashed once. "+when, attributes{
			"component": requiredString("`bios`, `bmc`, or, where Ironic supports it, `nic:` and an adapter's id."),
			"url": requiredString("Where the BMC fetches the image, by HTTP or HTTPS. It is kept in state and on the node, and " +
				"any difference in it, also in its query, makes a new image."),
		}),
		"update_policy": optionalObject("When firmware may change. With `on_preparing`, only while the host is free. With `on_reboot`, "+
			"also during the next reboot that the claim's `reboot_trigger` asks for, or an externally provisioned host's own. "+
			"That needs Ironic API 1.87, and on Ironic 29 fast track or `[api] restrict_lookup = false`. Nothing here reboots a running system by itself.", attributes{
			"firmware_settings": optionalString(policy("`firmware_settings`")),
			"firmware_updates":  optionalString(policy("`firmware_components`")),
		}),
	}
}

// declare adds the RAID layout and the firmware to the host's spec.
func (m preparationModel) declare(reader *configReader, host *host.Spec) {
	policy, at := value(m.Policy), path.Root("update_policy")
	host.RAID = m.RAID.layout(reader, *host)
	host.Firmware = spec.FirmwareConfig{
		Settings: m.settings(reader, host.Access), Components: m.components(reader, host.Access),
		SettingsOnReboot: parse(reader, at.AtName("firmware_settings"), policy.Settings, parseUpdatePolicy) == onReboot,
		UpdatesOnReboot:  parse(reader, at.AtName("firmware_updates"), policy.Updates, parseUpdatePolicy) == onReboot,
	}
	if stored, _ := json.Marshal(node.Preparation{RAID: host.RAID, FirmwareConfig: host.Firmware}); len(stored) > maxPreparationBytes {
		reader.diags.AddError("Invalid raid, firmware_settings or firmware_components",
			fmt.Sprintf("Together they take %d bytes on the node, and the limit is %d.", len(stored), maxPreparationBytes))
	}
}

// interfaceOf is the node's interface of a kind as far as the configuration tells, or empty.
func interfaceOf(reader *configReader, access host.Access, kind string) string {
	switch {
	case reader.unknown("ironic.driver", "ironic.interfaces"):
		return ""
	case access.Driver == "ipmi":
		return cmp.Or(access.Interfaces[kind], "no-"+kind)
	case access.Driver == "redfish" || access.Driver == "idrac":
		return cmp.Or(access.Interfaces[kind], "redfish")
	}
	return access.Interfaces[kind]
}

func (m preparationModel) settings(reader *configReader, access host.Access) spec.Settings {
	at, settings := path.Root("firmware_settings"), m.Settings.values()
	if len(settings) > 0 && interfaceOf(reader, access, "bios") == "no-bios" {
		reader.reject(at, "IPMI and the no-bios interface cannot change BIOS settings; use a Redfish address")
	}
	for name := range m.Settings {
		if err := spec.CheckSettingName(name); err != nil {
			reader.reject(at.AtMapKey(name), err.Error())
		}
	}
	for name, text := range settings {
		settings[name] = strings.TrimSpace(text)
	}
	return settings
}

func (m preparationModel) components(reader *configReader, access host.Access) []spec.Component {
	at := path.Root("firmware_components")
	switch {
	case len(m.Components) > spec.MaxComponents:
		reader.reject(at, fmt.Sprintf("there are %d components, and the limit is %d", len(m.Components), spec.MaxComponents))
		return nil
	case len(m.Components) > 0 && interfaceOf(reader, access, "firmware") == "no-firmware":
		reader.reject(at, "IPMI and the no-firmware interface cannot flash firmware; use a Redfish address")
	}
	var components []spec.Component
	for i, entry := range m.Components {
		at := at.AtListIndex(i)
		name := parse(reader, at.AtName("component"), value(entry).Component, spec.ParseComponentName)
		url := parse(reader, at.AtName("url"), value(entry).URL, spec.ParseFirmwareURL)
		switch {
		case slices.ContainsFunc(components, func(other spec.Component) bool { return other.Name == name }):
			reader.reject(at.AtName("component"), fmt.Sprintf("%q is listed twice; list only the image that it should end up with", name))
		case name != "" && url != "":
			components = append(components, spec.NewComponent(name, url))
		}
	}
	return components
}

// observeRAID takes raid_id from the node's record, if it has one.
func (m *preparationModel) observeRAID(node *node.Node) {
	if node != nil && node.Host != nil {
		m.RAIDID = orNull(node.Host.Preparation.RAIDID)
	}
}

// refreshSettings shows the BIOS's own values where they differ, unless an apply could do nothing about it.
func (m *preparationModel) refreshSettings(seen step.Observed) {
	if seen.BIOS == nil || seen.Node.SettingsWait() {
		return
	}
	found := seen.BIOS.Values()
	for name, text := range m.Settings.values() {
		if !seen.BIOS.Has(name, strings.TrimSpace(text)) {
			m.Settings[name] = orNull(found[name])
		}
	}
}

// describePreparation fills an empty model from a record, so that a generated configuration changes nothing.
func (m *preparationModel) describePreparation(record node.Preparation) {
	m.RAID, m.Settings = newRAIDModel(record.RAID), stringMap(nil).refreshed(record.Settings)
	for _, component := range record.Components {
		m.Components = append(m.Components, &componentModel{Component: &component.Name, URL: &component.URL})
	}
	if record.SettingsOnReboot || record.UpdatesOnReboot {
		policies := map[bool]*string{true: new(onReboot)}
		m.Policy = &updatePolicyModel{Settings: policies[record.SettingsOnReboot], Updates: policies[record.UpdatesOnReboot]}
	}
}

// firmwareView is what only the data source for one host shows, as it costs requests of its own.
type firmwareView struct {
	Settings spec.Settings `tfsdk:"firmware_settings"`
	Versions spec.Settings `tfsdk:"firmware_versions"`
}

func firmwareViewAttributes() attributes {
	const age = " as Ironic saw them when it last registered, cleaned or serviced the host."
	return attributes{
		"firmware_settings": computedMap("The BIOS settings, without passwords," + age),
		"firmware_versions": computedMap("The firmware versions by component, such as `bios` and `bmc`," + age + " Empty before Ironic API 1.86."),
	}
}

func (b *backend) firmwareView(ctx context.Context, node *node.Node) (view firmwareView, err error) {
	view.Settings = spec.Settings{}
	if node.Interfaces["bios"] != "no-bios" {
		bios, err := b.client.BIOS(ctx, node)
		if err != nil {
			return view, err
		}
		view.Settings = bios.Values()
	}
	view.Versions, err = b.client.FirmwareVersions(ctx, node)
	return view, err
}
