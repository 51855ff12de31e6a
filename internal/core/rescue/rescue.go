package rescue

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Spec is a rescue system that a host is to run.
type Spec struct {
	Host spec.ID
	UID  string
	// HostUUID is from state. It is empty during Create.
	HostUUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *node.RescueRecord

	Manager       string
	AdoptExisting bool

	Kind                      node.RescueKind
	ISOURL                    string
	Password, PasswordVersion string
	Mode                      spec.RebootMode

	// Undoing is for the end of a rescue that could not begin. Unlike a destroy, it must not give up on a detached host.
	Undoing bool
}

func (s Spec) creating() bool { return s.HostUUID == "" }

func (s Spec) goal(next func(Spec, step.Observed) step.Step) step.Goal {
	return step.Goal{
		Object:  "rescue of host " + s.Host.String(),
		NodeRef: cmp.Or(s.HostUUID, s.Host.NodeName()),
		// The lock is not named after the uid, so that a create which was killed does not hold up the next one.
		Record: step.RescueRecord, UID: s.UID, Lock: node.LockTrait("rescue " + s.Manager),
		Tenant: true,
		Next:   func(o step.Observed) step.Step { return next(s, o) },
	}
}

// Goal is for Create and Update.
func (s Spec) Goal() step.Goal { return s.goal(Next) }

// EndGoal is for Delete.
func (s Spec) EndGoal() step.Goal { return s.goal(NextEnd) }

// ImportBlock is the HCL that imports the rescue.
func (s Spec) ImportBlock() string {
	return step.ImportBlock("baremetal_rescue", s.Host.Name, s.Host.String())
}

// decision is one decision about a rescue.
type decision struct {
	step.Observed
	want Spec
	// record is the node's if that is this rescue's, else the prior one, else empty.
	record node.RescueRecord
}

func decide(want Spec, seen step.Observed) decision {
	d := decision{Observed: seen, want: want}
	if record := want.Record(seen.Node); record != nil {
		d.record = *record
	}
	return d
}

func (d decision) save(name string) step.Step {
	return step.Do(name, step.UpdateNode{Rescue: &d.record})
}

func (d decision) enter(phase node.RescuePhase, name string) step.Step {
	d.record.Phase = phase
	return d.save(name)
}

const (
	beginStep  = "begin"
	resumeStep = "resume"
)

// Next is the next step towards a machine that runs the rescue system.
func Next(want Spec, seen step.Observed) step.Step {
	switch {
	case seen.Node == nil && want.creating():
		return step.Refuse(beginStep, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	case seen.Node == nil:
		return decide(want, seen).stayOver()
	}
	return step.CheckReadable(seen.Node).OrElse(func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step {
			d := decide(want, o)
			return step.FirstOf(d.readDrive, d.stayOver, d.checkOnlyOne, d.leaveAlone, d.checkHost, d.begin, d.boot, d.complete)
		})
	})
}

// stayOver ends the run if something else has ended the rescue. Starting the rescue again, as a repair of drift, could take
// down a system that was installed since.
func (d decision) stayOver() step.Step {
	if d.want.creating() && d.Run.WroteRecord && d.Node.Rescue == nil {
		return step.Fail(beginStep, "its record has gone from the node, so the host was released or reinstalled meanwhile", "Plan again.")
	}
	if d.want.creating() || d.inForce() {
		return step.Step{}
	}
	return step.Done(d.whyOver() + " Remove the rescue from the configuration, or apply with -replace to rescue what is on the host now.")
}

// checkOnlyOne is zero if the node is in no other rescue, or in one that this rescue may take over.
func (d decision) checkOnlyOne() step.Step {
	n, other := d.Node, d.Node.CurrentRescue()
	var reason string
	switch {
	case other == nil && d.want.creating() && n.State.Rescued():
		reason = fmt.Sprintf("somebody has begun a rescue with Ironic's own client: the node is in state %q", n.State)
	case other == nil || other.UID == d.want.UID:
		return step.Step{}
	default:
		obstacle, question := contend.Create{Manager: d.want.Manager, AdoptExisting: d.want.AdoptExisting}.Meet(d.Observed, contend.Namesake{
			UID: other.UID, Manager: other.Manager, Unfinished: other.Unfinished, Revision: n.Revisions.Rescue, Matches: d.isWanted(*other),
		})
		if obstacle == "" && d.want.creating() && other.Kind == d.want.Kind {
			d.record = *other
			d.record.UID = d.want.UID
			return d.WhilePaused(resumeStep).Or(question).Or(d.save(resumeStep))
		}
		reason = fmt.Sprintf("the host is in rescue already, for manager %q", other.Manager)
	}
	return step.Stop(step.Exists, beginStep, reason, "A host has one rescue at most, so end that one first. "+
		step.TakeOverAdvice(d.want.creating(), d.want.ImportBlock()))
}

// leaveAlone stops the run while the host is paused, detached, in maintenance or held off. Drift then waits with no error,
// and a change of the configuration is refused.
func (d decision) leaveAlone() step.Step {
	refusal := d.CheckAccess(beginStep).Or(d.WhileHeld(beginStep))
	if r := d.record; refusal.Failed() && r.UID != "" && r.Phase == "" && d.isWanted(r) {
		return step.Done("")
	}
	return refusal
}

// checkHost checks all that can be known before the machine is touched.
func (d decision) checkHost() step.Step {
	n, claim := d.Node, d.Node.BoundClaim()
	switch install := n.Installed(); {
	case !n.State.Running() || n.Custody() == node.Parked:
		return step.Refuse(beginStep, fmt.Sprintf("the host is not provisioned: it is %s, in Ironic's state %q", n.ProvisioningState(), n.State),
			"Take host from a claim that has an image, as in baremetal_host_claim.NAME.host, or mark the host as externally_provisioned.")
	case d.record.UID != "" && d.record.Phase == "" && !d.outdated():
		return step.Step{}
	case n.Custody().InRelease() || n.IsKept() || claim.Pending != nil && !n.PendingDone():
		return step.Refuse(beginStep, "its claim has begun to reinstall or release the host", "Apply the claim first, to finish or to withdraw that.")
	case claim.Servicing.Job != nil || n.HostRecord().Servicing.Job != nil || n.State == node.ServiceFailed:
		return step.Refuse(beginStep, "a change of the host's firmware is unfinished", "Apply its claim, or the host if it has none, first.")
	case install != nil && install.Workload.Format == spec.LiveISO || n.Deployment.Format == spec.LiveISO:
		return step.Refuse(beginStep, "the host runs a live ISO, so it has no installed system to return to",
			"To boot another ISO, change the claim's image.")
	case d.want.Kind == node.RescueByISO:
		return d.ClearFault(step.PowerAdvice).OrElse(d.checkISO)
	}
	return step.FirstOf(d.clearFault, d.checkRamdisk)
}

// isWanted accepts the redacted URL too, which is all that an import can put into a generated configuration.
func (d decision) isWanted(r node.RescueRecord) bool {
	sameSource := r.Identity == d.identity() || r.URL != "" && r.URL == d.want.ISOURL
	return r.Identity == "" || sameSource && !spec.Fires(d.want.PasswordVersion, r.PasswordVersion)
}

func (d decision) identity() string {
	return cmp.Or(spec.Workload{URL: d.want.ISOURL}.Identity(), string(node.RescueByRamdisk))
}

// outdated reports whether a rescue system that was booted must be booted again.
func (d decision) outdated() bool { return !d.isWanted(d.record) || !d.runs() }

// begin announces a boot of the rescue system. From then on the host's other resources leave the machine alone.
func (d decision) begin() step.Step {
	r := &d.record
	underWay := r.Phase != "" && !r.Ending() && d.isWanted(*r) && d.want.On(d.Node) && d.inForce()
	if underWay || r.UID != "" && r.Phase == "" && !d.outdated() {
		return step.Step{}
	}
	if r.UID != "" && r.Phase == "" && d.Run.Tried[bootedKey] > 0 {
		return step.Fail(beginStep, "the rescue system was booted, and has been stopped at once by something else", "Find out what, then apply again.")
	}
	phase := node.RescueStopping
	if d.want.Kind == node.RescueByISO {
		phase = d.firstISOPhase()
	}
	r.Unfinished, r.Identity = d.want.creating(), ""
	d.describe()
	return d.enter(phase, "announce the rescue")
}

// describe brings up to date those parts of the record that need no boot.
func (d *decision) describe() {
	r := &d.record
	r.UID, r.Manager, r.Kind, r.PasswordVersion = d.want.UID, d.want.Manager, d.want.Kind, d.want.PasswordVersion
	r.Consumer, r.System = d.Node.Consumer(), d.Node.SystemID()
	if r.Identity == "" {
		r.Identity, r.URL = d.identity(), spec.RedactURLs(d.want.ISOURL)
	}
}

func (d decision) boot() step.Step {
	if d.want.Kind == node.RescueByISO {
		return d.bootISO()
	}
	return d.bootRamdisk()
}

const bootedKey step.Key = "booted"

func (d decision) recordBoot() step.Step {
	d.record.Unfinished, d.record.From, d.record.Power = false, "", d.Node.PowerChangedAt
	return d.enter("", "record that the rescue system was booted").As(bootedKey)
}

func (d decision) complete() step.Step {
	before := d.record
	if d.describe(); before.System != "" && before.System == d.record.System {
		d.record.Consumer = before.Consumer // a claim's new name is no change of the rescue, and must not show in its plan
	}
	if spec.Same(d.Node.Rescue, &d.record) {
		return step.Step{}
	}
	return d.save("record the result")
}
