package ironic

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// API versions that RAID and firmware need beyond the least.
const (
	// ComponentsVersion is the first that can flash a component and report its version.
	ComponentsVersion = firmwareVersion
	// ServiceVersion is the first that can run steps on a deployed node.
	ServiceVersion Version = 87
)

const softwareController = "software"

// driverStepJSON is a clean step or a service step.
type driverStepJSON struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
	Args      struct {
		Settings []stepSettingJSON `json:"settings,omitempty"`
	} `json:"args"`
}

// stepSettingJSON is a BIOS setting or a firmware component.
type stepSettingJSON struct {
	Name      string          `json:"name,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
	Component string          `json:"component,omitempty"`
	URL       string          `json:"url,omitempty"`
}

// ramdiskSteps are steps of the agent's that write to no disk. Without one, Ironic 35 and later change BIOS settings
// and firmware with no ramdisk: they flash a machine that is off, boot whatever its disk holds, and cut that system's
// power between steps. erase_pstore drops old kernel crash logs, and inject_files is given no files.
var ramdiskSteps = map[node.Verb]string{node.Clean: "erase_pstore", node.Service: "inject_files"}

func driverStepsJSON(node *node.Node, w step.SetState, version Version) []driverStepJSON {
	wanted := w.Steps
	var steps []driverStepJSON
	add := func(kind, name string, settings ...stepSettingJSON) {
		step := driverStepJSON{Interface: kind, Step: name}
		step.Args.Settings = settings
		steps = append(steps, step)
	}
	if wanted.DissolveRAID {
		add("raid", dissolveStep)
	}
	if wanted.Erase != "" {
		add("deploy", eraseSteps[wanted.Erase])
	}
	if wanted.RebuildRAID {
		add("raid", buildStep)
	}
	if part := wanted.BurnIn.Part; part != "" {
		add("deploy", burnInPrefix+string(part))
	} else if wanted.StandBy || !wanted.LosesData() && version > ramdiskAlwaysVersion && node.HasAgent() {
		add("deploy", ramdiskSteps[w.Verb])
	}
	if layout := wanted.RAID; layout != nil {
		add("raid", dissolveStep)
		if layout.Kind == spec.SoftwareRAID {
			add("deploy", "erase_devices_metadata") // the agent builds only on disks with no partitions
		}
		if len(layout.Volumes) > 0 {
			add("raid", buildStep)
		}
	}
	// A step for each: between the components of one step, Ironic would boot the installed system and cut its power.
	for _, component := range wanted.Flash {
		add("firmware", "update", stepSettingJSON{Component: component.Name, URL: component.URL})
	}
	if len(wanted.Settings) > 0 {
		settings := make([]stepSettingJSON, len(wanted.Settings))
		for i, change := range wanted.Settings {
			settings[i] = stepSettingJSON{Name: change.Name, Value: settingValue(change)}
		}
		add("bios", "apply_configuration", settings...)
	}
	if len(steps) == 0 {
		add("power", "power_on") // only a servicing that succeeds leads out of "service failed", and it needs a step
	}
	return steps
}

func settingValue(change spec.BIOSChange) json.RawMessage {
	if change.Type == spec.IntegerSetting || change.Type == spec.BooleanSetting {
		return json.RawMessage(change.Value)
	}
	text, _ := json.Marshal(change.Value) // text always encodes
	return text
}

// raidJSON is a node's target_raid_config. With no disks it clears that.
type raidJSON struct {
	Disks []logicalDiskJSON `json:"logical_disks,omitempty"`
}

type logicalDiskJSON struct {
	Level string `json:"raid_level"`
	// Size is a number or "MAX", and Disks a list of names or of hints.
	Size       any    `json:"size_gb"`
	Disks      any    `json:"physical_disks,omitempty"`
	DiskCount  int64  `json:"number_of_physical_disks,omitempty"`
	DiskType   string `json:"disk_type,omitempty"`
	Name       string `json:"volume_name,omitempty"`
	Controller string `json:"controller,omitempty"`
	Root       bool   `json:"is_root_volume,omitempty"`
}

func raidTarget(layout spec.RAID) raidJSON {
	var target raidJSON
	for _, v := range layout.Volumes {
		disk := logicalDiskJSON{Level: v.Level, Size: "MAX", DiskCount: v.DiskCount, Name: v.Name, Controller: v.Controller, Root: v.Root}
		if v.SizeGibibytes > 0 {
			disk.Size = v.SizeGibibytes
		}
		if v.Rotational != nil {
			disk.DiskType = map[bool]string{true: "hdd", false: "ssd"}[*v.Rotational]
		}
		if len(v.Disks) > 0 {
			disk.Disks = v.Disks
		}
		if layout.Kind == spec.SoftwareRAID {
			disk.Controller = softwareController
		}
		var hints []spec.Settings
		for _, hint := range v.DiskHints {
			hints = append(hints, hint.RootDevice())
			disk.Disks = hints
		}
		target.Disks = append(target.Disks, disk)
	}
	return target
}

// decodeRAID tells how many volumes Ironic last found, if it has looked, and whether it expects software RAID.
func decodeRAID(found, target object) (volumes *int, software bool) {
	controllers := func(config object) (names []string, listed bool) {
		var disks []object
		listed = json.Unmarshal(config["logical_disks"], &disks) == nil
		for _, disk := range disks {
			names = append(names, disk.text("controller"))
		}
		return names, listed
	}
	if names, listed := controllers(found); listed {
		volumes = new(len(names))
	}
	names, _ := controllers(target)
	return volumes, slices.Contains(names, softwareController)
}

// BIOS reads Ironic's copy of the node's settings, with the registry. It does not contact the BMC.
func (c *Client) BIOS(ctx context.Context, node *node.Node) (*spec.BIOSConfig, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := get[struct {
		Settings []struct {
			Name       string           `json:"name"`
			Value      string           `json:"value"`
			Type       spec.SettingType `json:"attribute_type"`
			ReadOnly   bool             `json:"read_only"`
			Allowed    []string         `json:"allowable_values"`
			LowerBound *int64           `json:"lower_bound"`
			UpperBound *int64           `json:"upper_bound"`
			MinLength  *int64           `json:"min_length"`
			MaxLength  *int64           `json:"max_length"`
		} `json:"bios"`
	}](ctx, c, url.Values{"detail": {"true"}}, "nodes", node.UUID, "bios")
	bios := &spec.BIOSConfig{Settings: map[string]spec.BIOSSetting{}, PassesReadOnly: version < checksSettingsVersion}
	for _, s := range reply.Settings {
		if s.Type == spec.PasswordSetting {
			s.Value = ""
		}
		bios.HasRegistry = bios.HasRegistry || s.Type != ""
		bios.Settings[s.Name] = spec.BIOSSetting{
			Value: s.Value, Type: s.Type, ReadOnly: s.ReadOnly, Allowed: s.Allowed,
			LowerBound: s.LowerBound, UpperBound: s.UpperBound, MinLength: s.MinLength, MaxLength: s.MaxLength,
		}
	}
	// Ironic asks a Redfish BMC for the settings when it registers the node. Other interfaces may not have asked.
	bios.Absent = len(bios.Settings) == 0 && strings.Contains(node.Interfaces["bios"], "redfish")
	return bios, err
}

// firmwareJSON is a component as Ironic last saw it. Ironic updates it only when it finds another version.
type firmwareJSON struct {
	Component string       `json:"component"`
	Version   string       `json:"current_version"`
	UpdatedAt node.Instant `json:"updated_at"`
}

func (c *Client) firmware(ctx context.Context, n *node.Node) ([]firmwareJSON, error) {
	if kind := n.Interfaces["firmware"]; kind == "" || kind == "no-firmware" {
		return nil, nil
	}
	reply, err := get[struct {
		Components []firmwareJSON `json:"firmware"`
	}](ctx, c, nil, "nodes", n.UUID, "firmware")
	return tidyFirmware(reply.Components), err
}

// tidyFirmware removes the spaces with which Dell pads a card's name, and leaves out a component whose version is only a
// word for none, as NVIDIA's "nil".
func tidyFirmware(listed []firmwareJSON) (components []firmwareJSON) {
	for _, c := range listed {
		c.Component, c.Version = strings.TrimSpace(c.Component), strings.TrimSpace(c.Version)
		if !slices.Contains([]string{"nil", "n/a", "null", "unknown"}, strings.ToLower(c.Version)) {
			components = append(components, c)
		}
	}
	return components
}

// FirmwareVersions is the version of each component, as Ironic last saw it. It is empty where Ironic cannot tell.
func (c *Client) FirmwareVersions(ctx context.Context, n *node.Node) (spec.FirmwareVersions, error) {
	components, err := c.firmware(ctx, n)
	versions := spec.FirmwareVersions{}
	for _, component := range components {
		versions[component.Component] = component.Version
	}
	return versions, err
}

// FirmwareUnchangedSince is the component's version if Ironic has seen no other since then, or else empty.
func (c *Client) FirmwareUnchangedSince(ctx context.Context, n *node.Node, name string, since node.Instant) (string, error) {
	components, err := c.firmware(ctx, n)
	for _, component := range components {
		if component.Component == name && component.UpdatedAt.Seconds() < since.Seconds() {
			return component.Version, nil
		}
	}
	return "", err
}
