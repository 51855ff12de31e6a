package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

const (
	maxHardwareVolumes = 32
	maxSoftwareVolumes = 2
	maxVolumeName      = 64
)

type raidModel struct {
	Hardware []*hardwareVolumeModel `tfsdk:"hardware_volumes"`
	Software []*softwareVolumeModel `tfsdk:"software_volumes"`
}

type hardwareVolumeModel struct {
	Level      *string           `tfsdk:"level"`
	Size       *int64            `tfsdk:"size_gibibytes"`
	Name       *string           `tfsdk:"name"`
	Rotational *bool             `tfsdk:"rotational"`
	Controller *string           `tfsdk:"controller"`
	Disks      bridge.StringList `tfsdk:"physical_disks"`
	DiskCount  *int64            `tfsdk:"number_of_physical_disks"`
}

type softwareVolumeModel struct {
	Level *string              `tfsdk:"level"`
	Size  *int64               `tfsdk:"size_gibibytes"`
	Disks []*bridge.HintsModel `tfsdk:"physical_disks"`
	Root  *bool                `tfsdk:"root_volume"`
}

func raidAttribute() schema.SingleNestedAttribute {
	const size = "Size, in GiB. Unset or `0` takes all the space there is"
	return bridge.OptionalObject("The host's RAID volumes, as one of the two lists. **A change erases all disks**, and so does setting it on "+
		"a new host. It runs only on a free host, and only if the plan warned of it; otherwise it waits. Unset leaves the disks as "+
		"they are, and an empty list deletes the volumes. It is compared with what the provider last built, not with the hardware.", bridge.Attributes{
		"hardware_volumes": bridge.OptionalObjects("Volumes of the machine's RAID controllers, 32 at most. They replace all volumes of all controllers.", bridge.Attributes{
			"level":                    bridge.RequiredString("`0`, `1`, `2`, `5`, `6`, `1+0`, `5+0` or `6+0`. Redfish has no level `2`."),
			"size_gibibytes":           bridge.OptionalNumber(size + ", for which Redfish needs `physical_disks`."),
			"name":                     bridge.OptionalString("A name that no other volume has, of 64 characters at most. Defaults to the controller's choice."),
			"rotational":               bridge.OptionalBool("`true` to choose spinning disks, `false` for solid state. Defaults to either."),
			"controller":               bridge.OptionalString("The controller, by the BMC's id for it. Defaults to any."),
			"physical_disks":           bridge.OptionalStrings("The disks, by the BMC's ids for them. Needs `controller`. Defaults to Ironic's choice."),
			"number_of_physical_disks": bridge.OptionalNumber("How many disks to use. Defaults to the fewest that give the level and the size."),
		}),
		"software_volumes": bridge.OptionalObjects("Linux software RAID, built by the deploy ramdisk: one or two volumes, the first of level `1`.", bridge.Attributes{
			"level":          bridge.RequiredString("`0`, `1` or `1+0`."),
			"size_gibibytes": bridge.OptionalNumber(size + ", which only one volume may."),
			"physical_disks": bridge.OptionalObjects("Hints for two or more disks, one disk each. Defaults to all disks.", bridge.HintAttributes()),
			"root_volume":    bridge.OptionalBool("Makes this volume, of level `1`, the one to install on, in place of `root_device_hints`. Defaults to `false`."),
		}),
	})
}

// layout reads raid. A nil result leaves the disks alone. The rules that span attributes are checked only once all of
// raid is known.
func (m *raidModel) layout(reader *bridge.Reader, host host.Spec) *spec.RAID {
	at := path.Root("raid")
	switch {
	case m == nil:
		return nil
	case m.Hardware != nil && m.Software == nil:
		return m.hardware(reader, at.AtName("hardware_volumes"), host.Access)
	case m.Software != nil && m.Hardware == nil:
		return m.software(reader, at.AtName("software_volumes"), host)
	case m.Hardware != nil || !reader.Unknown("raid"):
		reader.Reject(at, "set either hardware_volumes or software_volumes; leave raid out to keep the disks as they are")
	}
	return nil
}

func (m *raidModel) hardware(reader *bridge.Reader, at path.Path, access host.Access) *spec.RAID {
	if len(m.Hardware) > maxHardwareVolumes {
		reader.Reject(at, fmt.Sprintf("there are %d volumes, and the limit is %d", len(m.Hardware), maxHardwareVolumes))
		return nil
	}
	driver := interfaceOf(reader, access, "raid")
	if driver == "no-raid" {
		reader.Reject(at, "IPMI and the no-raid interface cannot set up a RAID controller; use a Redfish address or software_volumes, "+
			"or name another interface in ironic.interfaces.raid")
	}
	layout := &spec.RAID{Kind: spec.HardwareRAID}
	for i, entry := range m.Hardware {
		at, entry := at.AtListIndex(i), bridge.Value(entry)
		volume := spec.Volume{
			Level:         bridge.Parse(reader, at.AtName("level"), entry.Level, spec.ParseHardwareLevel),
			SizeGibibytes: reader.NotNegative(at.AtName("size_gibibytes"), entry.Size),
			Name:          strings.TrimSpace(bridge.Parse(reader, at.AtName("name"), entry.Name, bridge.AtMost(maxVolumeName))),
			Controller:    strings.TrimSpace(reader.ShortText(at.AtName("controller"), entry.Controller)),
			Rotational:    entry.Rotational, DiskCount: reader.NotNegative(at.AtName("number_of_physical_disks"), entry.DiskCount),
		}
		for _, disk := range entry.Disks {
			volume.Disks = append(volume.Disks, strings.TrimSpace(bridge.Value(disk)))
		}
		if !reader.Unknown("raid") && volume.Level != "" {
			checkHardwareVolume(reader, at, volume, layout.Volumes, strings.HasSuffix(driver, "redfish"))
			checkDiskCount(reader, at, layout.Kind, volume.Level, entry.DiskCount, len(volume.Disks))
		}
		layout.Volumes = append(layout.Volumes, volume)
	}
	return layout
}

// checkHardwareVolume checks a volume, also against the limits of Ironic's Redfish driver. That driver would find such
// a mistake only after it has deleted the old volumes.
func checkHardwareVolume(reader *bridge.Reader, at path.Path, volume spec.Volume, earlier []spec.Volume, redfish bool) {
	disks := volume.Disks
	switch {
	case volume.Name != "" && slices.ContainsFunc(earlier, func(other spec.Volume) bool { return other.Name == volume.Name }):
		reader.Reject(at.AtName("name"), fmt.Sprintf("another volume is named %q", volume.Name))
	case strings.EqualFold(volume.Controller, string(spec.SoftwareRAID)):
		reader.Reject(at.AtName("controller"), "for software RAID, use software_volumes")
	case slices.Contains(disks, "") || len(slices.Compact(slices.Sorted(slices.Values(disks)))) < len(disks):
		reader.Reject(at.AtName("physical_disks"), "a disk is empty or named twice")
	case len(disks) > 0 && volume.Controller == "":
		reader.Reject(at.AtName("physical_disks"), "physical_disks needs controller")
	case len(disks) > 0 && volume.DiskCount > 0 && volume.DiskCount != int64(len(disks)):
		reader.Reject(at.AtName("number_of_physical_disks"), fmt.Sprintf("this is %d, and physical_disks has %d", volume.DiskCount, len(disks)))
	case redfish && volume.Level == "2":
		reader.Reject(at.AtName("level"), "Redfish has no RAID level 2")
	case redfish && volume.Level == "1" && max(volume.DiskCount, int64(len(disks))) > 2:
		reader.Reject(at.AtName("level"), `with Redfish, level 1 has exactly 2 disks; for more, use "1+0"`)
	case redfish && volume.SizeGibibytes == 0 && len(disks) == 0:
		reader.Reject(at, "with Redfish, a volume needs size_gibibytes, or else controller and physical_disks")
	}
}

func checkDiskCount(reader *bridge.Reader, at path.Path, kind spec.RAIDKind, level string, counted *int64, listed int) {
	if counted == nil && listed == 0 {
		return
	}
	if err := kind.CheckDiskCount(level, max(bridge.Value(counted), int64(listed))); err != nil {
		reader.Reject(at, err.Error())
	}
}

func (m *raidModel) software(reader *bridge.Reader, at path.Path, host host.Spec) *spec.RAID {
	if len(m.Software) > maxSoftwareVolumes {
		reader.Reject(at, fmt.Sprintf("there are %d volumes, and software RAID has %d at most", len(m.Software), maxSoftwareVolumes))
		return nil
	}
	if override := host.Access.Interfaces["raid"]; override != "" && override != spec.AgentRAID {
		reader.Reject(at, fmt.Sprintf("software RAID needs the %q interface; remove ironic.interfaces.raid", spec.AgentRAID))
	}
	layout := &spec.RAID{Kind: spec.SoftwareRAID}
	for i, entry := range m.Software {
		at, entry := at.AtListIndex(i), bridge.Value(entry)
		volume := spec.Volume{
			Level:         bridge.Parse(reader, at.AtName("level"), entry.Level, spec.ParseSoftwareLevel),
			SizeGibibytes: reader.NotNegative(at.AtName("size_gibibytes"), entry.Size), Root: bridge.Value(entry.Root),
		}
		for j, disk := range entry.Disks {
			volume.DiskHints = append(volume.DiskHints, disk.HintsAt(reader, at.AtName("physical_disks").AtListIndex(j)))
		}
		if !reader.Unknown("raid") && reader.OK() {
			checkSoftwareVolume(reader, at, volume, layout.Volumes, host.RootDeviceHints)
			checkDiskCount(reader, at, layout.Kind, volume.Level, nil, len(volume.DiskHints))
		}
		layout.Volumes = append(layout.Volumes, volume)
	}
	return layout
}

func checkSoftwareVolume(reader *bridge.Reader, at path.Path, volume spec.Volume, earlier []spec.Volume, rootHints spec.Hints) {
	first := len(earlier) == 0
	switch {
	case first && volume.Level != "1":
		reader.Reject(at.AtName("level"), "the first software volume must be of level 1, so that the machine can boot from it")
	case !first && volume.SizeGibibytes == 0 && earlier[0].SizeGibibytes == 0:
		reader.Reject(at.AtName("size_gibibytes"), "only one volume can take all the space; give the other a size")
	case len(volume.DiskHints) == 1:
		reader.Reject(at.AtName("physical_disks"), "name two or more disks, or none to use all")
	case slices.Contains(volume.DiskHints, spec.Hints{}):
		reader.Reject(at.AtName("physical_disks"), "an entry with no hints would match any disk")
	case !volume.Root:
	case volume.Level != "1" || !first && earlier[0].Root:
		reader.Reject(at.AtName("root_volume"), "there can be one root volume, and it must be of level 1")
	case rootHints != spec.Hints{}:
		reader.Reject(at.AtName("root_volume"), "set root_volume or root_device_hints, not both")
	}
}

func newRAIDModel(layout *spec.RAID) *raidModel {
	if layout == nil {
		return nil
	}
	hardware, software := []*hardwareVolumeModel{}, []*softwareVolumeModel{}
	for _, v := range layout.Volumes {
		asHardware := &hardwareVolumeModel{
			Level: &v.Level, Size: bridge.OrNull(v.SizeGibibytes), Name: bridge.OrNull(v.Name), Rotational: v.Rotational,
			Controller: bridge.OrNull(v.Controller), DiskCount: bridge.OrNull(v.DiskCount),
		}
		for _, disk := range v.Disks {
			asHardware.Disks = append(asHardware.Disks, &disk)
		}
		asSoftware := &softwareVolumeModel{Level: &v.Level, Size: bridge.OrNull(v.SizeGibibytes), Root: bridge.OrNull(v.Root)}
		for _, hints := range v.DiskHints {
			asSoftware.Disks = append(asSoftware.Disks, bridge.NewHintsModel(hints))
		}
		hardware, software = append(hardware, asHardware), append(software, asSoftware)
	}
	if layout.Kind == spec.SoftwareRAID {
		return &raidModel{Software: software}
	}
	return &raidModel{Hardware: hardware}
}
