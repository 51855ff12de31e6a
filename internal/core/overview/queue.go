package overview

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// An apply keeps its queue for turns in memory, so Ironic does not show who is in it. A member is presumed to wait while
// another has its turn for a change that this one still lacks.

// betweenTurns is how long a group may have no turn open before its rollout counts as over.
const betweenTurns = time.Minute

// version is what the turns of a rollout change in a member.
type version struct{ image, reprovisionTrigger, rebootTrigger string }

func versionOf(record node.ClaimRecord, install *node.Install) version {
	if install == nil {
		return version{}
	}
	return version{install.Identity, install.Trigger, record.Power.Trigger}
}

// turnMemory is what a Tracker remembers of a member, whose record a turn changes or erases.
type turnMemory struct {
	// before is the member's version before its turn. It is zero if that is not known.
	before version
	// lastOpen is when the member was last seen in a turn.
	lastOpen time.Time
}

// presumeQueue notes in awaited, by the UUID of each member's node that presumably waits, the member that it waits for.
func (t *Tracker) presumeQueue(standing group.Standing, now time.Time, awaited map[string]string) {
	var (
		leaders  []group.Peer
		lastOpen time.Time
	)
	for _, member := range standing.Members {
		n, memory := member.Node, &t.hosts[member.Node.UUID].turn
		if record := n.BoundClaim(); !n.Unproven() || record.Pending != nil && memory.before == (version{}) {
			memory.before = versionOf(record, record.Installed)
		}
		if memory.lastOpen.After(lastOpen) {
			lastOpen = memory.lastOpen
		}
		if n.InTurn() {
			memory.lastOpen = now
			// A first install and a release are no part of a rollout.
			if !n.BoundClaim().Unfinished && !n.Custody().InRelease() {
				leaders = append(leaders, member)
			}
		}
	}
	for _, member := range standing.Members {
		n, memory := member.Node, &t.hosts[member.Node.UUID].turn
		if now.Sub(lastOpen) > betweenTurns && !n.InTurn() {
			memory.lastOpen = time.Time{}
		}
		if !memory.lastOpen.IsZero() || n.Installed() == nil {
			continue
		}
		own := versionOf(n.BoundClaim(), n.Installed())
		if i := slices.IndexFunc(leaders, func(leader group.Peer) bool { return t.hosts[leader.Node.UUID].isAheadOf(own) }); i >= 0 {
			awaited[n.UUID] = leaders[i].ID.Name
		}
	}
}

// isAheadOf reports whether this member's turn is for a change that a member with the other version still lacks.
func (host *tracked) isAheadOf(other version) bool {
	if before := host.turn.before; before != (version{}) {
		return before == other
	}
	present := versionOf(host.node.BoundClaim(), host.node.Installed())
	return present != version{} && present != other
}
