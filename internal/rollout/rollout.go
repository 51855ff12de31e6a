// Package rollout runs the core's errands: it has the members of a group take turns, drains Kubernetes Nodes, and waits for
// systems to be ready. Package core/group makes the decisions.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Fleet lists Ironic's nodes, from a listing that began at most maxAge ago.
type Fleet interface {
	Nodes(ctx context.Context, maxAge time.Duration) ([]*node.Node, error)
}

// Cluster is the part of Kubernetes that a drain needs.
type Cluster interface {
	Nodes(ctx context.Context, patience time.Duration) ([]labelsync.KubeNode, error)
	Drain(ctx context.Context, nodeName, claim string, settings spec.Drain) error
	Uncordon(ctx context.Context, node labelsync.KubeNode) error
}

// Rollouts is what the runs of one process share. Ironic has all that must outlive it.
type Rollouts struct {
	Fleet Fleet
	// OpenCluster is called only for a claim that needs Kubernetes, whose kubeconfig the same apply may write.
	OpenCluster func() (Cluster, error)
	// TCP and HTTP are nil for an address that answers.
	TCP, HTTP func(ctx context.Context, address string) error

	mu      sync.Mutex
	runners map[*runner]bool
	queues  map[spec.ID]*queue
	// members has the members of groups that the configuration has told this process of.
	members map[spec.ID]configuredMember
	// firstUsed is when this process first heard of a member or began a run.
	firstUsed time.Time
	// failures has the step at which each claim has failed in its turn.
	failures map[spec.ID]string
	// changed is closed, and replaced, when a run begins or ends, or gives back its turn.
	changed chan struct{}
}

// runner runs the errands of one run. The mutex of Rollouts guards member, granted, resumed and queued.
type runner struct {
	*Rollouts
	member step.Member
	// ofClaim says that the run is the claim's own, and not that of a data image or an action.
	ofClaim bool
	// granted says that the run has a turn, and resumed that an earlier run had begun that turn.
	granted, resumed bool
	// queued says that the run is waiting for a turn, and so is not at work on its member.
	queued bool
	// before describes the system just before this run took it down.
	before lastBoot
	// cordoned says that this run has asked for a cordon, and not lifted it.
	cordoned bool
}

// Begin tells the other members that a run is at work on the claim. claim is zero for the run of another resource.
func (r *Rollouts) Begin(claim spec.ID) core.Runner {
	x := &runner{Rollouts: r, member: step.Member{ID: claim}, ofClaim: claim != spec.ID{}}
	r.update(func() { r.runners[x] = true })
	return x
}

// update changes what the runs share, and wakes those that wait.
func (r *Rollouts) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changed == nil {
		r.runners, r.queues, r.failures = map[*runner]bool{}, map[spec.ID]*queue{}, map[spec.ID]string{}
		r.members, r.firstUsed = map[spec.ID]configuredMember{}, time.Now()
	} else {
		close(r.changed)
	}
	r.changed = make(chan struct{})
	change()
}

// End implements core.Runner. Only a failure in a turn stops the rollout. After any other, such as that of a release, the
// member is judged by whether it serves.
func (x *runner) End(failure *step.Failure) {
	x.update(func() {
		delete(x.runners, x)
		if failure != nil && x.granted {
			x.failures[x.member.ID] = failure.Step
		}
	})
}

// Run implements core.Runner.
func (x *runner) Run(ctx context.Context, e step.Errand, n *node.Node) error {
	if member := e.For(); member != x.member {
		x.update(func() { x.member = member })
	}
	switch e := e.(type) {
	case step.AwaitTurn:
		return untouched(ctx, group.TurnStep(x.member), x.awaitTurn(ctx, n))
	case step.ConfirmTurn:
		return untouched(ctx, "check that it may go down", x.confirmTurn(ctx, n))
	case step.Drain:
		return untouched(ctx, "drain its Kubernetes Node", x.drain(ctx, e, n))
	case step.AwaitReady:
		if n.InTurn() {
			// This run may only be finishing a turn that an earlier run began. It takes that turn over, so that the
			// rollout stops again if the member is still not ready.
			x.update(func() { x.resumed, x.granted = x.resumed || !x.granted, true })
		}
		return x.awaitReady(ctx, n)
	case step.Uncordon:
		return stillCordoned(ctx, x.uncordon(ctx, e, n))
	}
	return fmt.Errorf("no errand is known as %T", e)
}

// untouched explains an error that came before the machine went down.
func untouched(ctx context.Context, name string, err error) error {
	var failure *step.Failure
	if err == nil || ctx.Err() != nil || errors.Is(err, step.ErrBusy) || errors.As(err, &failure) {
		return err
	}
	failure = core.Explain(ctx, name, err)
	failure.Advice = "The machine was not touched. " + failure.Advice
	return failure
}

func stillCordoned(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	failure := core.Explain(ctx, "uncordon its Kubernetes Node", err)
	failure.Advice += " The Node may still be cordoned. The next apply lifts that."
	return failure
}

// pause lets time pass, and ends early if wake is closed.
func pause(ctx context.Context, duration time.Duration, wake <-chan struct{}) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-wake:
	case <-time.After(duration):
	}
	return nil
}
