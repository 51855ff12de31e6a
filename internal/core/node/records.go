package node

import (
	"net/netip"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// The records in this file are stored in Ironic and in Terraform state. Their JSON names are a released format.

// HostRecord is what a host keeps on its node. Only the host resource writes it.
type HostRecord struct {
	Manager string `json:"manager"`
	// Serial grows with each write, so that a state can tell a record that a backup has brought back.
	Serial int64 `json:"serial,omitempty"`
	// LastSeen is what the operator's state knew when it last found Ironic to have lost the node, or gone back in time.
	LastSeen Witness `json:"last_seen,omitzero"`
	// TakenFrom is the former manager, until the hand-off is made final.
	TakenFrom string `json:"taken_from,omitempty"`
	// UID is that of the Create which last began, resumed or took over the host. Versions before 0.3.0 wrote none.
	UID string `json:"uid,omitempty"`
	// AdoptedBy is the uid of the last Create that adopted the finished host. A state that had the host before no longer deletes it.
	AdoptedBy string `json:"adopted_by,omitempty"`
	// Unfinished marks a Create that no state may know of yet, so that the next one resumes it.
	Unfinished bool `json:"unfinished,omitempty"`
	// Registered is set by the first successful contact with the BMC, and never cleared.
	Registered bool `json:"registered,omitempty"`

	Labels          map[string]string `json:"labels,omitempty"`
	RootDeviceHints spec.Hints        `json:"root_device_hints,omitzero"`
	BootMAC         string            `json:"boot_mac,omitempty"`
	// Cleaning is automated_cleaning_mode. Read it with Node.CleaningMode, since older records lack it.
	Cleaning spec.CleaningMode `json:"cleaning,omitempty"`
	// Ports are the MAC addresses of the ports that inspection left.
	Ports  []string     `json:"ports,omitempty"`
	Owned  Owned        `json:"owned,omitzero"`
	Wiring WiringRecord `json:"wiring,omitzero"`
	// Lessee is the project that the configuration has lent the host to.
	Lessee string `json:"lessee,omitempty"`

	Addresses spec.HostAddresses `json:"addresses,omitempty"`
	// FormerIPs are those that the host's system had when Addresses last changed. They count only after Ironic has lost the
	// claim's record, which otherwise tells what the system has.
	FormerIPs []netip.Addr `json:"former_ips,omitempty"`

	// AccessDigest covers the driver settings that are no secret, since Ironic masks some of those too.
	AccessDigest       string `json:"access_digest,omitempty"`
	CredentialsVersion string `json:"credentials_version,omitempty"`
	// Unverified is set with new BMC details, and cleared when the BMC has accepted them.
	Unverified bool `json:"unverified,omitempty"`
	// System is the UUID by which the BMC knows the machine, if it gives one.
	System string `json:"system,omitempty"`
	// MachineSince dates the operator's acceptance of a new machine for the host, by the node's last change of state before
	// it. An erase from before that time may have been of the old machine.
	MachineSince Instant `json:"machine_since,omitempty"`
	// Unidentified is set from a change of the BMC's address until the machine behind it is known. It is a digest of the
	// address before.
	Unidentified string `json:"unidentified,omitempty"`
	// Error is a failure that Ironic itself keeps no lasting note of.
	Error HostError `json:"error,omitzero"`

	// ReservedFor is the job for which the host has taken the node's instance_uuid.
	ReservedFor JobKind `json:"reserved_for,omitempty"`

	Inspection InspectionRecord `json:"inspection,omitzero"`
	Hardware   *spec.Hardware   `json:"hardware,omitempty"`
	Expect     spec.Expectation `json:"expect,omitzero"`
	Power      PowerRecord      `json:"power,omitzero"`

	Preparation Preparation `json:"preparation,omitzero"`
	Servicing   JobStatus   `json:"servicing,omitzero"`

	Parked        ParkReason `json:"parked,omitempty"`
	UnparkTrigger string     `json:"unpark_trigger,omitempty"`
	External      bool       `json:"externally_provisioned,omitempty"`
	Detached      bool       `json:"detached,omitempty"`
	Paused        bool       `json:"paused,omitempty"`
	Cordoned      bool       `json:"cordoned,omitempty"`
	Standby       bool       `json:"standby,omitempty"`
	// Unparked says that the host has left parking with its data, of which Ironic may have no trace.
	Unparked bool `json:"unparked,omitempty"`

	Erase EraseRequest `json:"erase,omitzero"`
}

// Owned lists the node settings that the configuration made, so that only those are ever removed.
type Owned struct {
	DriverInfo     []string `json:"driver_info,omitempty"`
	WriteOnly      []string `json:"write_only,omitempty"`
	Properties     []string `json:"properties,omitempty"`
	Interfaces     []string `json:"interfaces,omitempty"`
	ResourceClass  bool     `json:"resource_class,omitempty"`
	ConductorGroup bool     `json:"conductor_group,omitempty"`
}

// HostError is an error beside the provisioning state.
type HostError struct {
	Type    ErrorType `json:"type"`
	Message string    `json:"message"`
}

// ParkReason says why a host's disks are of unknown value.
type ParkReason string

// Reasons for parking.
const (
	ParkedAfterLoss     ParkReason = "node was missing"
	ParkedAfterExternal ParkReason = "was externally provisioned"
	// ParkedByOperator is set while unpark_trigger or erase_trigger is carried out, and stays if the erase fails.
	ParkedByOperator ParkReason = "being returned to the pool"
)

// InspectionRecord tracks one inspection from request to result.
type InspectionRecord struct {
	Mode    spec.InspectionMode `json:"mode,omitempty"`
	Trigger string              `json:"trigger,omitempty"`
	Due     bool                `json:"due,omitempty"`
	// AfterRAID tells the inspection that follows a RAID change from one that the same run made before it.
	AfterRAID bool   `json:"after_raid,omitempty"`
	Intent    Intent `json:"intent,omitzero"`
}

// PowerRecord is the power that was last asked for, and the progress of a reboot.
type PowerRecord struct {
	Online     *bool       `json:"online,omitempty"`
	Trigger    string      `json:"reboot_trigger,omitempty"`
	Phase      RebootPhase `json:"reboot_phase,omitempty"`
	Intent     Intent      `json:"intent,omitzero"`
	LastReboot Instant     `json:"last_reboot,omitempty"`
}

// RebootPhase is written before each half of a reboot, so that neither is done twice.
type RebootPhase string

// Phases of a reboot.
const (
	Stopping RebootPhase = "stopping"
	Starting RebootPhase = "starting"
	// Resetting is a reboot in one request, for a host that may not be powered off.
	Resetting RebootPhase = "resetting"
)

// ClaimRecord is what a claim keeps on its host's node. Only that claim writes it, and an undeploy erases it.
type ClaimRecord struct {
	ID spec.ID `json:"id"`
	// UID tells this claim from an earlier or later one of the same name.
	UID        string `json:"uid"`
	Manager    string `json:"manager"`
	Unfinished bool   `json:"unfinished,omitempty"`
	// Serial grows with each write, so that a state can tell a record that a backup has brought back.
	Serial int64 `json:"serial,omitempty"`
	// Began dates the record's first write, by the node's last change of state before it. A clean reinstall begins a new
	// record.
	Began Instant `json:"began,omitempty"`
	// RestoredTo is the time up to which the record was restored from state, after Ironic had gone back in time.
	RestoredTo Instant `json:"restored_to,omitempty"`
	// Project goes into the binding. It is empty for a claim that credentials for the system, or version 0.1.0, have made.
	Project string `json:"project,omitempty"`
	// Tentative is set until the claim has seen that the host it bound is still eligible.
	Tentative bool `json:"tentative,omitempty"`
	// Renaming reserves the host between two bindings, as Ironic cannot swap one for another in one write.
	Renaming bool `json:"renaming,omitempty"`
	// MovingTo is the namespace in whose quota the claim has asked for room, until it has moved there or withdrawn.
	MovingTo string `json:"moving_to,omitempty"`

	Installed *Install `json:"installed,omitempty"`
	// Pending is the install that Intent announces.
	Pending *Install `json:"pending,omitempty"`
	Intent  Intent   `json:"intent,omitzero"`
	// Intact is the evidence for an undo, taken while Installed still ran.
	Intact *Intact `json:"intact,omitempty"`
	// Dirty says that the claim owes the disks an erase: it has removed its system, or the pending install is to wipe them.
	Dirty bool `json:"dirty,omitempty"`
	// Reinstalling says that the claim has removed a system of its own, so that the data on the disks is nobody else's.
	Reinstalling bool `json:"reinstalling,omitempty"`
	// Suspended says that the claim has turned automated_clean off, and must turn it on again.
	Suspended bool `json:"suspended,omitempty"`
	// VIFs are the Neutron ports that the claim has attached, or is about to.
	VIFs []string `json:"vifs,omitempty"`
	// Rollout has a readiness check only once the system has passed it.
	Rollout spec.Rollout `json:"rollout,omitzero"`

	Power     PowerRecord `json:"power,omitzero"`
	Servicing JobStatus   `json:"servicing,omitzero"`
	Protected bool        `json:"protected,omitempty"`
	Detached  bool        `json:"detached,omitempty"`
	Paused    bool        `json:"paused,omitempty"`
}

// Install is one writing of a system to a host.
type Install struct {
	ID string `json:"id"`
	// Identity is Workload.Identity. It is empty for an imported system that the configuration does not describe.
	Identity string `json:"identity,omitempty"`
	Trigger  string `json:"reprovision_trigger,omitempty"`
	// Workload has its URLs redacted. It serves import and messages, never a comparison.
	Workload spec.Workload `json:"workload,omitzero"`
	// RootDevice is kept so that a rebuild writes the same disk, whatever the hints have become.
	RootDevice spec.Settings `json:"root_device,omitempty"`
	// AnyDisk marks an imported system of which nobody has said where it is.
	AnyDisk bool `json:"any_disk,omitempty"`
	// Inputs has digests of the data that was installed, by attribute, and none of a secret. It is empty for a live ISO,
	// which uses no such data, and for a system that another tool or a version before 0.3.0 has installed.
	Inputs          map[string]string `json:"inputs,omitempty"`
	UserDataVersion string            `json:"user_data_version,omitempty"`
	// Addresses are those that the host had at the install, and FixedIPs those that the network data writes out. Both are
	// known exactly if Inputs is.
	Addresses spec.HostAddresses `json:"addresses,omitempty"`
	FixedIPs  []netip.Addr       `json:"fixed_ips,omitempty"`
	Result    InstallResult      `json:"result,omitzero"`
}

// PendingDone reports whether the install that the claim's record announces has happened.
func (n *Node) PendingDone() bool {
	record := n.BoundClaim()
	return record.Pending != nil && n.Shows(record.Intent)
}

// Installed is the system that the node's claim has on it, or nil.
func (n *Node) Installed() *Install {
	if n.PendingDone() {
		return n.Completed(*n.Claim.Pending)
	}
	return n.BoundClaim().Installed
}

// DataImageRecord is what a data image keeps on its host's node. An undeploy erases it. It is stored in Ironic and in
// Terraform state, so its JSON names are a released format.
type DataImageRecord struct {
	UID        string `json:"uid"`
	Manager    string `json:"manager"`
	Unfinished bool   `json:"unfinished,omitempty"`
	// Abandoned marks a medium that a destroy could not eject. A release still does, and a new image may replace it.
	Abandoned bool `json:"abandoned,omitempty"`

	// Identity stands for the URL. It is empty for an imported medium that another tool attached.
	Identity string `json:"identity,omitempty"`
	// URL is redacted.
	URL       string `json:"url,omitempty"`
	InstallID string `json:"install_id,omitempty"`
	Reboot    bool   `json:"reboot,omitempty"`

	// Consumer, ClaimUID and System say whom and which install the image was attached for.
	Consumer string `json:"consumer,omitempty"`
	ClaimUID string `json:"claim_uid,omitempty"`
	System   string `json:"system,omitempty"`

	Phase DrivePhase `json:"phase,omitempty"`
	// Restart is set before the machine is powered off, and cleared once it is on again.
	Restart bool `json:"restart,omitempty"`
	// Failure outlasts the power-on that follows it, which clears Ironic's own note.
	Failure *DriveFailure `json:"failure,omitempty"`
}

// HasSameTenant reports whether the host has the same consumer as when the record was written.
func (r DataImageRecord) HasSameTenant(n *Node) bool {
	if uid := n.BoundClaim().UID; uid != "" || r.ClaimUID != "" {
		return uid == r.ClaimUID
	}
	return n.Consumer() == r.Consumer
}

// IsCurrent reports whether a record on the node still belongs to the host's consumer. A record stays valid when a claim
// imports or adopts the system: had the system been replaced, the undeploy would have removed the record.
func (r DataImageRecord) IsCurrent(n *Node) bool {
	return r.HasSameTenant(n) || r.ClaimUID == "" || n.Consumer() == "" || n.Consumer() == r.Consumer
}

// DrivePhase is empty while the image is attached.
type DrivePhase string

// Phases of a change of medium.
const (
	Ejecting DrivePhase = "ejecting"
	// Inserting is written once the drive has been seen empty, so a data image found in it afterwards is the wanted one.
	Inserting DrivePhase = "inserting"
	// Removed is a destroy that has only to power the machine on.
	Removed DrivePhase = "removed"
)

// DriveFailure is why a change of medium was given up.
type DriveFailure struct {
	Step   string `json:"step"`
	Reason string `json:"reason"`
	Advice string `json:"advice"`
}

// SystemID is the id of the install that is on the host, or empty.
func (n *Node) SystemID() string {
	if install := n.Installed(); install != nil {
		return install.ID
	}
	return ""
}

// Flashing reports whether cutting the power now could leave the machine without firmware.
func (r ClaimRecord) Flashing() bool { return r.Servicing.Job != nil && len(r.Servicing.Job.Flash) > 0 }
