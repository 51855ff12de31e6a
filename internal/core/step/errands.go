package step

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// Errand is an action that involves the other members of a group, the running system or Kubernetes. It returns once its
// work is done, and can safely be repeated.
type Errand interface {
	Action
	// For is the claim whose machine it concerns.
	For() Member
}

// Member is a claim, as its errands need to know it.
type Member struct {
	ID      spec.ID
	Manager string
	spec.Rollout
}

func (Member) isAction() {}

// For implements Errand.
func (m Member) For() Member { return m }

type (
	// AwaitTurn returns once the group's budget lets the member go down. The wait counts against no time limit.
	// It gives ErrBusy if there is no room and the member must first end a turn that an earlier run left open.
	AwaitTurn struct{ Member }

	// ConfirmTurn looks at the others afresh, after the member has set its mark. It gives ErrBusy if there is no room.
	ConfirmTurn struct{ Member }

	// Drain cordons the member's Kubernetes Node, evicts its pods, and waits until their volumes are detached.
	Drain struct {
		Member
		// Unproven says that the system was not seen ready after its last start, and so may never have joined.
		Unproven bool
		// SeemsDown says that by Ironic's account the system does not run. It is then drained only if its Node reports.
		SeemsDown bool
	}

	// AwaitReady returns once the member passes its check.
	AwaitReady struct{ Member }

	// Uncordon undoes the cordon of a Drain, and no other.
	Uncordon struct {
		Member
		// IfReachable passes over a cluster that cannot be asked, unless this very run has cordoned the Node. A first
		// install's cluster may not exist yet.
		IfReachable bool
		// IfReady leaves the cordon on a member that does not pass its check now.
		IfReady bool
	}
)

// RunErrand is the step that runs an errand.
func RunErrand(name string, e Errand, key Key) Step { return Step{Name: name, Action: e, Key: key} }
