package group

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Service says whether a member's system does its work. The zero value is the worst case: the member counts as down for
// the others, and must still wait for its own turn.
type Service int

// What can be known of a member.
const (
	Unknown Service = iota
	Serves
	DoesNotServe
)

// Peer is what is known of one member of a group.
type Peer struct {
	ID spec.ID
	// Node is nil for a member that has no host.
	Node *node.Node
	// Checked says that the member's ready_when has just been run. NotReady is the reason if it failed.
	Checked  bool
	NotReady string

	Local
}

// Local is what only this process knows of a member.
type Local struct {
	// Wanted says that the member's configuration asks for a running system.
	Wanted bool
	// Attended says that a run is at work on the member, and Replacing that the member is being released for a successor.
	Attended, Replacing bool
	// Granted says that the member's run has been given a turn. Resumed says that an earlier run had begun that turn.
	Granted, Resumed bool
	// Failed names the step at which the member has failed in its turn.
	Failed string
}

// Members lists the other members of m's group that have a host. own is m's node, or nil.
func Members(m step.Member, own *node.Node, fleet []*node.Node) []Peer {
	var peers []Peer
	for _, n := range fleet {
		if id, belongs := n.MemberOf(m.ID.Namespace, m.Group.Name); belongs && isNeighbour(n, own) {
			peers = append(peers, Peer{ID: id, Node: n})
		}
	}
	return sorted(peers)
}

// Roster lists all other members of m's group. To Members it adds those that only a configuration knows of, which are
// given in configured, and those that Ironic has lost with its database.
func Roster(m step.Member, own *node.Node, fleet []*node.Node, configured []spec.ID) []Peer {
	peers, listed := Members(m, own, fleet), map[spec.ID]bool{m.ID: true}
	for _, peer := range peers {
		listed[peer.ID] = true
	}
	add := func(id spec.ID, n *node.Node) {
		if !listed[id] {
			peers, listed[id] = append(peers, Peer{ID: id, Node: n}), true
		}
	}
	hostOf := map[spec.ID]*node.Node{}
	for _, n := range fleet {
		if record := n.BoundClaim(); record.UID != "" && isNeighbour(n, own) {
			hostOf[record.ID] = n
		}
	}
	for _, n := range fleet {
		if id, lost := n.LostMemberOf(m.ID.Namespace, m.Group.Name); lost && hostOf[id] == nil && n.Lessee == own.Lessee {
			add(id, n)
		}
	}
	for _, id := range configured {
		add(id, hostOf[id])
	}
	return sorted(peers)
}

// isNeighbour reports whether n is another node than own, in the same project. Two projects may use the same names.
func isNeighbour(n, own *node.Node) bool {
	if own == nil {
		return !n.OfAnotherProject()
	}
	return n.UUID != own.UUID && (!n.OfAnotherProject() || n.SharesProjectWith(own))
}

func sorted(peers []Peer) []Peer {
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.ID.Name, b.ID.Name) })
	return peers
}

// Service says whether the member serves. Unless it does, reason says why, in words that follow the member's name.
func (p Peer) Service() (service Service, reason string) {
	n := p.Node
	switch {
	case n == nil:
		return Unknown, "has no host"
	case n.Custody() == node.Parked:
		return Unknown, "has not taken its host back since Ironic lost its record (if that claim is gone, the operator changes the host's unpark_trigger)"
	case n.InRescue():
		return DoesNotServe, "is in rescue"
	case n.Installed() != nil && (!n.State.Deployed() || n.State.In(node.Adopting, node.AdoptFailed)):
		return Unknown, "has a system that Ironic has not adopted yet"
	case failureIsNotItsOwn(n):
		return Unknown, fmt.Sprintf("has failed (state %q), but may still run its system", n.State)
	case n.State.Failed():
		return DoesNotServe, fmt.Sprintf("has failed (state %q)", n.State)
	case n.State.In(node.Servicing, node.ServiceWait, node.ServiceHold):
		return DoesNotServe, "is being serviced"
	case n.State != node.Active || n.Installed() == nil:
		return DoesNotServe, "is being installed"
	case n.Installed().Result.Overwritten:
		return Unknown, "was being installed when Ironic lost its record"
	case n.Power == node.PowerOff:
		return DoesNotServe, "is off"
	case p.NotReady != "":
		return DoesNotServe, "is not ready (" + p.NotReady + ")"
	case !p.Checked && !n.PowerIsWatched():
		return Unknown, "may be off: Ironic cannot tell its power, and no ready_when shows that it runs"
	case n.TargetPower != "" || len(n.PowerHolds()) > 0:
		return Unknown, "is being switched"
	case p.Replacing || n.Custody().InRelease():
		return Unknown, "is being released"
	case p.inTurn():
		return Unknown, "has not been seen ready since it was last worked on"
	}
	return Serves, ""
}

// failureIsNotItsOwn reports whether the node is on after a failed install that somebody else began, or that a backup has
// brought back. The claim's system may then well be running.
func failureIsNotItsOwn(n *node.Node) bool {
	return n.State == node.DeployFailed && n.Power != node.PowerOff && n.Installed() != nil && n.BoundClaim().Pending == nil
}

// IsDown reports whether Ironic alone shows that the node's claim does not serve.
func IsDown(n *node.Node) bool {
	service, _ := Peer{Node: n}.Service()
	return service == DoesNotServe
}

// countsAsDown reports whether the member uses up a place in the budget.
func (p Peer) countsAsDown() bool {
	service, _ := p.Service()
	return service != Serves && !p.standsBy()
}

// standsBy reports whether the member is not meant to serve, because its owner has turned it off or given it no image.
func (p Peer) standsBy() bool {
	if p.Wanted || p.inTurn() {
		return false
	} else if p.Node == nil {
		return true
	}
	online := p.Node.BoundClaim().Power.Online
	deployedByOthers := p.Node.ClaimedWithNoSystem() && p.Node.State == node.Active
	return p.Node.OnlyReserved() || deployedByOthers || online != nil && !*online
}

// marked reports whether the member has the mark of a turn. It ignores a mark beside a failure that is not the member's own.
// That member waits for the others to come up, so they must not wait for its turn to end. It still counts as down.
func (p Peer) marked() bool { return p.Node != nil && p.Node.InTurn() && !failureIsNotItsOwn(p.Node) }

// inTurn is true from the moment that this process grants a turn, which is before the mark is set.
func (p Peer) inTurn() bool { return p.Granted || p.marked() }

// leftOpen reports whether the member is in a turn that another process began.
func (p Peer) leftOpen() bool { return p.marked() && (!p.Granted || p.Resumed) }

// atWork reports whether this process or Ironic is working on the member, so that waiting may help.
func (p Peer) atWork() bool {
	return p.Attended || p.Node != nil && p.Node.Busy() && !p.Node.State.AwaitsUnhold()
}

// String says what keeps the member from serving.
func (p Peer) String() string {
	_, reason := p.Service()
	if p.Failed != "" {
		reason = "could not " + p.Failed
	}
	if p.Node == nil {
		return fmt.Sprintf("member %s %s", p.ID, reason)
	}
	if p.Node.Paused() || p.Node.Detached() {
		reason += ", and stays so while it is paused or detached"
	}
	return fmt.Sprintf("member %s on host %s %s", p.ID, p.Node.Label(), reason)
}
