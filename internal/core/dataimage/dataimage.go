package dataimage

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const dataImageType = "baremetal_data_image"

// Spec is an ISO that is wanted in a host's virtual CD drive.
type Spec struct {
	Host spec.ID
	UID  string
	// HostUUID is from state. It is empty during Create.
	HostUUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *node.DataImageRecord

	Manager       string
	AdoptExisting bool

	URL       string
	InstallID string
	Reboot    bool
}

func (s Spec) creating() bool { return s.HostUUID == "" }

func (s Spec) goal(next func(Spec, step.Observed) step.Step, resumesTurn bool) step.Goal {
	return group.TakingTurns(step.Goal{
		Object:  "data image of host " + s.Host.String(),
		NodeRef: cmp.Or(s.HostUUID, s.Host.NodeName()),
		Record:  step.DataImageRecord, UID: s.UID, Lock: node.LockTrait(s.UID),
		Tenant: true,
		Next:   func(o step.Observed) step.Step { return next(s, o) },
	}, s.Manager, resumesTurn)
}

// Goal is for Create and Update.
func (s Spec) Goal() step.Goal { return s.goal(Next, s.Reboot) }

// RemovalGoal is for Delete. It leaves an earlier run's turn to the claim. Terraform updates the claim only after this destroy,
// so to wait here for a system that never gets ready would keep off the reinstall that mends it.
func (s Spec) RemovalGoal() step.Goal { return s.goal(NextRemoval, false) }

// Record is the node's record if that is this image's, and else the prior one.
func (s Spec) Record(n *node.Node) *node.DataImageRecord {
	if s.On(n) {
		return n.DataImage
	}
	return s.Prior
}

// On reports whether the node bears this image's record.
func (s Spec) On(n *node.Node) bool {
	return n != nil && n.DataImage != nil && n.DataImage.UID == s.UID
}

// Attached reports whether the image is in the drive, as far as is known.
func (s Spec) Attached(seen step.Observed) bool {
	if seen.Node == nil {
		return false
	}
	d := decide(s, seen)
	rescue := seen.Node.CurrentRescue()
	return d.stillOurs() && d.record.Phase == "" && !d.outdated() && (rescue == nil || rescue.Kind != node.RescueByISO)
}

// DriveQuestion is what a refresh asks the BMC about its drive. It reports false if a refresh may not, or need not, ask.
func (s Spec) DriveQuestion(n *node.Node) (q step.ReadDrive, asks bool) {
	return q, n != nil && n.DriveReadable() && decide(s, step.Observed{Node: n}).stillOurs()
}

// Imported is the record that an import starts from. A medium that another tool attached gets a new one.
func Imported(seen step.Observed, uid string) (*node.DataImageRecord, *step.Failure) {
	n := seen.Node
	switch {
	case n.DataImage != nil:
		return n.DataImage, nil
	case n.Unreadable == "" && seen.Drive != nil && seen.Drive.Medium == step.DataMedium:
		return &node.DataImageRecord{UID: uid, Consumer: n.Consumer(), ClaimUID: n.BoundClaim().UID, System: n.SystemID()}, nil
	}
	return nil, &step.Failure{
		Kind: step.Refused, Object: "data image of host " + n.Label(), Step: "be imported",
		Reason: cmp.Or(n.Unreadable, seen.DriveProblem(), "Ironic knows of no data image on that host"),
		Advice: "Check the id. To attach an image, declare it without importing it.",
	}
}

// Next is the next step towards the image being in the drive, and the machine's power as it was.
func Next(want Spec, seen step.Observed) step.Step {
	if seen.Node == nil {
		return step.Refuse(attachStep, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	}
	return step.CheckReadable(seen.Node).OrElse(func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step {
			d := decide(want, o)
			return step.FirstOf(d.checkTenant, d.checkOnlyOne, d.leaveAlone, d.giveUp, d.checkHost, d.begin, d.placeRecord, d.change, d.restart, d.complete)
		})
	})
}

const attachStep = "be attached"

// decision is one decision about a data image.
type decision struct {
	step.Observed
	want Spec
	// record is the node's if that is this image's, else the prior one, else empty.
	record node.DataImageRecord
}

func decide(want Spec, seen step.Observed) decision {
	d := decision{Observed: seen, want: want}
	if record := want.Record(seen.Node); record != nil {
		d.record = *record
	}
	if !want.On(seen.Node) {
		d.record.Restart = false // nothing is known any more of a reboot that was under way
	}
	return d
}

func (d decision) save(name string) step.Step {
	return step.Do(name, step.UpdateNode{DataImage: &d.record})
}

// stillOurs reports whether a data image in the drive can only be this one.
func (d decision) stillOurs() bool {
	if d.want.On(d.Node) {
		return d.record.IsCurrent(d.Node)
	}
	return d.record.UID != "" && d.Node.DataImage == nil && d.record.HasSameTenant(d.Node) && d.Node.State.Deployed()
}

// checkTenant keeps a repair of drift from handing one tenant's data to the next.
func (d decision) checkTenant() step.Step {
	n := d.Node
	wired := d.want.InstallID != "" && d.want.InstallID == n.SystemID()
	if d.record.Identity == "" || d.stillOurs() || d.record.HasSameTenant(n) || wired || n.Consumer() == "" && !n.HostRecord().External ||
		n.Consumer() == d.record.Consumer {
		return step.Step{}
	}
	return step.Refuse(attachStep, fmt.Sprintf("it was attached for %s, and the host now belongs to %s",
		cmp.Or(d.record.Consumer, externalSystem), cmp.Or(n.Consumer(), externalSystem)),
		"Remove the data image from the configuration. If it is meant for the host's new system too, apply with -replace.")
}

const externalSystem = "an externally provisioned system"

// checkOnlyOne is zero if the node has no other image's record, or one that this image may take over.
func (d decision) checkOnlyOne() step.Step {
	other := d.Node.DataImage
	if other == nil || other.UID == d.want.UID || other.Abandoned || !other.IsCurrent(d.Node) {
		return step.Step{}
	}
	if d.want.creating() {
		obstacle, question := contend.Create{Manager: d.want.Manager, AdoptExisting: d.want.AdoptExisting}.Meet(d.Observed, contend.Namesake{
			UID: other.UID, Manager: other.Manager, Unfinished: other.Unfinished, Revision: d.Node.Revisions.DataImage, Matches: d.isWanted(*other),
		})
		if obstacle == "" {
			d.record = *other
			d.record.UID = d.want.UID
			return d.WhilePaused(resumeStep).Or(question).Or(d.save(resumeStep))
		}
	}
	return step.Stop(step.Exists, attachStep, fmt.Sprintf("the host already has data image %s, of manager %q, and can have only one", other.URL, other.Manager),
		"Destroy that one first, or change its url. "+step.TakeOverAdvice(d.want.creating(), d.want.ImportBlock()))
}

// ImportBlock is the HCL that imports the image.
func (s Spec) ImportBlock() string {
	return step.ImportBlock(dataImageType, s.Host.Name, s.Host.String())
}

// isWanted accepts the redacted URL too, which is all that an import can put into a generated configuration.
func (d decision) isWanted(r node.DataImageRecord) bool {
	sameURL := r.Identity == "" || r.Identity == d.identity() || r.URL == d.want.URL
	return sameURL && (r.InstallID == "" || d.want.InstallID == "" || r.InstallID == d.want.InstallID)
}

func (d decision) identity() string { return spec.Workload{URL: d.want.URL}.Identity() }

// outdated reports whether an image that was attached must be attached again.
func (d decision) outdated() bool {
	// Where the drive cannot be read, a reinstall is taken to have emptied it.
	blind := d.Drive == nil || d.Drive.Medium == step.UnknownMedium
	reinstalled := d.record.System != "" && d.record.System != d.Node.SystemID()
	return !d.stillOurs() || !d.isWanted(d.record) || !d.Drive.MayHaveData() || blind && reinstalled
}

// leaveAlone stops the run while the host is paused, detached, in maintenance or in rescue. Drift then waits with no error,
// and a change of the configuration is refused.
func (d decision) leaveAlone() step.Step {
	refusal := d.WhilePaused(attachStep).Or(d.HandsOff(attachStep)).Or(d.WhileRescued(attachStep))
	if refusal.Action != nil && d.stillOurs() && d.isWanted(d.record) && d.record.Phase == "" && !d.record.Unfinished {
		return step.Done("")
	}
	return refusal
}

func (d decision) checkHost() step.Step {
	const redfishAdvice = "A data image needs a Redfish BMC with a virtual CD drive."
	switch n, install := d.Node, d.Node.Installed(); {
	case n.State.Rescued():
		return step.Refuse(attachStep, "host "+n.Label()+" is in rescue", step.RescueAdvice(n))
	case n.State != node.Active || n.Custody() == node.Parked || n.Custody().InRelease() || n.IsKept():
		return step.Refuse(attachStep, fmt.Sprintf("the host is not provisioned: it is %s, in Ironic's state %q", n.Status("").State, n.State),
			"Take host from a claim that has an image, as in baremetal_host_claim.NAME.host, or mark the host as externally_provisioned.")
	case install != nil && install.Workload.Format == spec.LiveISO || n.Deployment.Format == spec.LiveISO:
		return step.Refuse(attachStep, "the host runs a live ISO, which needs the virtual CD drive", "Install a disk image, or put the data into the live ISO.")
	case !n.HasVirtualMedia():
		return step.Refuse(attachStep, fmt.Sprintf("the host has no virtual media: its management interface is %q", n.Interfaces["management"]), redfishAdvice)
	}
	return d.ReadDrive(step.DriveAdvice).OrElse(func() step.Step {
		switch {
		case d.Drive.Medium == step.NoDrive:
			return step.Refuse(attachStep, "the host has no virtual media: its BMC lists no CD drive", redfishAdvice)
		case d.Drive.Medium == step.OtherMedium && !d.Tried(step.InsertKey):
			return step.Refuse(attachStep, "the host's virtual CD drive holds a medium that is not a data image",
				"The system may be using it. Have it ejected at the BMC, then apply again.")
		}
		return step.Step{}
	})
}

const (
	beginStep  = "prepare the change of medium"
	resumeStep = "resume"

	noteKey step.Key = "note failure"
)

// begin announces a change of medium, and whether the machine is to come back on after it.
func (d decision) begin() step.Step {
	r := &d.record
	underWay := d.want.On(d.Node) && (r.Phase == node.Ejecting || r.Phase == node.Inserting) && r.Failure == nil && d.isWanted(*r)
	if underWay || r.Phase == "" && (d.Tried(step.InsertKey) || !d.outdated()) {
		return step.Step{}
	}
	if d.want.Reboot && d.Node.DisablePowerOff {
		return step.Stop(step.Invalid, attachStep, "reboot powers the host off, and the host has disable_power_off set",
			"Set reboot = false. If the system must restart to see the image, change a reboot_trigger afterwards.")
	}
	d.describe()
	r.Unfinished, r.Failure, r.Phase = d.want.creating(), nil, node.Ejecting
	r.Identity, r.URL = d.identity(), spec.RedactURLs(d.want.URL)
	r.Restart = r.Restart || d.want.Reboot && d.Node.Power != node.PowerOff
	if d.Drive.Medium == step.NoMedium {
		r.Phase = node.Inserting
	}
	return d.save(beginStep)
}

// describe brings up to date those parts of the record that need no change of medium.
func (d *decision) describe() {
	r, n := &d.record, d.Node
	r.UID, r.Manager, r.InstallID, r.Reboot, r.Abandoned = d.want.UID, d.want.Manager, d.want.InstallID, d.want.Reboot, false
	r.Consumer, r.ClaimUID, r.System = n.Consumer(), n.BoundClaim().UID, n.SystemID()
	if r.Identity == "" {
		r.Identity, r.URL = d.identity(), spec.RedactURLs(d.want.URL)
	}
}

func (d decision) change() step.Step {
	switch d.record.Phase {
	case node.Ejecting:
		return d.whileOff(func() step.Step { return d.Eject(step.DriveAdvice) }, node.Inserting, "record that the drive is empty")
	case node.Inserting:
		return d.whileOff(func() step.Step { return d.Insert(d.want.URL) }, "", "record that the image is in")
	default:
		return step.Step{}
	}
}

// whileOff does the work of one phase, with the machine off if it is to restart, and then records the next phase.
func (d decision) whileOff(work func() step.Step, next node.DrivePhase, name string) step.Step {
	if d.record.Restart && d.want.Reboot && d.Node.Power != node.PowerOff {
		return d.SwitchOff(spec.Soft)
	}
	s := work()
	if failure, ok := s.Action.(*step.Failure); ok {
		d.record.Failure = &node.DriveFailure{Step: failure.Step, Reason: d.Node.HideBMC(failure.Reason), Advice: failure.Advice}
		return d.save("record the failure").As(noteKey)
	} else if s.Action != nil {
		return s
	}
	d.record.Phase = next
	d.record.Unfinished = d.record.Unfinished && (next != "" || d.record.Restart)
	return d.save(name)
}

// giveUp reports this run's failure once the machine is back on: a bad URL must not leave a system down.
func (d decision) giveUp() step.Step {
	failure := d.record.Failure
	if failure == nil || !d.Tried(noteKey) {
		return step.Step{}
	}
	return step.FirstOf(d.restart, func() step.Step { return step.Fail(failure.Step, failure.Reason, failure.Advice) })
}

// restart powers the machine on again, unless somebody has asked meanwhile for it to stay off.
func (d decision) restart() step.Step {
	if !d.record.Restart {
		return step.Step{}
	}
	n, online := d.Node, d.Node.HostRecord().Power.Online
	if n.Custody().InUse() {
		online = n.BoundClaim().Power.Online
	}
	if n.Power != node.PowerOn && len(n.PowerHolds()) == 0 && (online == nil || *online) {
		return d.SwitchOn()
	}
	d.record.Restart, d.record.Unfinished = false, d.record.Unfinished && d.record.Phase != ""
	return d.save("record the reboot")
}

// placeRecord writes a new record a second time, before the drive is touched. If another image's first write has replaced
// the record meanwhile, Ironic refuses this write.
func (d decision) placeRecord() step.Step {
	if d.Node.Revisions.DataImage.First && d.want.On(d.Node) {
		return d.save("confirm its record")
	}
	return step.Step{}
}

func (d decision) complete() step.Step {
	before := d.record
	d.describe()
	if d.record.Unfinished = false; before.ClaimUID != "" && before.ClaimUID == d.record.ClaimUID {
		d.record.Consumer = before.Consumer // a claim's new name is no change of the image, and must not show in its plan
	}
	if spec.Same(d.Node.DataImage, &d.record) && !d.Node.Revisions.DataImage.First {
		return step.Step{}
	}
	return d.save("record the result")
}
