package ironic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// InterfaceKinds are the kinds of interface that make up a driver.
var InterfaceKinds = []string{
	"bios", "boot", "console", "deploy", "firmware", "inspect", "management", "network", "power", "raid", "rescue",
	"storage", "vendor",
}

// object is one of Ironic's free-form JSON fields.
type object map[string]json.RawMessage

// UnmarshalJSON takes anything but an object as empty: Ironic's policy replaces a field it hides with a sentence.
func (o *object) UnmarshalJSON(raw []byte) error {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return nil
	}
	return json.Unmarshal(raw, (*map[string]json.RawMessage)(o))
}

// text gives a string as it is, and any other value as JSON.
func (o object) text(key string) string {
	var text string
	if raw := o[key]; raw == nil || json.Unmarshal(raw, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, o[key]) // it has been parsed already
	return compact.String()
}

func (o object) settings() spec.Settings {
	settings := spec.Settings{}
	for key := range o {
		settings[key] = o.text(key)
	}
	return settings
}

type nodeJSON struct {
	UUID              string          `json:"uuid"`
	Name              string          `json:"name"`
	Description       string          `json:"description"`
	Parent            string          `json:"parent_node"`
	Owner             string          `json:"owner"`
	Lessee            string          `json:"lessee"`
	State             node.State      `json:"provision_state"`
	TargetState       node.State      `json:"target_provision_state"`
	StateChangedAt    node.Instant    `json:"provision_updated_at"`
	InspectedAt       node.Instant    `json:"inspection_finished_at"`
	UpdatedAt         node.Instant    `json:"updated_at"`
	Power             node.PowerState `json:"power_state"`
	TargetPower       node.PowerState `json:"target_power_state"`
	Health            node.Health     `json:"health"`
	Reservation       string          `json:"reservation"`
	LastError         string          `json:"last_error"`
	Maintenance       bool            `json:"maintenance"`
	MaintenanceReason string          `json:"maintenance_reason"`
	Fault             node.Fault      `json:"fault"`
	Retired           bool            `json:"retired"`
	RetiredReason     string          `json:"retired_reason"`
	Protected         bool            `json:"protected"`
	InstanceUUID      string          `json:"instance_uuid"`
	Traits            []string        `json:"traits"`
	Driver            string          `json:"driver"`
	ResourceClass     string          `json:"resource_class"`
	ConductorGroup    string          `json:"conductor_group"`
	Shard             string          `json:"shard"`
	AutomatedClean    *bool           `json:"automated_clean"`
	DisablePowerOff   bool            `json:"disable_power_off"`
	DriverInfo        object          `json:"driver_info"`
	Properties        object          `json:"properties"`
	InstanceInfo      object          `json:"instance_info"`
	Extra             object          `json:"extra"`
	NetworkData       object          `json:"network_data"`
	RAIDConfig        object          `json:"raid_config"`
	RAIDTarget        object          `json:"target_raid_config"`
	Internal          object          `json:"driver_internal_info"`
	DeployStep        object          `json:"deploy_step"`
	CleanStep         object          `json:"clean_step"`
	ServiceStep       object          `json:"service_step"`

	BIOS       string `json:"bios_interface"`
	Boot       string `json:"boot_interface"`
	Console    string `json:"console_interface"`
	Deploy     string `json:"deploy_interface"`
	Firmware   string `json:"firmware_interface"`
	Inspect    string `json:"inspect_interface"`
	Management string `json:"management_interface"`
	Network    string `json:"network_interface"`
	PowerBy    string `json:"power_interface"`
	RAID       string `json:"raid_interface"`
	Rescue     string `json:"rescue_interface"`
	Storage    string `json:"storage_interface"`
	Vendor     string `json:"vendor_interface"`
}

// nodeFields names what nodeJSON reads. Ironic refuses a field that is newer than the version asked for, and updated_at.
func nodeFields(version Version) string {
	fields := strings.Fields(`uuid name description owner lessee provision_state target_provision_state provision_updated_at
		inspection_finished_at power_state target_power_state reservation last_error maintenance maintenance_reason fault
		retired retired_reason protected instance_uuid traits driver resource_class conductor_group shard automated_clean
		driver_info properties instance_info extra network_data driver_internal_info raid_config target_raid_config
		deploy_step clean_step`)
	for _, kind := range InterfaceKinds {
		if kind != "firmware" || version >= firmwareVersion {
			fields = append(fields, kind+"_interface")
		}
	}
	if version >= ServiceVersion {
		fields = append(fields, "service_step")
	}
	if version >= childNodesVersion {
		fields = append(fields, "parent_node")
	}
	if version >= DisablePowerOffVersion {
		fields = append(fields, "disable_power_off")
	}
	if version >= healthVersion {
		fields = append(fields, "health")
	}
	return strings.Join(fields, ",")
}

func (c *Client) decodeNode(j nodeJSON) *node.Node {
	errorHidden := j.dropRedactions()
	n := &node.Node{
		Owner: j.Owner, Lessee: j.Lessee, SeenBy: c.limitedTo(), ErrorHidden: errorHidden,
		UUID: j.UUID, Name: j.Name, Description: j.Description, OwnParent: j.Parent == j.UUID,
		State: j.State, TargetState: j.TargetState, StateChangedAt: j.StateChangedAt, InspectedAt: j.InspectedAt, UpdatedAt: j.UpdatedAt,
		Power: j.Power, TargetPower: j.TargetPower, PowerChangedAt: utc(j.Internal.text("last_power_state_change")),
		Locked: j.Reservation != "", LastError: j.LastError, Health: j.Health,
		Maintenance: j.Maintenance, MaintenanceReason: j.MaintenanceReason, Fault: j.Fault,
		Retired: j.Retired, RetiredReason: j.RetiredReason, Protected: j.Protected,
		InstanceUUID: j.InstanceUUID, Traits: j.Traits,
		Driver: j.Driver, ResourceClass: j.ResourceClass, ConductorGroup: j.ConductorGroup, Shard: j.Shard,
		AutomatedClean: j.AutomatedClean, DisablePowerOff: j.DisablePowerOff,
		Interfaces: spec.Settings{
			"bios": j.BIOS, "boot": j.Boot, "console": j.Console, "deploy": j.Deploy, "firmware": j.Firmware,
			"inspect": j.Inspect, "management": j.Management, "network": j.Network, "power": j.PowerBy, "raid": j.RAID,
			"rescue": j.Rescue, "storage": j.Storage, "vendor": j.Vendor,
		},
		DriverInfo: j.DriverInfo.settings(), Properties: j.Properties.settings(),
		InstanceKeys: slices.Sorted(maps.Keys(j.InstanceInfo)), Deployment: decodeDeployment(j.InstanceInfo),
	}
	n.Receipts = node.Receipts{
		Clean: utc(j.Internal.text("agent_cached_clean_steps_refreshed")), Deploy: utc(j.Internal.text("agent_cached_deploy_steps_refreshed")),
		Service: utc(j.Internal.text("agent_cached_service_steps_refreshed")), RAID: node.Instant(j.RAIDConfig.text("last_updated")),
		CleaningCutShort: j.Internal.text("clean_steps") != "", ConfigDrive: j.InstanceInfo.text("configdrive") != "",
	}
	n.CleanWork, n.ShredsNothing, n.Step, n.WipeStep = j.cleanWork(), j.shredsNothing(), j.currentStep(), j.wipeStep()
	n.AgentRuns, n.DeployOverride = j.Internal.text("agent_url") != "", j.InstanceInfo.text("deploy_interface")
	n.Autodetects = cmp.Or(n.DeployOverride, j.Deploy) == "autodetect"
	// While a system is deployed, autodetect stands aside for the interface that it chose. That is no drift.
	n.Interfaces["deploy"] = cmp.Or(j.Internal.text("original_deploy_interface"), j.Deploy)
	if n.Interfaces["deploy"] != j.Deploy {
		n.DetectedDeploy = j.Deploy
	}
	n.DeployTemplates = len(j.InstanceInfo.list("traits")) > 0
	n.RAIDVolumes, n.HasSoftwareRAID = decodeRAID(j.RAIDConfig, j.RAIDTarget)
	if len(j.NetworkData) > 0 {
		// Use the same parser as for the configuration, so that the two can be compared as text.
		document, _ := spec.ParseDocument(spec.Document(j.NetworkData).String())
		n.NetworkData = document.String()
	}

	if err := decodeRecords(n, j.Extra, j.InstanceInfo); err != nil {
		n.Unreadable = err.Error()
	}
	n.Source, n.FormerClaim = sourceOf(n), formerClaim(n)
	Classify(n)
	c.secrets.addFromNode(j, n)
	n.InstallFailure = c.secrets.redact(n.InstallFailure)
	n.LastError, n.MaintenanceReason = c.secrets.redact(j.LastError), c.secrets.redact(j.MaintenanceReason)

	// Ironic's policy may let passwords through, and Ironic does not recognise every secret, so they are masked here.
	for key, value := range n.DriverInfo {
		n.DriverInfo[key] = spec.RedactURLs(value)
		if LooksSecret(key) || slices.Contains(n.HostRecord().Owned.WriteOnly, key) {
			n.DriverInfo[key] = spec.Mask
		}
	}
	n.Machine = spec.MachineOf(n.Driver, n.DriverInfo)
	return n
}

// currentStep reads the step of the work under way. Ironic may leave the steps of earlier work in their fields.
func (j nodeJSON) currentStep() node.CurrentStep {
	var current object
	switch {
	case j.State.In(node.Deploying, node.DeployWait, node.DeployHold):
		current = j.DeployStep
	case j.State.In(node.Cleaning, node.CleanWait, node.CleanHold):
		current = j.CleanStep
	case j.State.In(node.Servicing, node.ServiceWait, node.ServiceHold):
		current = j.ServiceStep
	}
	if current["step"] == nil {
		return node.CurrentStep{}
	}
	return node.CurrentStep{Name: current.text("interface") + "." + current.text("step"), AbortAsked: current.text("abort_after") == "true"}
}

// utc adds the zone that Ironic leaves out of the times in driver_internal_info.
func utc(text string) node.Instant {
	if text == "" || strings.ContainsAny(text, "Z+") {
		return node.Instant(text)
	}
	return node.Instant(text + "Z")
}

func decodeDeployment(info object) spec.Deployment {
	workload := spec.Workload{
		URL:      info.text("image_source"),
		Checksum: cmp.Or(info.text("image_os_hash_value"), info.text("image_checksum")),
	}
	if iso := info.text("boot_iso"); iso != "" && (workload.URL == "" || info.text("deploy_interface") == "ramdisk") {
		workload = spec.Workload{URL: iso, Format: spec.LiveISO}
	}
	var rootDevice object
	_ = json.Unmarshal(info["root_device"], &rootDevice) // absent means no hints
	return spec.Deployment{Workload: workload.Redacted(), RootDevice: rootDevice.settings()}
}

// sourceOf is the image in instance_info, without its URL if the claim's is write-only.
func sourceOf(n *node.Node) node.Image {
	workload := n.Deployment.Workload
	workload.WriteOnly = hasWriteOnlyURL(n)
	return node.ImageOf(workload)
}

func hasWriteOnlyURL(n *node.Node) bool {
	isWriteOnly := func(install *node.Install) bool { return install != nil && install.Workload.WriteOnly }
	return n.Claim != nil && (isWriteOnly(n.Claim.Installed) || isWriteOnly(n.Claim.Pending))
}

// formerClaim goes by the claim's record or, once an undeploy has removed that, by the host's past.
func formerClaim(n *node.Node) string {
	switch {
	case !n.Custody().ReleaseHasStopped():
		return ""
	case n.Claim != nil:
		return n.Claim.ID.String()
	}
	return n.Past.LastClaim()
}

func (o object) list(key string) []string {
	var items []string
	_ = json.Unmarshal(o[key], &items) // absent means none
	return items
}
