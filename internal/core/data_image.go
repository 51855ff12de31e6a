package core

import (
	"cmp"
	"fmt"
)

const dataImageType = "baremetal_data_image"

// DataImage is an ISO that is wanted in a host's virtual CD drive.
type DataImage struct {
	Host ID
	UID  string
	// HostUUID is from state. It is empty during Create.
	HostUUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *DataImageRecord

	Manager       string
	AdoptExisting bool

	URL       string
	InstallID string
	Reboot    bool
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

// DrivePhase is empty while the image is attached.
type DrivePhase string

const (
	ejecting DrivePhase = "ejecting"
	// inserting is written once the drive has been seen empty, so a data image found in it afterwards is the wanted one.
	inserting DrivePhase = "inserting"
	// removed is a destroy that has only to power the machine on.
	removed DrivePhase = "removed"
)

// DriveFailure is why a change of medium was given up.
type DriveFailure struct {
	Step   string `json:"step"`
	Reason string `json:"reason"`
	Advice string `json:"advice"`
}

func (d DataImage) creating() bool { return d.HostUUID == "" }

func (d DataImage) goal(next func(DataImage, Observed) Step) Goal {
	return Goal{
		Object:  "data image of host " + d.Host.String(),
		NodeRef: cmp.Or(d.HostUUID, d.Host.NodeName()),
		Tenant:  true,
		Next:    func(o Observed) Step { return next(d, o) },
	}
}

// Goal is for Create and Update.
func (d DataImage) Goal() Goal { return d.goal(NextDataImage) }

// RemovalGoal is for Delete.
func (d DataImage) RemovalGoal() Goal { return d.goal(NextDataImageRemoval) }

// Record is the node's record if that is this image's, and else the prior one.
func (d DataImage) Record(n *Node) *DataImageRecord {
	if d.On(n) {
		return n.DataImage
	}
	return d.Prior
}

// On reports whether the node bears this image's record.
func (d DataImage) On(n *Node) bool {
	return n != nil && n.DataImage != nil && n.DataImage.UID == d.UID
}

// Attached reports whether the image is in the drive, as far as is known.
func (d DataImage) Attached(seen Observed) bool {
	if seen.Node == nil {
		return false
	}
	t := newImageTurn(d, seen)
	return t.stillOurs() && t.record.Phase == "" && !t.outdated()
}

// WatchesDrive reports whether a refresh may, and should, ask the BMC what its drive holds.
func (d DataImage) WatchesDrive(n *Node) bool {
	return n != nil && n.DriveReadable() && newImageTurn(d, Observed{Node: n}).stillOurs()
}

// ImportedDataImage is the record that an import starts from. A medium that another tool attached gets a new one.
func ImportedDataImage(seen Observed, uid string) (*DataImageRecord, *Failure) {
	n := seen.Node
	switch {
	case n.DataImage != nil:
		return n.DataImage, nil
	case n.Unreadable == "" && seen.Drive != nil && seen.Drive.Holds == DataMedium:
		return &DataImageRecord{UID: uid, Consumer: n.Consumer(), ClaimUID: n.boundClaim().UID, System: n.systemID()}, nil
	}
	return nil, &Failure{
		Kind: Refused, Object: "data image of host " + n.Label(), Step: "be imported",
		Reason: cmp.Or(n.Unreadable, seen.DriveProblem(), "Ironic knows of no data image on that host"),
		Advice: "Check the id. To attach an image, declare it without importing it.",
	}
}

// NextDataImage is the next step towards the image being in the drive, and the machine's power as it was.
func NextDataImage(want DataImage, seen Observed) Step {
	if seen.Node == nil {
		return refused(attachStep, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	}
	return firstOf(func() Step { return unreadable(seen.Node) }, func() Step {
		return seen.whenAtRest(func(o Observed) Step {
			t := newImageTurn(want, o)
			return firstOf(t.checkTenant, t.checkOnlyOne, t.leaveAlone, t.giveUp, t.checkHost, t.begin, t.change, t.restart, t.complete)
		})
	})
}

const attachStep = "be attached"

// imageTurn is one decision about a data image.
type imageTurn struct {
	Observed
	want DataImage
	// record is the node's if that is this image's, else the prior one, else empty.
	record DataImageRecord
}

func newImageTurn(want DataImage, seen Observed) imageTurn {
	t := imageTurn{Observed: seen, want: want}
	if record := want.Record(seen.Node); record != nil {
		t.record = *record
	}
	if !want.On(seen.Node) {
		t.record.Restart = false // nothing is known any more of a reboot that was under way
	}
	return t
}

func (t imageTurn) save(name string) Step { return do(name, UpdateNode{DataImage: &t.record}) }

// sameTenant reports whether the host is held as it was when the record was written.
func (r DataImageRecord) sameTenant(n *Node) bool {
	if uid := n.boundClaim().UID; uid != "" || r.ClaimUID != "" {
		return uid == r.ClaimUID
	}
	return n.Consumer() == r.Consumer
}

// current is for a record that is on the node. It has seen no undeploy, so it outlives a claim's import or adoption.
func (r DataImageRecord) current(n *Node) bool {
	return r.sameTenant(n) || r.ClaimUID == "" || n.Consumer() == "" || n.Consumer() == r.Consumer
}

// stillOurs reports whether a data image in the drive can only be this one.
func (t imageTurn) stillOurs() bool {
	if t.want.On(t.Node) {
		return t.record.current(t.Node)
	}
	return t.record.UID != "" && t.Node.DataImage == nil && t.record.sameTenant(t.Node) && t.Node.State.deployed()
}

// checkTenant keeps a repair of drift from handing one tenant's data to the next.
func (t imageTurn) checkTenant() Step {
	n := t.Node
	wired := t.want.InstallID != "" && t.want.InstallID == n.systemID()
	if t.record.Identity == "" || t.stillOurs() || t.record.sameTenant(n) || wired || n.Consumer() == "" && !n.HostRecord().External ||
		n.Consumer() == t.record.Consumer {
		return Step{}
	}
	return refused(attachStep, fmt.Sprintf("it was attached for %s, and the host now belongs to %s",
		cmp.Or(t.record.Consumer, externalSystem), cmp.Or(n.Consumer(), externalSystem)),
		"Remove the data image from the configuration. If it is meant for the host's new system too, apply with -replace.")
}

const externalSystem = "an externally provisioned system"

// checkOnlyOne is zero if the node has no other image's record, or one that this image may take over.
func (t imageTurn) checkOnlyOne() Step {
	other := t.Node.DataImage
	if other == nil || other.UID == t.want.UID || other.Abandoned || !other.current(t.Node) {
		return Step{}
	}
	// Ironic has no compare-and-set here: of two that write at once, the one that reads the other's record gives way.
	if t.want.creating() && other.Manager == t.want.Manager && !t.tried(beginStep) && !t.tried(resumeStep) &&
		(other.Unfinished || t.want.AdoptExisting && t.isWanted(*other)) {
		t.record = *other
		t.record.UID = t.want.UID
		return firstOf(func() Step { return t.whilePaused(resumeStep) }, func() Step { return t.save(resumeStep) })
	}
	return stop(Exists, attachStep, fmt.Sprintf("the host already has data image %s, of manager %q, and can have only one", other.URL, other.Manager),
		"Destroy that one first, or change its url. If this resource should own it, add this block, with the resource's "+
			"address, and apply again:\n\n"+t.want.ImportBlock())
}

// ImportBlock is the HCL that imports the image.
func (d DataImage) ImportBlock() string {
	return ImportBlock(dataImageType, d.Host.Name, d.Host.String())
}

// isWanted accepts the redacted URL too, which is all that an import can put into a generated configuration.
func (t imageTurn) isWanted(r DataImageRecord) bool {
	sameURL := r.Identity == "" || r.Identity == t.identity() || r.URL == t.want.URL
	return sameURL && (r.InstallID == "" || t.want.InstallID == "" || r.InstallID == t.want.InstallID)
}

func (t imageTurn) identity() string { return Workload{URL: t.want.URL}.Identity() }

// outdated reports whether an image that was attached must be attached again.
func (t imageTurn) outdated() bool {
	// Where the drive cannot be read, a reinstall is taken to have emptied it.
	blind := t.Drive == nil || t.Drive.Holds == UnknownMedium
	reinstalled := t.record.System != "" && t.record.System != t.Node.systemID()
	return !t.stillOurs() || !t.isWanted(t.record) || !t.Drive.mayHoldData() || blind && reinstalled
}

func (n *Node) systemID() string {
	if install := n.Installed(); install != nil {
		return install.ID
	}
	return ""
}

// leaveAlone lets drift wait while the machine is not ours to touch, and refuses what the user asks for.
func (t imageTurn) leaveAlone() Step {
	refusal := firstOf(func() Step { return t.whilePaused(attachStep) }, func() Step { return t.handsOff(attachStep) })
	if refusal.Action != nil && t.stillOurs() && t.isWanted(t.record) && t.record.Phase == "" && !t.record.Unfinished {
		return finish("")
	}
	return refusal
}

func (t imageTurn) checkHost() Step {
	const redfishAdvice = "A data image needs a Redfish BMC with a virtual CD drive."
	switch n, install := t.Node, t.Node.Installed(); {
	case n.State != Active || n.Parked() || n.releasing() || n.kept():
		return refused(attachStep, fmt.Sprintf("the host is not provisioned: it is %s, in Ironic's state %q", n.Status("").State, n.State),
			"Take host from a claim that has an image, as in baremetal_host_claim.NAME.host, or mark the host as externally_provisioned.")
	case install != nil && install.Workload.Format == LiveISO || n.Deployment.Format == LiveISO:
		return refused(attachStep, "the host runs a live ISO, which needs the virtual CD drive", "Install a disk image, or put the data into the live ISO.")
	case !n.hasVirtualMedia():
		return refused(attachStep, fmt.Sprintf("the host has no virtual media: its management interface is %q", n.Interfaces["management"]), redfishAdvice)
	}
	return firstOf(func() Step { return t.readDrive(driveAdvice) }, func() Step {
		switch {
		case t.Drive.Holds == NoDrive:
			return refused(attachStep, "the host has no virtual media: its BMC lists no CD drive", redfishAdvice)
		case t.Drive.Holds == OtherMedium && !t.tried(insertStep):
			return refused(attachStep, "the host's virtual CD drive holds a medium that is not a data image",
				"The system may be using it. Have it ejected at the BMC, then apply again.")
		}
		return Step{}
	})
}

const (
	beginStep  = "prepare the change of medium"
	resumeStep = "resume"
	noteStep   = "record the failure"
)

// begin announces a change of medium, and whether the machine is to come back on after it.
func (t imageTurn) begin() Step {
	r := &t.record
	underWay := t.want.On(t.Node) && (r.Phase == ejecting || r.Phase == inserting) && r.Failure == nil && t.isWanted(*r)
	if underWay || r.Phase == "" && (t.tried(insertStep) || !t.outdated()) {
		return Step{}
	}
	if t.want.Reboot && t.Node.DisablePowerOff {
		return stop(Invalid, attachStep, "reboot powers the host off, and the host has disable_power_off set",
			"Set reboot = false. If the system must restart to see the image, change a reboot_trigger afterwards.")
	}
	t.describe()
	r.Unfinished, r.Failure, r.Phase = t.want.creating(), nil, ejecting
	r.Identity, r.URL = t.identity(), RedactURLs(t.want.URL)
	r.Restart = r.Restart || t.want.Reboot && t.Node.Power != PowerOff
	if t.Drive.Holds == NoMedium {
		r.Phase = inserting
	}
	return t.save(beginStep)
}

// describe brings up to date those parts of the record that need no change of medium.
func (t *imageTurn) describe() {
	r, n := &t.record, t.Node
	r.UID, r.Manager, r.InstallID, r.Reboot, r.Abandoned = t.want.UID, t.want.Manager, t.want.InstallID, t.want.Reboot, false
	r.Consumer, r.ClaimUID, r.System = n.Consumer(), n.boundClaim().UID, n.systemID()
	if r.Identity == "" {
		r.Identity, r.URL = t.identity(), RedactURLs(t.want.URL)
	}
}

func (t imageTurn) change() Step {
	switch t.record.Phase {
	case ejecting:
		return t.whileOff(func() Step { return t.eject(driveAdvice) }, inserting, "record that the drive is empty")
	case inserting:
		return t.whileOff(func() Step { return t.insert(t.want.URL) }, "", "record that the image is in")
	default:
		return Step{}
	}
}

// whileOff does the work of one phase, with the machine off if it is to restart, and then records the next phase.
func (t imageTurn) whileOff(work func() Step, next DrivePhase, name string) Step {
	if t.record.Restart && t.want.Reboot && t.Node.Power != PowerOff {
		return t.switchOff(Soft).with(Reboots)
	}
	step := work()
	if failure, ok := step.Action.(*Failure); ok {
		t.record.Failure = &DriveFailure{failure.Step, t.Node.hideBMC(failure.Reason), failure.Advice}
		return t.save(noteStep)
	} else if step.Action != nil {
		return step
	}
	t.record.Phase = next
	t.record.Unfinished = t.record.Unfinished && (next != "" || t.record.Restart)
	return t.save(name)
}

// giveUp reports this run's failure once the machine is back on: a bad URL must not leave a system down.
func (t imageTurn) giveUp() Step {
	failure := t.record.Failure
	if failure == nil || !t.tried(noteStep) {
		return Step{}
	}
	return firstOf(t.restart, func() Step { return failed(failure.Step, failure.Reason, failure.Advice) })
}

// restart powers the machine on again, unless somebody has asked meanwhile for it to stay off.
func (t imageTurn) restart() Step {
	if !t.record.Restart {
		return Step{}
	}
	n, online := t.Node, t.Node.HostRecord().Power.Online
	if n.inUse() {
		online = n.boundClaim().Power.Online
	}
	if n.Power != PowerOn && len(n.Holds()) == 0 && (online == nil || *online) {
		return t.switchOn()
	}
	t.record.Restart, t.record.Unfinished = false, t.record.Unfinished && t.record.Phase != ""
	return t.save("record the reboot")
}

func (t imageTurn) complete() Step {
	t.describe()
	t.record.Unfinished = false
	if same(t.Node.DataImage, &t.record) {
		return Step{}
	}
	return t.save("record the result")
}

// offForDataImage keeps a host or claim from powering on a machine in the middle of a data image's reboot, which
// would then have to be done again.
func (n *Node) offForDataImage() Step {
	r := n.DataImage
	if r == nil || !r.Restart || r.Failure != nil || r.Phase != ejecting && r.Phase != inserting {
		return Step{}
	}
	return finish(fmt.Sprintf("Host %s is off because manager %q has begun to change its data image, and applying that "+
		"baremetal_data_image powers it on. To power it on regardless, change reboot_trigger.", n.Label(), r.Manager))
}
