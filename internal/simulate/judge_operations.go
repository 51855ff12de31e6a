package simulate

import (
	"cmp"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges what plans and operations report, against the machines.

// planFacts are the machines as they were when a plan was made.
type planFacts struct {
	// machineOf finds a machine by the UUID of its host's node.
	machineOf map[string]*machineFacts
	disks     map[*machineFacts][]datacenter.Disk
	// erasedByHost says that the last thing done to the disks was the work of their host, which an apply may only record.
	erasedByHost map[*machineFacts]bool
	// busy says that Ironic was at work when the plan began or ended, so the plan may be out of date.
	busy bool
}

func (j *judge) planning(plan *savedPlan) { plan.facts.busy = j.model.Busy() }

func (j *judge) planned(r *process, plan *savedPlan) {
	j.enter()
	defer j.leave()
	plan.facts = planFacts{map[string]*machineFacts{}, map[*machineFacts][]datacenter.Disk{}, map[*machineFacts]bool{}, plan.facts.busy || j.model.Busy()}
	for _, m := range j.machines {
		plan.facts.disks[m], plan.facts.erasedByHost[m] = m.Disks(), m.erasedByHostAt.After(m.installedAt)
		if view, found := j.model.Node(m.node); found {
			m.uuids = append(slices.DeleteFunc(m.uuids, func(id string) bool { return id == view.UUID }), view.UUID)
		}
		for _, id := range m.uuids {
			plan.facts.machineOf[id] = m
		}
	}
	if plan.Failed() || r.step.Arguments["target"] != "" {
		return // state has not been refreshed in full
	}
	for _, address := range sortedAddresses(plan.State.Objects) {
		object := plan.State.Objects[address]
		j.checkSecrets("state", object.Private())
		op := r.actor.subject(address)
		switch state := object.Instance.(type) {
		case terraform.HostState:
			j.checkNotRestored(op, state.Existing(state.Spec).IronicIsBehind(state.Memory.Node))
			if !plan.facts.busy && j.undisturbedSince(plan.at, r.actor) && state.Memory.Node != nil && state.Memory.Witness == nil {
				j.checkDisksReport(j.machine(nameOf(address)), op, state.Memory.Node)
			}
		case terraform.ClaimState:
			isBehind := state.Existing(state.Spec).IronicIsBehind(state.Node())
			j.checkNotRestored(op, isBehind && !j.excusesLostRecord(j.machine(state.Host.Name)))
			if !plan.facts.busy && j.undisturbedSince(plan.at, r.actor) {
				j.checkInstalledReport(op, state, plan)
			}
		}
	}
}

// checkNotRestored fails a report that Ironic has gone back in time when it has not. A lost write looks like that.
func (j *judge) checkNotRestored(op *operation, reportsRestore bool) {
	if reportsRestore && !j.rewound && !j.deliveredLate {
		j.broken(op, ReportsAreTrue, "a plan reports a restore that has not happened", "%s of %s", op.Address, op.process.actor.name)
	}
}

// excusesLostRecord reports whether a PATCH that outlasted an install may have brought back an earlier record of its claim.
func (j *judge) excusesLostRecord(m *machineFacts) bool {
	return m != nil && m.tenure != nil && m.tenure.outlasted && j.excuses(patchOutlasts)
}

// checkDisksReport holds what a host says of its disks, and its last_erase, to the disks.
func (j *judge) checkDisksReport(m *machineFacts, op *operation, n *node.Node) {
	if m.misaddressed || m.behind {
		return
	}
	if last := n.LastErase(); last != nil && last.Mode == spec.CleanFull && m.fullErases == 0 && (!m.abortEverHidden || !j.excuses(abortUnseen)) {
		j.broken(op, ReportsAreTrue, "last_erase tells of a full erase that did not happen", "%s", m.Name)
	}
	if last := n.LastErase(); last != nil && !j.wasErasedAround(m, last.Time) && (!m.abortEverHidden || !j.excuses(abortUnseen)) {
		j.broken(op, ReportsAreTrue, "last_erase tells of an erase between two installs that had none", "%s at %s", m.Name, last.Time)
	}
	if left := j.leftOn(m, m.Disks(), n.Disks()); left != "" && !j.excusesAbort(m) {
		j.broken(op, ReportsAreTrue, "a host reports its disks as erased, and they are not", "%s still has %s", m.Name, left)
	}
}

// wasErasedAround reports whether the disks were erased after the last image that was written before this second, and before
// the first that was written after it.
func (j *judge) wasErasedAround(m *machineFacts, second time.Time) (erased bool) {
	for _, event := range j.model.Events(0) {
		switch {
		case event.Machine != m.Name:
		case event.Kind == datacenter.ErasedMetadata || event.Kind == datacenter.ErasedFully:
			erased = true
		case event.Kind == datacenter.WroteImage && event.At.Before(second):
			erased = false
		case event.Kind == datacenter.WroteImage && event.At.After(second.Add(time.Second)):
			return erased
		}
	}
	return erased
}

func (j *judge) excusesAbort(m *machineFacts) bool {
	if m.abortHidden {
		j.expose(m.Disks(), abortUnseen)
	}
	return m.abortHidden && j.excuses(abortUnseen)
}

// leftOn names something that the disks had before and still have, although the erase should have removed it.
func (j *judge) leftOn(m *machineFacts, before []datacenter.Disk, erased node.Disks) string {
	for _, disk := range m.erasable() {
		for _, former := range before {
			if erased >= node.DisksWiped && disk.System != nil && disk.System == former.System {
				return "a system on " + disk.Serial
			}
			for _, mark := range former.Owners {
				if erased == node.DisksErased && slices.Contains(disk.Owners, mark) && (j.exposed[mark] != byHand || !j.excuses(byHand)) {
					return mark + " on " + disk.Serial
				}
			}
		}
	}
	return ""
}

func (j *judge) began(op *operation) {
	j.enter()
	defer j.leave()
	j.operations[op.label], j.lastOf[op.holder()], j.active = op, op, append(j.active, op)
	if claim, isClaim := op.claim(); isClaim {
		j.beginClaim(op, claim)
	} else if kindOf(op.Address) == "host" {
		j.beginHost(j.machine(nameOf(op.Address)), op)
	} else if hold, isHold := op.Prior.(terraform.HoldState); isHold {
		successor, _ := op.process.actor.currentState().Objects[op.Address].Instance.(terraform.HoldState)
		if op.Deposed && op.Replacing && successor.HostUUID == hold.HostUUID {
			return // the hold is its replacement's now
		}
		for _, m := range j.machines {
			m.holds = slices.DeleteFunc(m.holds, func(key string) bool { return key == hold.Spec.Key })
		}
	}
}

func (j *judge) beginClaim(op *operation, claim terraform.Claim) {
	if m := op.plan.facts.machineOf[op.HostUUID]; m != nil && op.Action == terraform.Destroy {
		m.releaseOpen = true
	}
	for _, m := range j.machines {
		t := m.tenure
		if t.owns(op) && !claim.Protected {
			t.protected = false
		}
		if t.owns(op) && claim.Rollout.Drain.IsZero() {
			t.drained = false
		}
		switch {
		case !t.owns(op):
		case op.Action == terraform.Destroy:
			t.leaving = t.leaving || op.plan.facts.machineOf[op.HostUUID] == m
		case op.Action == terraform.Create:
			t.mayRepeat = true
			t.erasedUnseen = t.erasedUnseen || op.process.step.yes("adopt") && j.rewound && t.system == nil // as for an import
		default:
			t.askedAnew = t.askedAnew || t.install != installOf(claim)
			t.rebootAsked = t.rebootAsked || claim.Power.RebootTrigger != t.rebootedFor
			t.mayRepeat = t.mayRepeat || t.install != installOf(claim) || !isOnline(claim.Power)
			if !isOnline(claim.Power) || claim.Rollout.Group.Name != t.group || claim.Workload.IsZero() {
				t.group, t.takenDown = "", false
			}
			t.probed = t.probed && !claim.Rollout.Ready.IsZero()
		}
	}
}

func (j *judge) beginHost(m *machineFacts, op *operation) {
	config, declared := op.Config.(terraform.Host)
	prior, _ := op.Prior.(terraform.HostState)
	unparks := declared && op.Action == terraform.Update && spec.Fires(config.UnparkTrigger, prior.Spec.UnparkTrigger)
	erases := op.Effect == step.ErasesAllDisks && op.Erase != ""
	if m.misaddressed && (unparks || op.Action == terraform.Create) && j.excuses(operatorVouches) {
		j.over = true // the host now stands for another machine, and the judge's account no longer fits
	}
	if view, _ := j.model.Node(m.node); j.rewound && m.tenure != nil && view.InstanceUUID == "" && !view.Retired {
		m.tenure.unbound = true // an operator's apply has dropped a binding that the backup brought back
	}
	if t := m.tenure; t != nil && t.unbound && (unparks || erases && m.blindness(op) == "" || op.Action == terraform.Destroy) {
		t.givenUp = true
	}
	if j.model.detached[m.Name] && !config.Detached {
		m.attachedAt = time.Now()
	}
	j.model.detached[m.Name], m.assetTag = false, ""
	if declared && (config.EraseTrigger != prior.Spec.EraseTrigger || op.Action == terraform.Create) || op.Action == terraform.Destroy && op.process.actor.name == operator {
		m.eraseWaits = m.eraseWaits && op.process.actor.name != operator && op.Action == terraform.Create // a manager may withdraw any erase
	}
	if op.Action != terraform.Update && op.Action != invoked {
		delete(m.seenAt, op.process.actor.name) // what a state has seen of a host goes with the resource
	}
	if op.Action == terraform.Destroy {
		m.cordoned, m.holds, m.heldBack, m.failedTests = false, nil, false, nil
	} else if declared {
		m.cordoned, m.heldBack = m.cordoned && config.Cordoned, false
		m.sparesDataDisk = len(config.SkipDisks) > 0
		if config.Detached {
			m.keptOn = m.ramdiskOf
		}
		if config.Cleaning == spec.CleanMetadata || config.Cleaning == spec.CleanDisabled {
			m.leavesData, m.everLeftData = true, true
			j.expose(m.Disks(), operatorsChoice)
		}
	}
}

func (j *judge) ended(op *operation, outcome terraform.Outcome) {
	j.enter()
	defer j.leave()
	op.ended, j.active = true, slices.DeleteFunc(j.active, func(other *operation) bool { return other == op })
	j.checkEvictions(op)
	j.checkLabelWrites(op)
	if outcome.Instance != nil {
		j.checkSecrets("state", outcome.Instance.Private())
	}
	if state, isClaim := outcome.Instance.(terraform.ClaimState); isClaim && state.Associated {
		if m := j.machine(state.Host.Name); m != nil && !slices.Contains(m.formerHolders, op.holder()) {
			m.formerHolders = append(m.formerHolders, op.holder())
		}
		if m := j.machine(state.Host.Name); m != nil && op.cutShort && m.tenure.owns(op) && (!m.tenure.finished || op.Action == terraform.Create) {
			m.tenure.holder = op.holder() // it has resumed or adopted a namesake, and was then interrupted itself
		}
	}
	if m := op.plan.facts.machineOf[op.HostUUID]; m != nil {
		m.needsReboot = m.needsReboot || warns(outcome.Report, rescue.MayStillRun)
		m.rescueLeft = m.rescueLeft || warns(outcome.Report, "may still boot the rescue system")
	}
	op.plan.onlyRecorded = op.plan.onlyRecorded || outcome.OnlyRecordedChoice
	if warns(outcome.Report, "The next apply powers it on") {
		op.plan.leftOff = append(op.plan.leftOff, op.Address)
	}
	if outcome.Failed() || op.cutShort || op.Action == invoked || outcome.OnlyRecordedChoice {
		return
	}
	j.checkErase(op, outcome)
	switch state := outcome.Instance.(type) {
	case terraform.HostState:
		j.endHost(j.machine(nameOf(op.Address)), op, state)
	case terraform.ClaimState:
		j.endClaim(op, state)
	case terraform.HoldState:
		j.endHold(op, state)
	case terraform.DataImageState:
		if m := op.plan.facts.machineOf[state.HostUUID]; m != nil && state.InEffect && j.isCalm(m, op) && m.State().CD != state.Spec.URL && op.Action == terraform.Create {
			j.broken(op, ReportsAreTrue, "a data image is reported as attached, and is not", "%s has %q", m.Name, m.State().CD)
		}
	case nil:
		if m := op.plan.facts.machineOf[op.HostUUID]; m != nil && kindOf(op.Address) == "claim" {
			m.releaseOpen = outcome.Abandoned || warns(outcome.Report, "is parked and no longer bound")
		}
		if m := op.plan.facts.machineOf[op.HostUUID]; m != nil && m.tenure.owns(op) && m.tenure.leaving {
			m.tenure.released = op.Effect.Erases() && !outcome.Abandoned && !m.tenure.unbound && !m.tenure.meddledWith
		}
	}
}

// isCalm reports whether the machine can only be as the operation has left it.
func (j *judge) isCalm(m *machineFacts, op *operation) bool {
	return j.undisturbedSince(op.plan.at, op.process.actor) && len(j.active) == 0 && !m.misaddressed && !m.buttonPressed && !m.State().BMCDead
}

// checkErase holds an operation that has succeeded to the erase that its plan announced.
func (j *judge) checkErase(op *operation, outcome terraform.Outcome) {
	m := op.plan.facts.machineOf[op.HostUUID]
	if m == nil || op.Effect != step.ErasesAllDisks {
		return
	}
	if takenSince := m.installedAt.After(op.plan.at); kindOf(op.Address) == "host" && takenSince && m.erasedByHostAt.Before(op.plan.at) && !op.plan.facts.erasedByHost[m] {
		j.broken(op, AnnouncedEraseHappens, "a host's apply succeeds, and a claim has taken the host in place of its erase", "%s", op.label)
	}
	left := j.leftOn(m, op.plan.facts.disks[m], node.DisksAfter(op.Erase))
	switch {
	case left == "":
	case outcome.Abandoned && !op.MayAbandon:
		j.broken(op, AnnouncedEraseHappens, "a claim abandons its host, and the plan did not say that it may", "%s", op.label)
	case outcome.Abandoned, j.excusesAbort(m), kindOf(op.Address) == "host" && j.excuses(m.blindness(op)):
	default:
		j.broken(op, AnnouncedEraseHappens, "an apply succeeds without the erase that its plan announced",
			"after a plan to %s, %s still has %s", describe(op.Change), m.Name, left)
	}
}

func (j *judge) endHost(m *machineFacts, op *operation, state terraform.HostState) {
	view, _ := j.model.Node(m.node)
	config := state.Spec
	if state.Manager != config.Manager {
		return // it has only reported that the host is another manager's
	}
	// A claim that has bound the host meanwhile was too early, and keeps it.
	if m.behind && m.blindness(op) == "" && (view.InstanceUUID == "" || m.tenure != nil && view.InstanceUUID == m.tenure.claim.Binding()) {
		m.behind = false
	}
	if view.InstanceUUID == "" && !view.Retired && (m.tenure == nil || m.tenure.released) {
		m.cordoned, m.heldBack = config.Cordoned, m.isUnacceptable(terraform.Host{Spec: config})
	}
	j.checkRamdisk(m, op, terraform.Host{Spec: config})
	if config.Power.Online != nil && *config.Power.Online {
		m.keptOn = m.ramdiskOf
	}
	j.model.detached[m.Name] = config.Detached && !config.Paused
	if tag := config.Firmware.Settings["AssetTag"]; m.State().BIOS["AssetTag"] == tag {
		m.assetTag = tag
	}
	prior, _ := op.Prior.(terraform.HostState)
	tookBack := prior.Memory.Node != nil && prior.Memory.Node.HostRecord().Manager != config.Manager
	if op.Action == terraform.Update && prior.Spec.Manager == config.Manager && !tookBack && !prior.Memory.JustImported() && op.Erase == "" && !j.rewound &&
		spec.Fires(config.EraseTrigger, prior.Spec.EraseTrigger) && op.process.actor.name == operator && m.tenure.matters() {
		m.eraseWaits = true
	}
	if config.Cleaning == spec.CleanAuto || config.Cleaning == spec.CleanFull {
		m.leavesData = false
	}
}

func (j *judge) endClaim(op *operation, state terraform.ClaimState) {
	m, config, n := j.machine(state.Host.Name), state.Spec, state.Node()
	if m == nil || !state.Associated {
		return
	}
	if n.Paused() || n.Detached() || config.Workload.IsZero() || m.misaddressed {
		if m.tenure.owns(op) && op.Action == terraform.Create {
			m.tenure.holder = op.holder() // it has adopted a namesake, whose machine cannot be checked now
		}
		return
	}
	t := m.tenure
	switch {
	case t.owns(op) && t.replaced && n.SystemReplaced():
	case t == nil || !t.owns(op) || t.system == nil || imageName(t.system.ImageURL) != imageName(config.Workload.URL):
		if j.excuses(cmp.Or(m.blindness(op), j.robbed[op.holder()])) {
			j.over = true // the claim now reports another's system as its own, and nothing will tell it so
		} else if t != nil && (t.meddledWith || t.givenUp || t.holder == holder{}) && j.excuses(byHand) {
			j.over = true
		} else {
			j.broken(op, ReportsAreTrue, "a claim reports a system that its machine does not have", "%s on %s, which has %+v", op.label, m.Name, t)
		}
		return
	case t.holder != op.holder() && j.hasTakenUp(t.holder) && !t.shared:
		j.broken(op, OneHostOneClaim, liveNamesake, "%s", op.label)
	}
	if j.undisturbedSince(op.plan.at, op.process.actor) {
		t.unbound, t.givenUp, t.leaving, m.behind, m.unseen = false, false, false, false, false
		t.stoppedUnseen = false
		t.mayRepeat, t.rebootedFor, t.install = false, config.Power.RebootTrigger, installOf(terraform.Claim{Spec: config})
	}
	if !t.finished {
		t.finishedAt = time.Now()
	}
	t.holder, t.claim, t.finished, t.reported, t.protected = op.holder(), config.ID, true, true, config.Protected
	t.group, t.probed, t.takenDown = config.Rollout.Group.Name, !n.BoundClaim().Rollout.Ready.IsZero(), false
	if !t.drained {
		t.drainedSince = time.Now()
	}
	t.drained, t.drainForgotten = !config.Rollout.Drain.IsZero(), false
	if !isOnline(config.Power) {
		t.mayRepeat = true
	}
	if on := m.State().On; j.isCalm(m, op) && (n.Power == node.PowerOn && !on || n.Power == node.PowerOff && on) {
		j.broken(op, ReportsAreTrue, "a claim reports the wrong power", "%s says %s", op.label, n.Power)
	}
}

func (j *judge) endHold(op *operation, state terraform.HoldState) {
	m := op.plan.facts.machineOf[state.HostUUID]
	if m == nil || !j.isCalm(m, op) {
		return
	}
	if m.State().On {
		j.broken(op, ReportsAreTrue, "a power hold is placed, and the machine is on", "%s", m.Name)
	}
	if !op.Deposes || !slices.Contains(m.holds, state.Spec.Key) {
		m.holds, m.heldSince = append(m.holds, state.Spec.Key), time.Now()
	}
}
