package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// preparationModel is the part of a host about RAID and firmware.
type preparationModel struct {
	RAID       *raidModel         `tfsdk:"raid"`
	RAIDID     *string            `tfsdk:"raid_id"`
	Settings   bridge.StringMap   `tfsdk:"firmware_settings"`
	Components []*componentModel  `tfsdk:"firmware_components"`
	Policy     *updatePolicyModel `tfsdk:"update_policy"`
}

type componentModel struct {
	Component *string `tfsdk:"component"`
	URL       *string `tfsdk:"url"`
	Version   *string `tfsdk:"version"`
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
	// maxVersionLength is as much as Ironic stores.
	maxVersionLength = 255
)

var parseUpdatePolicy = spec.OneOf(onPreparing, onReboot)

func preparationAttributes() bridge.Attributes {
	const when = "A change erases nothing. A free host reboots into the deploy ramdisk for it. On a host that is in use it waits, as " +
		"`update_policy` says."
	policy := func(what string) string {
		return "When a change to " + what + " is made: `on_preparing`, the default, or `on_reboot`."
	}
	return bridge.Attributes{
		"raid": raidAttribute(),
		"raid_id": bridge.ComputedString("Identifies the last RAID change that the provider made, or is null. A plan that may erase " +
			"the disks for `raid` or `burn_in.disk` shows it as known after apply, and no other plan does."),
		"firmware_settings": bridge.OptionalMap("BIOS settings, by the BMC's names for them. They are checked against the BMC's registry, and " +
			"those that differ are sent and read back. Others are left alone, also when removed here. Passwords are refused. " + when),
		"firmware_components": bridge.OptionalObjects("Firmware images, one for each component and 8 at most. Needs Ironic API 1.86. A new "+
			"`version`, or without one a new URL, is flashed once. "+when, bridge.Attributes{
			"component": bridge.RequiredString("`bios`, `bmc`, or, where Ironic supports it, `nic:` and an adapter's id."),
			"url": bridge.RequiredString("Where the BMC fetches the image, by HTTP or HTTPS. It is kept in state and on the node, and " +
				"without `version` any difference in it, also in its query, makes a new image."),
			"version": bridge.OptionalString("The image's version, exactly as `firmware_versions` of the data sources shows it. A machine that has " +
				"it is not flashed, whatever the URL, and one that has another is, even a newer one. A flash after which the BMC does not " +
				"report it fails."),
		}),
		"update_policy": bridge.OptionalObject("When firmware may change. With `on_preparing`, only while the host is free. With `on_reboot`, "+
			"also during the next reboot that the claim's `reboot_trigger` asks for, or an externally provisioned host's own. "+
			"That needs Ironic API 1.87, and on Ironic 29 fast track or `[api] restrict_lookup = false`. Nothing here reboots a running system by itself.", bridge.Attributes{
			"firmware_settings": bridge.OptionalString(policy("`firmware_settings`")),
			"firmware_updates":  bridge.OptionalString(policy("`firmware_components`")),
		}),
	}
}

// declare adds the RAID layout and the firmware to the host's spec.
func (m preparationModel) declare(reader *bridge.Reader, host *host.Spec) {
	policy, at := bridge.Value(m.Policy), path.Root("update_policy")
	host.RAID = m.RAID.layout(reader, *host)
	host.Firmware = spec.FirmwareConfig{
		Settings: m.settings(reader, host.Access), Components: m.components(reader, host.Access),
		SettingsOnReboot: bridge.Parse(reader, at.AtName("firmware_settings"), policy.Settings, parseUpdatePolicy) == onReboot,
		UpdatesOnReboot:  bridge.Parse(reader, at.AtName("firmware_updates"), policy.Updates, parseUpdatePolicy) == onReboot,
	}
	if stored, _ := json.Marshal(node.Preparation{RAID: host.RAID, FirmwareConfig: host.Firmware}); len(stored) > maxPreparationBytes {
		reader.Diags.AddError("Invalid raid, firmware_settings or firmware_components",
			fmt.Sprintf("Together they take %d bytes on the node, and the limit is %d.", len(stored), maxPreparationBytes))
	}
}

// interfaceOf is the implementation that the node will have for a kind of interface, such as raid. It is empty if the
// configuration does not tell.
func interfaceOf(reader *bridge.Reader, access host.Access, kind string) string {
	switch {
	case reader.Unknown("ironic.driver", "ironic.interfaces"):
		return ""
	case access.Driver == "ipmi":
		return cmp.Or(access.Interfaces[kind], "no-"+kind)
	case access.Driver == "redfish" || access.Driver == "idrac":
		return cmp.Or(access.Interfaces[kind], "redfish")
	}
	return access.Interfaces[kind]
}

func (m preparationModel) settings(reader *bridge.Reader, access host.Access) spec.Settings {
	at, settings := path.Root("firmware_settings"), m.Settings.Values()
	if len(settings) > 0 && interfaceOf(reader, access, "bios") == "no-bios" {
		reader.Reject(at, "IPMI and the no-bios interface cannot change BIOS settings; use a Redfish address")
	}
	for name := range m.Settings {
		if err := spec.CheckSettingName(name); err != nil {
			reader.Reject(at.AtMapKey(name), err.Error())
		}
	}
	for name, text := range settings {
		settings[name] = strings.TrimSpace(text)
	}
	return settings
}

func (m preparationModel) components(reader *bridge.Reader, access host.Access) []spec.Component {
	at := path.Root("firmware_components")
	switch {
	case len(m.Components) > spec.MaxComponents:
		reader.Reject(at, fmt.Sprintf("there are %d components, and the limit is %d", len(m.Components), spec.MaxComponents))
		return nil
	case len(m.Components) > 0 && interfaceOf(reader, access, "firmware") == "no-firmware":
		reader.Reject(at, "IPMI and the no-firmware interface cannot flash firmware; use a Redfish address")
	}
	var components []spec.Component
	for i, entry := range m.Components {
		at := at.AtListIndex(i)
		name := bridge.Parse(reader, at.AtName("component"), bridge.Value(entry).Component, spec.ParseComponentName)
		url := bridge.Parse(reader, at.AtName("url"), bridge.Value(entry).URL, spec.ParseFirmwareURL)
		version := bridge.Parse(reader, at.AtName("version"), bridge.Value(entry).Version, bridge.Filled(bridge.AtMost(maxVersionLength)))
		switch {
		case slices.ContainsFunc(components, func(other spec.Component) bool { return other.Name == name }):
			reader.Reject(at.AtName("component"), fmt.Sprintf("%q is listed twice; list only the image that it should end up with", name))
		case name != "" && url != "":
			components = append(components, spec.NewComponent(name, url).WithVersion(version))
		}
	}
	return components
}

// ObserveRAID takes raid_id from the node's record, if it has one.
func (m *preparationModel) ObserveRAID(node *node.Node) {
	if node != nil && node.Host != nil {
		m.RAIDID = bridge.OrNull(node.Host.Preparation.RAIDID)
	}
}

// refreshSettings sets each declared BIOS setting to the BIOS's own value if that differs, so that the plan shows the
// drift. It shows none while a change has to wait, because no apply could repair that drift.
func (m *preparationModel) refreshSettings(seen step.Observed) {
	if seen.BIOS == nil || seen.Node.SettingsWait() {
		return
	}
	found := seen.BIOS.Values()
	for name, text := range m.Settings.Values() {
		if !seen.BIOS.Has(name, strings.TrimSpace(text)) {
			m.Settings[name] = bridge.OrNull(found[name])
		}
	}
}

// describePreparation fills an empty model from a record, so that a generated configuration changes nothing.
func (m *preparationModel) describePreparation(record node.Preparation) {
	m.RAID, m.Settings = newRAIDModel(record.RAID), bridge.StringMap(nil).Refreshed(record.Settings)
	for _, component := range record.Components {
		m.Components = append(m.Components, &componentModel{Component: &component.Name, URL: &component.URL, Version: bridge.OrNull(component.Version)})
	}
	if record.SettingsOnReboot || record.UpdatesOnReboot {
		policies := map[bool]*string{true: new(onReboot)}
		m.Policy = &updatePolicyModel{Settings: policies[record.SettingsOnReboot], Updates: policies[record.UpdatesOnReboot]}
	}
}
