package group

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Peer is one member of a group, as it stands.
type Peer struct {
	ID   spec.ID
	Node *node.Node
	// NotReady is why it fails its ready_when, if it does.
	NotReady string

	// The rest is what this process knows. Attended says that a run is at work on the member, Granted that this run has
	// been given a turn, and Failed names the step at which an earlier run stopped.
	Attended, Granted bool
	Failed            string
}

// Members are those of the member's group, without itself.
func Members(m step.Member, own *node.Node, fleet []*node.Node) []Peer {
	var peers []Peer
	for _, n := range fleet {
		id, belongs := n.MemberOf(m.ID.Namespace, m.Group.Name)
		if !belongs || own != nil && n.UUID == own.UUID {
			continue
		}
		// Two projects may use the same names.
		if !n.OfAnotherProject() || own != nil && n.SharesProjectWith(own) {
			peers = append(peers, Peer{ID: id, Node: n})
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.ID.Name, b.ID.Name) })
	return peers
}

// Outage says why a member is out of service by what Ironic shows, in words that follow its name. It is empty for one
// that runs, and for one that is not meant to.
func Outage(n *node.Node) string {
	record := n.BoundClaim()
	switch {
	case n.InRescue():
		return "is in rescue"
	case n.State.Failed():
		return fmt.Sprintf("has failed (state %q)", n.State)
	case n.State.In(node.Servicing, node.ServiceWait, node.ServiceHold):
		return "is being serviced"
	case !n.State.Running() && (n.State.Deployed() || !n.State.AtRest() || n.IsKept() || record.Dirty):
		return "is being installed"
	case record.Power.Phase != "" || n.DataImage != nil && n.DataImage.Restart || n.TargetPower != "":
		return "is being rebooted"
	case n.Power == node.PowerOff && n.WantedOnline():
		return "is off"
	}
	return ""
}

// inTurn is true from the moment that this process grants a turn, which is before the mark is set.
func (p Peer) inTurn() bool { return p.Granted || p.Node.InTurn() }

// leftOpen is true of a turn that another process began.
func (p Peer) leftOpen() bool { return p.Node.InTurn() && !p.Granted }

// trouble says why the member is unavailable, or is empty.
func (p Peer) trouble() string {
	switch outage := Outage(p.Node); {
	case p.Failed != "":
		return "could not " + p.Failed
	case outage != "":
		return outage
	case p.NotReady != "":
		return "is not ready (" + p.NotReady + ")"
	case p.inTurn():
		return "has not been seen ready since it was last worked on"
	}
	return ""
}

// atWork reports whether waiting may help: this process is at the member, or Ironic is.
func (p Peer) atWork() bool { return p.Attended || p.Node.Busy() && !p.Node.State.AwaitsUnhold() }

// NeedsNoTurn reports whether the member has no service to lose: it is down already, has not been seen to come back, or
// has no system yet.
func NeedsNoTurn(n *node.Node) bool { return Outage(n) != "" || n.Unproven() || n.Installed() == nil }

// Verdict is why a member may not go down now. The zero value lets it.
type Verdict struct {
	// Obstacles are the members that stand in its way.
	Obstacles []Peer
	// Halted says that the rollout has stopped at them, whatever room the budget has left.
	Halted bool
}

// Judge decides whether a member may go down.
func Judge(self Peer, others []Peer, budget int) Verdict {
	only := func(keep func(Peer) bool) []Peer {
		return slices.DeleteFunc(slices.Clone(others), func(p Peer) bool { return !keep(p) })
	}
	if NeedsNoTurn(self.Node) {
		return Verdict{}
	}
	if failed := only(func(p Peer) bool { return p.Failed != "" }); len(failed) > 0 {
		return Verdict{Obstacles: failed, Halted: true}
	}
	// A turn that an earlier apply left open is finished first, so that a bad change costs no further member.
	if left := only(Peer.leftOpen); len(left) > 0 && !self.Node.InTurn() {
		return Verdict{Obstacles: left, Halted: true}
	}
	counted := only(func(p Peer) bool { return p.trouble() != "" })
	if self.NotReady != "" || !self.Node.RunsClaimsSystem() {
		// It serves nobody, so it need not wait for members that are merely down. But a probe can fail for every member at
		// once, through a wrong port or a cut route, and that must not have them all reinstalled together.
		counted = only(Peer.inTurn)
	}
	if len(counted) < budget {
		return Verdict{}
	}
	return Verdict{Obstacles: counted}
}

// Granted reports whether the member may go down.
func (v Verdict) Granted() bool { return len(v.Obstacles) == 0 }

// Final reports whether a member has failed in this very apply, so that no wait can help.
func (v Verdict) Final() bool { return !v.Granted() && v.Halted && v.Obstacles[0].Failed != "" }

// Attended reports whether this process is at work on one of the obstacles.
func (v Verdict) Attended() bool {
	return slices.ContainsFunc(v.Obstacles, func(p Peer) bool { return p.Attended })
}

// AtWork reports whether anybody is.
func (v Verdict) AtWork() bool { return slices.ContainsFunc(v.Obstacles, Peer.atWork) }

// BlockedKey marks the failure of a member that got no turn. It has not failed itself, and so stops nobody.
const BlockedKey step.Key = "no turn"

// maxNamed keeps the message short when a whole group is down.
const maxNamed = 5

// Refusal is the failure of the member that gets no turn.
func (v Verdict) Refusal(m step.Member) *step.Failure {
	var lines []string
	for _, p := range v.Obstacles[:min(len(v.Obstacles), maxNamed)] {
		line := fmt.Sprintf("member %s on host %s %s", p.ID, p.Node.Label(), p.trouble())
		if p.Node.Paused() || p.Node.Detached() {
			line += ", and stays so while it is paused or detached"
		}
		lines = append(lines, line)
	}
	if more := len(v.Obstacles) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("%d more are unavailable", more))
	}
	failure := &step.Failure{
		Kind: step.Refused, Step: TurnStep(m), Key: BlockedKey,
		Reason: fmt.Sprintf("%s, and max_unavailable is %d", strings.Join(lines, "; "), m.Group.MaxUnavailable),
		Advice: "This member was not touched. Repair that one, take it out of the group, or raise max_unavailable. Then apply again.",
	}
	if v.Halted {
		failure.Reason = "the rollout has stopped: " + strings.Join(lines, "; ")
		failure.Advice = "This member was not touched. Correct or revert the change, and apply again: that member goes first."
	}
	if !v.Final() {
		failure.Advice += " If this apply has mended it since, or another apply is still at work on it, just apply again afterwards."
	}
	return failure
}
