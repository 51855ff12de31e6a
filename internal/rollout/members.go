package rollout

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic knows a member only by the record on its host. This file keeps what the configuration says, so that a member also
// counts while it has no host or no record.

type configuredMember struct {
	group             string
	wanted, replacing bool
}

// Know makes a claim count in its group, whatever Ironic shows. wanted says that the claim asks for a running system.
func (r *Rollouts) Know(m step.Member, wanted bool) {
	r.configure(m, configuredMember{group: m.Group.Name, wanted: wanted})
}

// Replace is Know for the successor of a claim that is about to be released. Until released is called, the member counts
// as down, and the others wait for it.
func (r *Rollouts) Replace(successor step.Member, wanted bool) (released func()) {
	r.configure(successor, configuredMember{group: successor.Group.Name, wanted: wanted, replacing: true})
	return func() { r.Know(successor, wanted) }
}

// Forget drops a claim that has been destroyed or renamed, unless a successor takes its name.
func (r *Rollouts) Forget(id spec.ID) {
	r.update(func() {
		if !r.members[id].replacing {
			delete(r.members, id)
		}
	})
}

func (r *Rollouts) configure(m step.Member, member configuredMember) {
	r.update(func() {
		if r.members[m.ID] = member; member.group == "" || m.ID.Name == "" { // a name is empty while it is unknown
			delete(r.members, m.ID)
		}
	})
}

// configured lists the known members of m's group.
func (r *Rollouts) configured(m step.Member) (ids []spec.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, member := range r.members {
		if id.Namespace == m.ID.Namespace && member.group == m.Group.Name {
			ids = append(ids, id)
		}
	}
	return ids
}

// addLocal adds to each peer what this process knows of it.
func (r *Rollouts) addLocal(peers []group.Peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range peers {
		peer, member := &peers[i], r.members[peers[i].ID]
		peer.Local = group.Local{Wanted: member.wanted, Replacing: member.replacing, Attended: member.replacing, Failed: r.failures[peer.ID]}
		for run := range r.runners {
			if run.member.ID == peer.ID {
				// Two members that wait for each other must not count as at work, or neither would ever give up.
				peer.Attended = peer.Attended || !run.queued || run.granted
				peer.Granted, peer.Resumed = peer.Granted || run.granted, peer.Resumed || run.resumed
			}
		}
	}
}
