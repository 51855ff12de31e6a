package node

// RescueRecord is what a rescue keeps on its host's node. An undeploy erases it. It is stored in Ironic and in
// Terraform state, so its JSON names are a released format.
type RescueRecord struct {
	UID        string `json:"uid"`
	Manager    string `json:"manager"`
	Unfinished bool   `json:"unfinished,omitempty"`

	Kind RescueKind `json:"kind"`
	// Identity stands for the ISO's URL, and URL is that URL redacted.
	Identity        string `json:"identity,omitempty"`
	URL             string `json:"url,omitempty"`
	PasswordVersion string `json:"password_version,omitempty"`

	// Consumer and System say whose system is being rescued, and which install of it.
	Consumer string `json:"consumer,omitempty"`
	System   string `json:"system,omitempty"`

	Phase RescuePhase `json:"phase,omitempty"`
	// Armed is set before the machine is told to boot the ISO. Until then, only the installed system can be running.
	Armed bool `json:"armed,omitempty"`
	// From is the node's state before the ramdisk was requested.
	From State `json:"from,omitempty"`
	// Power is the last power change before the ramdisk was requested, and then the one that booted it.
	Power Instant `json:"power,omitempty"`
}

// RescueKind says what the machine boots in place of its system.
type RescueKind string

// Kinds of rescue.
const (
	RescueByISO     RescueKind = "iso"
	RescueByRamdisk RescueKind = "ramdisk"
)

// RescuePhase is stored before the work that it names, so that no boot is done twice. It is empty while the rescue
// system runs.
type RescuePhase string

// Phases on the way into a rescue, and then on the way out.
const (
	RescueEjecting RescuePhase = "ejecting"
	// RescueInserting is stored once the drive has been seen empty, so a medium found in it afterwards is the ISO.
	RescueInserting RescuePhase = "inserting"
	RescueStopping  RescuePhase = "stopping"
	RescueStarting  RescuePhase = "starting"

	RescueLeaving RescuePhase = "leaving"
	// RescueReturning is stored once the machine can boot nothing but its installed system.
	RescueReturning RescuePhase = "returning"
)

// Ending reports whether a destroy has begun.
func (r RescueRecord) Ending() bool { return r.Phase == RescueLeaving || r.Phase == RescueReturning }

// SurvivesPowerOff reports whether powering the machine on boots the rescue system. The ramdisk is booted only once.
func (r RescueRecord) SurvivesPowerOff() bool { return r.Kind == RescueByISO && r.Phase == "" }

// Rescued reports whether Ironic has the node in, or on its way into or out of, its own rescue ramdisk.
func (s State) Rescued() bool {
	return s.In(Rescuing, RescueWait, Rescue, RescueFailed, Unrescuing, UnrescueFailed)
}

// CurrentRescue is the record of a baremetal_rescue of the system that is installed now, or nil. A rebuild by a
// provider that knows no rescues leaves a record that no longer counts.
func (n *Node) CurrentRescue() *RescueRecord {
	r := n.Rescue
	if r == nil || !n.State.Running() {
		return nil
	}
	if system := n.SystemID(); r.System != "" && system != "" && system != r.System {
		return nil
	}
	return r
}

// InRescue is true from the moment that a rescue is announced until the installed system has been booted again. It
// covers both kinds, and a rescue that somebody began with Ironic's own client.
func (n *Node) InRescue() bool { return n.CurrentRescue() != nil || n.State.Rescued() }

// WithoutRescue is the node as it will be once its baremetal_rescue has been destroyed, apart from its power.
func (n *Node) WithoutRescue() *Node {
	after := *n
	if n.CurrentRescue() != nil && n.State.Rescued() {
		after.State, after.TargetState = Active, ""
	}
	after.Rescue = nil
	return &after
}

// HasRescueRamdisk reports whether Ironic can boot a real rescue ramdisk on the machine.
func (n *Node) HasRescueRamdisk() bool { return n.Interfaces["rescue"] == "agent" }
