package group

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Verdict says whether a member may go down now. It may if there are no obstacles.
type Verdict struct {
	// Obstacles are the members that stand in the way.
	Obstacles []Peer
	// Halted says that the rollout has stopped at the obstacles, whatever room the budget has left.
	Halted bool
}

// Exempt reports whether the member may go down whatever the others do, because it is known not to serve. A failed check
// is enough only for a first install, which has never served. Judge deals with the other members that fail their check.
func (p Peer) Exempt() bool {
	return IsDown(p.Node) || p.NotReady != "" && p.Node.BoundClaim().Unfinished
}

// Judge decides whether self may go down.
func Judge(self Peer, others []Peer, budget int) Verdict {
	only := func(keep func(Peer) bool) []Peer {
		return slices.DeleteFunc(slices.Clone(others), func(p Peer) bool { return !keep(p) })
	}
	if self.Exempt() {
		return Verdict{}
	}
	if failed := only(func(p Peer) bool { return p.Failed != "" }); len(failed) > 0 {
		return Verdict{Obstacles: failed, Halted: true}
	}
	// A turn that an earlier apply left open is finished first, so that a bad change costs no further member.
	if left := only(Peer.leftOpen); len(left) > 0 && !self.marked() {
		return Verdict{Obstacles: left, Halted: true}
	}
	counted := only(Peer.countsAsDown)
	// A member that fails its check does not serve, so it need not wait for members that are merely down. But a cut route
	// fails every check at once, so such members still go only a budget at a time.
	if self.NotReady != "" && self.Node.Unproven() {
		counted = only(func(p Peer) bool { return p.Granted }) // members with open turns would wait for each other for ever
	} else if self.NotReady != "" {
		counted = only(Peer.inTurn)
	}
	if len(counted) < budget {
		return Verdict{}
	}
	return Verdict{Obstacles: counted}
}

// WinsTie reports whether rivals stand in the member's way, and all of them must give way to it. A rival is a member that
// another process has marked and not yet taken down.
func (v Verdict) WinsTie(id spec.ID) bool {
	rivals := slices.DeleteFunc(slices.Clone(v.Obstacles), func(p Peer) bool { return !p.leftOpen() || p.Node.Unproven() })
	return len(rivals) > 0 && !slices.ContainsFunc(rivals, func(p Peer) bool { return contend.Precedes(p.ID.Name, id.Name) })
}

// Granted reports whether the member may go down.
func (v Verdict) Granted() bool { return len(v.Obstacles) == 0 }

// Final reports whether a member has failed in this very apply, so that no wait can help.
func (v Verdict) Final() bool { return !v.Granted() && v.Halted && v.Obstacles[0].Failed != "" }

// Attended reports whether this process is at work on one of the obstacles.
func (v Verdict) Attended() bool {
	return slices.ContainsFunc(v.Obstacles, func(p Peer) bool { return p.Attended })
}

// AtWork reports whether this process or Ironic is at work on one of the obstacles.
func (v Verdict) AtWork() bool { return slices.ContainsFunc(v.Obstacles, Peer.atWork) }

// maxNamed keeps the message short when a whole group is down.
const maxNamed = 5

// Refusal is the failure of the member that gets no turn.
func (v Verdict) Refusal(m step.Member) *step.Failure {
	var lines []string
	for _, p := range v.Obstacles[:min(len(v.Obstacles), maxNamed)] {
		lines = append(lines, p.String())
	}
	if more := len(v.Obstacles) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("%d more are unavailable", more))
	}
	failure := &step.Failure{
		Kind: step.Refused, Step: TurnStep(m),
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
