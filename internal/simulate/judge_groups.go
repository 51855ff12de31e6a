package simulate

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges the budgets of groups. Every group has max_unavailable = 1.

// unnoticed is how long Ironic can take to find that a machine has lost its power, if the BMC is dead too.
var unnoticed = 6 * durations.PowerSync

// checkMemberShutdown fails an update that stops a serving member of a group while another member is down.
func (j *judge) checkMemberShutdown(m *machineFacts, op *operation, event datacenter.Event) {
	t := m.tenure
	claim, _ := op.claim()
	if t.group == "" || t.group != claim.Rollout.Group.Name || m.takenForOff && j.excuses(outageForgotten) {
		return
	}
	// A system that was still starting when the plan was made may have failed its check a moment ago.
	// A system that a person has installed instead of the claim's never passes the check.
	probed := t.probed || !claim.Rollout.Ready.IsZero()
	if m.running != nil && answers(m.running, m.runningSince, op.plan.at, probed) && (!probed || !t.replaced) {
		j.checkStoppedMembers(m, op, event)
		j.checkAbsentMembers(op, event)
	}
	t.takenDown = true
}

// answers reports whether a system that was booted at one time is up at another, as far as its claim can tell.
func answers(system *datacenter.System, booted, at time.Time, probed bool) bool {
	return !probed || imageName(system.ImageURL) != HangingImage && at.Sub(booted) >= startUp
}

// checkStoppedMembers looks for a member that its own update has stopped, and that is not back yet.
func (j *judge) checkStoppedMembers(m *machineFacts, op *operation, event datacenter.Event) {
	t := m.tenure
	for _, other := range j.machines {
		peer := other.tenure
		if other == m || peer == nil || peer.group != t.group || peer.claim.Namespace != t.claim.Namespace {
			continue
		}
		serves := other.running != nil && other.running == peer.system && answers(other.running, other.runningSince, event.At, peer.probed)
		if peer.takenDown && !peer.leaving && !peer.givenUp && !serves && !j.excuses(other.hiddenOutage()) {
			j.broken(op, OneMistakeOneMember, "two members of a group are down at once", "%s, while %s is down", event, other.Name)
		}
	}
}

// checkAbsentMembers looks for a member that the configuration wants to run, and that has been down for any reason since
// before the plan. Such a member may have no machine at all.
func (j *judge) checkAbsentMembers(op *operation, event datacenter.Event) {
	own, _ := op.claim()
	members := op.plan.claims()
	for _, address := range sortedAddresses(members) {
		peer := members[address]
		if address == op.Address || peer.Rollout.Group != own.Rollout.Group || !isOnline(peer.Power) || peer.Workload.IsZero() {
			continue
		}
		mayServe := func(m *machineFacts) bool {
			return j.mayServe(m, holder{op.process.actor.name, address}, peer, op.plan.at)
		}
		if !slices.ContainsFunc(j.machines, mayServe) {
			j.broken(op, OneMistakeOneMember, "a member of a group is stopped while another has long been down", "%s, while %s is down", event, address)
		}
	}
}

// claims are those that the configuration had when the plan was made.
func (p *savedPlan) claims() map[terraform.Address]claim.Spec {
	claims := map[terraform.Address]claim.Spec{}
	for address, object := range p.State.Objects {
		if state, isClaim := object.Instance.(terraform.ClaimState); isClaim {
			claims[address] = state.Spec
		}
	}
	for _, change := range p.Changes {
		if config, isClaim := change.Config.(terraform.Claim); isClaim {
			claims[change.Address] = config.Spec
		} else if !change.Deposed {
			delete(claims, change.Address)
		}
	}
	return claims
}

// mayServe reports whether the machine has run the holder's system at any moment since a time, or could be taken to.
func (j *judge) mayServe(m *machineFacts, h holder, config claim.Spec, since time.Time) bool {
	t := m.tenure
	if (t != nil && t.holder == h || slices.Contains(m.formerHolders, h)) && j.excuses(m.hiddenOutage()) {
		return true
	}
	if view, _ := j.model.Node(m.node); m.behind && t != nil && t.holder != h && view.InstanceUUID == config.ID.Binding() && j.excuses(outageForgotten) {
		return true // the backup has the member's system on a machine that has since passed to another claim
	}
	var running *datacenter.System
	serving := func() bool {
		if running == nil {
			return false
		}
		installer := j.operations[running.Caller]
		if installer == nil || claimName(installer) != config.ID.Namespace+"/"+string(h.address) {
			return false
		}
		// Only a check can tell that a system hangs. One that has never passed is known by a mark, which can be lost.
		installed, _ := installer.claim()
		probed := !config.Rollout.Ready.IsZero() && (t.probed || !installed.Rollout.Ready.IsZero() && !t.mayRepeat)
		return !probed || imageName(running.ImageURL) != HangingImage
	}
	for _, event := range j.model.Events(0)[:j.events] {
		switch {
		case event.Machine != m.Name:
		case event.Kind == datacenter.Booted:
			running = event.System
		case event.Kind == datacenter.PoweredOff:
			mayBeUnnoticed := event.At.Add(unnoticed).After(since) || m.attachedAt.After(event.At) && m.attachedAt.Add(durations.PowerSync).After(since)
			if serving() && (event.At.After(since) || event.Caller == datacenter.ByHand && mayBeUnnoticed) {
				return true
			}
			running = nil
		}
	}
	booting := running == nil && m.State().On && t != nil && t.holder == h && t.system != nil
	return serving() || booting
}

// hiddenOutage is the exception that holds if the machine may be down while Ironic shows that it runs.
func (m *machineFacts) hiddenOutage() Exception {
	switch {
	case m.misaddressed || m.tenure != nil && m.tenure.meddledWith && m.State().On:
		return byHand
	case m.behind && m.State().On && m.tenure != nil && !m.tenure.reported && m.running == nil:
		return erasureForgotten
	case m.outageForgotten:
		return outageForgotten
	case m.rescueLeft:
		return rescueLeft
	}
	return ""
}
