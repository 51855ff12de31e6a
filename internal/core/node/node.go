package node

import (
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Node is what Ironic says about a machine, with secrets removed. It is never modified once observed.
// Terraform's private state keeps a copy, so the JSON names are part of the stored format.
type Node struct {
	UUID        string `json:"uuid"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// OwnParent is the mark of a fault in Debian's build of Ironic 29.
	OwnParent bool `json:"own_parent,omitempty"`
	// Owner and Lessee are ids of projects. SeenBy is that of the credentials, if Ironic shows them only that project's nodes.
	Owner  string `json:"owner,omitempty"`
	Lessee string `json:"lessee,omitempty"`
	SeenBy string `json:"seen_by,omitempty"`

	State          State      `json:"state"`
	TargetState    State      `json:"target_state,omitempty"`
	StateChangedAt Instant    `json:"state_changed_at,omitempty"`
	InspectedAt    Instant    `json:"inspected_at,omitempty"`
	Power          PowerState `json:"power,omitempty"`
	TargetPower    PowerState `json:"target_power,omitempty"`
	PowerChangedAt Instant    `json:"power_changed_at,omitempty"`
	Health         Health     `json:"health,omitempty"`
	// UpdatedAt is the time of the last write, which tells the time by Ironic's clock.
	UpdatedAt Instant `json:"-"`
	Locked    bool    `json:"-"`
	Trouble   Trouble `json:"trouble,omitzero"`
	LastError string  `json:"last_error,omitempty"`
	// ErrorHidden says that Ironic's policy keeps last_error from these credentials.
	ErrorHidden bool `json:"error_hidden,omitempty"`

	Maintenance       bool       `json:"maintenance,omitempty"`
	MaintenanceReason string     `json:"maintenance_reason,omitempty"`
	Maintainer        Maintainer `json:"maintainer,omitempty"`
	Fault             Fault      `json:"fault,omitempty"`
	Retired           bool       `json:"retired,omitempty"`
	RetiredReason     string     `json:"retired_reason,omitempty"`
	Protected         bool       `json:"protected,omitempty"`
	InstanceUUID      string     `json:"instance_uuid,omitempty"`
	Traits            []string   `json:"traits,omitempty"`

	Driver          string        `json:"driver,omitempty"`
	Interfaces      spec.Settings `json:"interfaces,omitempty"`
	DriverInfo      spec.Settings `json:"driver_info,omitempty"`
	Properties      spec.Settings `json:"properties,omitempty"`
	ResourceClass   string        `json:"resource_class,omitempty"`
	ConductorGroup  string        `json:"conductor_group,omitempty"`
	AutomatedClean  *bool         `json:"automated_clean,omitempty"`
	DisablePowerOff bool          `json:"disable_power_off,omitempty"`
	// Machine follows from Driver and DriverInfo. It is kept so that a whole fleet compares cheaply.
	Machine spec.Machine `json:"-"`
	// Shard is a name by which Ironic can filter its listings.
	Shard string `json:"-"`
	// NetworkData is canonical JSON, or empty.
	NetworkData string `json:"network_data,omitempty"`

	// RAIDVolumes is how many volumes Ironic found after the last RAID change, if it looked.
	RAIDVolumes *int `json:"raid_volumes,omitempty"`
	// HasSoftwareRAID is what Ironic has been told, and goes by when it installs a boot loader.
	HasSoftwareRAID bool `json:"has_software_raid,omitempty"`

	Receipts Receipts    `json:"receipts,omitzero"`
	Step     CurrentStep `json:"step,omitzero"`
	// WipeStep says whether the install under way begins with a wipe.
	WipeStep WipeStep `json:"-"`
	// CleanWork is that of the cleaning under way, as far as Ironic shows its steps.
	CleanWork CleanWork `json:"clean_work,omitzero"`
	// ShredsNothing says that Ironic has told the agent to overwrite a disk no times.
	ShredsNothing bool `json:"shreds_nothing,omitempty"`
	// EraseSetup is set while instance_info gives the node the agent's RAID interface for an erase.
	EraseSetup *EraseSetup `json:"erase_setup,omitempty"`
	// UnchangedUntil is the last time, by this process's clock, that a poll showed no change before the one that this
	// sighting shows. It is zero if there was no such poll.
	UnchangedUntil time.Time `json:"-"`
	// AskedAt is when this process sent the request that this sighting answers. It is zero if that is not known.
	AskedAt time.Time `json:"-"`
	// AgentRuns says that an agent has called Ironic since the machine was last powered off.
	AgentRuns bool `json:"agent_runs,omitempty"`
	// Autodetects says that the deploy interface in effect is autodetect. DeployOverride is the one in instance_info.
	Autodetects    bool   `json:"autodetects,omitempty"`
	DeployOverride string `json:"deploy_override,omitempty"`
	// DetectedDeploy is the interface that autodetect has chosen for the system that is deployed.
	DetectedDeploy string `json:"detected_deploy,omitempty"`
	// DeployTemplates says that instance_info has traits, by which another tool adds steps to every deploy.
	DeployTemplates bool `json:"deploy_templates,omitempty"`

	// InstanceKeys lists the keys of instance_info, because Ironic refuses to remove one that is absent.
	InstanceKeys []string `json:"-"`
	// Deployment is what instance_info says is installed. It is trusted only for a node that has no claim record.
	Deployment spec.Deployment `json:"-"`
	// Source is the image in Deployment, which a plan compares with the claim's record.
	Source Image `json:"source,omitzero"`
	// FormerClaim is the id of the claim that has left its data on the host, if its release has stopped.
	FormerClaim string `json:"former_claim,omitempty"`

	Host      *HostRecord      `json:"host,omitempty"`
	Claim     *ClaimRecord     `json:"claim,omitempty"`
	DataImage *DataImageRecord `json:"data_image,omitempty"`
	Rescue    *RescueRecord    `json:"rescue,omitempty"`
	// Revisions tell each write of a record from every other.
	Revisions Revisions `json:"-"`
	Past      Past      `json:"-"`
	// InstallFailure is why the last install failed, as its claim noted when it gave the host back.
	InstallFailure string `json:"install_failure,omitempty"`
	// Unreadable says why a record of ours on this node cannot be used.
	Unreadable string `json:"unreadable,omitempty"`
}

// Revisions guard the records against a write that was decided on an earlier one.
type Revisions struct{ Host, Claim, DataImage, Rescue, Release Revision }

// Revision is empty for a record that is absent, or that version 0.1.0 wrote.
type Revision struct {
	ID string
	// First says that the record is still under its key with "_first" added. A patch cannot add a key only if it is
	// absent, so the first write goes there, where it replaces no record. The second write moves it to its own key.
	First bool
}

// Instant is a time by Ironic's clock, in RFC 3339, or empty.
type Instant string

// Same allows for replies that cut a time down to whole seconds.
func (i Instant) Same(other Instant) bool {
	a, errA := time.Parse(time.RFC3339Nano, string(i))
	b, errB := time.Parse(time.RFC3339Nano, string(other))
	if errA != nil || errB != nil {
		return i == other
	}
	if a.Nanosecond() == 0 || b.Nanosecond() == 0 {
		return a.Unix() == b.Unix()
	}
	return a.Equal(b)
}

// Seconds is the instant in UTC, to the second, or empty.
func (i Instant) Seconds() string {
	t, err := time.Parse(time.RFC3339Nano, string(i))
	if err != nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Until is the time from this instant to the other. It is false unless both are known.
func (i Instant) Until(other Instant) (time.Duration, bool) {
	from, errFrom := time.Parse(time.RFC3339Nano, string(i))
	to, errTo := time.Parse(time.RFC3339Nano, string(other))
	return to.Sub(from), errFrom == nil && errTo == nil
}

// ID is the host's id, if the node's name has that form.
func (n *Node) ID() (spec.ID, bool) { return spec.ParseNodeName(n.Name) }

// Label names the node in a message.
func (n *Node) Label() string {
	if id, ok := n.ID(); ok {
		return id.String()
	}
	if n.Name != "" {
		return n.Name
	}
	return n.UUID
}

// Busy reports whether Ironic is working on the node, and so refuses most writes.
func (n *Node) Busy() bool { return !n.State.AtRest() || n.TargetPower != "" || n.Locked }

// Stalled reports whether Ironic has given up an operation without moving the node to a failed state. The node is then in
// a state that needs a conductor at work, but has an error and no reservation.
func (n *Node) Stalled() bool {
	needsConductor := n.State.In(Verifying, Inspecting, Cleaning, Deploying, Deleting, Adopting, Rescuing, Unrescuing, Servicing)
	return needsConductor && !n.Locked && n.LastError != ""
}

// HostRecord is the host's record, or an empty one.
func (n *Node) HostRecord() HostRecord {
	if n.Host == nil {
		return HostRecord{}
	}
	return *n.Host
}

// HasTrait reports whether the node has the trait.
func (n *Node) HasTrait(trait string) bool { return slices.Contains(n.Traits, trait) }

// Cause is Ironic's reason for the node's trouble.
func (n *Node) Cause() string {
	switch {
	case n.LastError != "":
		return n.LastError
	case n.MaintenanceReason != "":
		return n.MaintenanceReason
	case n.ErrorHidden:
		return "the node is in state \"" + string(n.State) + "\", and Ironic hides the reason: its policy lacks the rule " +
			"baremetal:node:get:last_error of " + spec.PolicyFile
	}
	return "the node is in state \"" + string(n.State) + "\", and Ironic has kept no reason; the conductor's log has it"
}

// HasVirtualMedia reports whether Ironic can attach a data image to the machine.
func (n *Node) HasVirtualMedia() bool { return strings.Contains(n.Interfaces["management"], "redfish") }

// DriveReadable reports whether a plan may have Ironic ask the BMC about its drive.
func (n *Node) DriveReadable() bool {
	return n.HasVirtualMedia() && n.State.AtRest() && !n.Maintenance && !n.Detached() && !n.Paused()
}

// BootMode is the mode that the node's capabilities ask for.
func (n *Node) BootMode() spec.BootMode {
	switch capabilities := spec.ParseCapabilities(n.Properties[spec.CapabilitiesProperty]); {
	case capabilities["boot_mode"] == "bios":
		return spec.Legacy
	case capabilities["secure_boot"] == "true":
		return spec.UEFISecureBoot
	}
	return spec.UEFI
}

// Architecture is the one that the properties state, or else the one that inspection found.
func (n *Node) Architecture() string {
	if arch := n.Properties[spec.ArchitectureProperty]; arch != "" || n.HostRecord().Hardware == nil {
		return arch
	}
	return n.Host.Hardware.CPU.Arch
}

// Ironic's inspect interfaces for each mode, best first. Releases before "agent" have only "inspector".
var (
	AgentInspectors = []string{"agent", "inspector"}
	FastInspectors  = []string{"redfish", "idrac-redfish"}
)

// InspectsByAgent reports whether an inspection boots the deploy ramdisk.
func (n *Node) InspectsByAgent() bool {
	return slices.Contains(AgentInspectors, n.Interfaces["inspect"])
}

// InspectsByBMC reports whether an inspection only asks the BMC.
func (n *Node) InspectsByBMC() bool { return slices.Contains(FastInspectors, n.Interfaces["inspect"]) }
