package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// maxRepeats stops a run that fights another writer, or a setting that Ironic accepts and does not keep.
	maxRepeats = 25
	// maxConflicts bounds how often one write is decided again on a node that looks no different.
	maxConflicts = 3
)

// Ironic is all that the loop needs of the outside world.
type Ironic interface {
	// Answer puts what the question asks for into seen. It retries until the context ends.
	Answer(ctx context.Context, q step.Question, seen *step.Observed) error
	// Write sends one request and never repeats it. It returns the node if the reply holds it.
	Write(ctx context.Context, node *node.Node, w step.Write) (*node.Node, error)
	// Await lets a poll interval pass, and returns the node as it then is and the time that took.
	Await(ctx context.Context, nodeRef string) (*node.Node, time.Duration, error)
}

// Outcome is how far a run got. It is meaningful after a failure too.
type Outcome struct {
	Seen  step.Observed
	Steps []step.Step
	// Notice is a warning about a run that succeeded.
	Notice string
}

// Reconciler drives goals against one Ironic.
type Reconciler struct {
	Ironic Ironic
	// Slots has room for as many runs as may boot a ramdisk at once. Nil is no limit.
	Slots chan struct{}
	// Backoff spaces out the retries of a write. The zero value retries at once.
	Backoff wait.Backoff
	Log     func(ctx context.Context, object, step string)
}

// DefaultBackoff suits Ironic, whose locks last from milliseconds to minutes.
func DefaultBackoff() wait.Backoff {
	return wait.Backoff{Duration: 250 * time.Millisecond, Factor: 1.6, Jitter: 0.3, Steps: math.MaxInt, Cap: 8 * time.Second}
}

// Run takes steps until the goal is reached, the core stops, or the context ends.
func (r *Reconciler) Run(ctx context.Context, goal step.Goal) (Outcome, *step.Failure) {
	return r.resume(ctx, goal, nil)
}

// resume starts from the given observation, or else by reading the goal's node.
func (r *Reconciler) resume(ctx context.Context, goal step.Goal, from *step.Observed) (Outcome, *step.Failure) {
	x := run{Reconciler: r, goal: goal, ref: goal.NodeRef, backoff: r.Backoff, conflicts: map[string]int{}}
	defer x.leaveSlot()
	if from != nil {
		x.Seen = *from
	}
	x.Seen.Run = step.Run{Tried: map[string]int{}, Waited: map[string]time.Duration{}}

	next := step.Ask("read the node", step.ReadNode{Ref: goal.NodeRef, ToCreate: goal.Registers})
	if from != nil || goal.NodeRef == "" {
		next = goal.Next(x.Seen)
	}
	for ; !next.Done(); next = goal.Next(x.Seen) {
		if err := x.take(ctx, next); err != nil {
			return x.Outcome, x.explain(ctx, next, err)
		}
	}
	if end, ok := next.Action.(step.Finish); ok {
		x.Notice = end.Notice
	}
	return x.Outcome, nil
}

type run struct {
	*Reconciler
	Outcome
	goal step.Goal
	// ref finds the node in focus, also while Ironic has none.
	ref       string
	backoff   wait.Backoff
	conflicts map[string]int
	// putOff counts the writes that Ironic was too busy for. Each may make an earlier step necessary again.
	putOff int
	// obstacle is the last error that was worth retrying, for the message if time runs out.
	obstacle error
	logged   string
	inSlot   bool
}

func (x *run) take(ctx context.Context, next step.Step) error {
	if failure, ok := next.Action.(*step.Failure); ok {
		return failure
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if x.Log != nil && next.Name != x.logged {
		x.logged = next.Name
		x.Log(ctx, x.subject(), next.Name)
	}
	switch action := next.Action.(type) {
	case step.Question:
		return x.answer(ctx, action)
	case step.Write:
		return x.write(ctx, next, action)
	default:
		x.countWait()
		waited, err := x.await(ctx)
		x.Seen.Run.Waited[next.Name] += waited
		// Whatever was waited for may have changed these too.
		x.Seen.BIOS = nil
		x.Seen.Fleet, x.Seen.Registry = nil, nil
		return err
	}
}

// subject names the host too, for an object whose own name does not.
func (x *run) subject() string {
	if n := x.Seen.Node; n != nil && strings.HasPrefix(x.goal.Object, "claim ") {
		return x.goal.Object + " on host " + n.Label()
	}
	return x.goal.Object
}

func (x *run) answer(ctx context.Context, q step.Question) error {
	if read, ok := q.(step.ReadNode); ok {
		x.ref = read.Ref
	}
	if err := x.Ironic.Answer(ctx, q, &x.Seen); err != nil {
		return err
	}
	switch q.(type) {
	case step.ReadNode:
		x.focus(x.Seen.Node)
	case step.FindBinding:
		x.Seen.SearchedBinding = true
		x.focus(x.Seen.Node)
	}
	return nil
}

func (x *run) await(ctx context.Context) (time.Duration, error) {
	node, waited, err := x.Ironic.Await(ctx, x.ref)
	if err == nil {
		x.focus(node)
	}
	return waited, err
}

// focus takes in a new observation of the node, and corrects the listing with it.
func (x *run) focus(found *node.Node) {
	if before := x.Seen.Node; before == nil || found == nil || !before.StateChangedAt.Same(found.StateChangedAt) {
		x.Seen.Drive = nil // Ironic uses the drive itself on the way from one state to another
	}
	x.Seen.Node = found
	if found != nil {
		x.ref = found.UUID
		x.Seen.Run.Launched = x.Seen.Run.Launched && found.Busy()
	}
	if fleet := x.Seen.Fleet; fleet != nil {
		nodes := slices.DeleteFunc(slices.Clone(fleet.Nodes), func(n *node.Node) bool { return n.UUID == x.ref })
		if found != nil {
			nodes = append(nodes, found)
		}
		x.Seen.Fleet = &step.Fleet{Nodes: nodes, Fresh: fleet.Fresh}
	}
}

func (x *run) write(ctx context.Context, next step.Step, w step.Write) error {
	if x.Seen.Run.Tried[next.Name] >= maxRepeats+x.putOff {
		return &step.Failure{Step: next.Name, Reason: fmt.Sprintf("the step was taken %d times and is still needed", maxRepeats),
			Advice: "Something else keeps changing the node, or Ironic does not keep the setting. Check for a second manager of this host."}
	}
	if change, ok := w.(step.SetState); ok && change.Verb.BootsRamdisk() {
		if queued, err := x.enterSlot(ctx); err != nil {
			return err
		} else if queued {
			return x.reread(ctx) // the decision is as old as the queue was long
		}
	}

	ports := x.Seen.Ports
	n, err := x.Ironic.Write(ctx, x.Seen.Node, w)
	x.forget(w)
	if err != nil {
		return x.retry(ctx, next, err)
	}
	x.Steps = append(x.Steps, next)
	x.Seen.Run.Tried[next.Name]++
	x.Seen.Run.Wrote = true
	if x.obstacle = nil; x.Seen.Run.Tried[next.Name] == 1 {
		x.backoff = x.Backoff // a step that had to be taken again is no sign that Ironic has room now
	}

	switch w.(type) {
	case step.CreateNode:
		x.Seen.Ports = &[]node.Port{}
		x.focus(n)
	case step.UpdateNode, step.DeleteNode:
		x.focus(n)
	case step.CreatePort:
		if ports != nil {
			x.Seen.Ports = new(step.PortsAfter(*ports, w))
		}
	case step.EnablePXE, step.DeletePort:
	case step.AddTrait, step.RemoveTrait, step.SetRAIDTarget, step.SetMaintenance:
		return x.reread(ctx)
	default:
		x.Seen.Run.Launched = true
		if _, err = x.await(ctx); err != nil {
			x.Seen.Node = step.Accepted(x.Seen.Node, w) // the best guess, for an interrupted Create to save
		}
	}
	return err
}

// forget drops the answers that a write may have outdated.
func (x *run) forget(w step.Write) {
	switch w := w.(type) {
	case step.CreatePort, step.EnablePXE, step.DeletePort:
		x.Seen.Ports = nil
	case step.InsertMedium, step.EjectMedium:
		x.Seen.Drive = nil
	case step.SetState:
		x.Seen.BIOS = nil
		if w.Verb == node.Inspect {
			x.Seen.Ports, x.Seen.Inventory = nil, nil
		}
	case step.UpdateNode:
		if !w.DriverInfo.Empty() || len(w.Secrets) > 0 {
			x.Seen.BMC = nil
		}
	}
}

// retry never sends a write again as it was: it observes, and the next decision may or may not be the same.
func (x *run) retry(ctx context.Context, next step.Step, err error) error {
	switch {
	case ctx.Err() != nil:
		return err
	case errors.Is(err, step.ErrNoAnswer):
		x.Seen.Run.Wrote = true
	case errors.Is(err, step.ErrBusy):
		x.putOff++
	case errors.Is(err, step.ErrConflict) && x.conflicts[next.Name+x.ref] < maxConflicts:
		x.conflicts[next.Name+x.ref]++
		x.Seen.SearchedBinding = false
	case next.Optional:
		x.Seen.Run.Tried[next.Name]++
		return nil
	default:
		return err
	}
	x.obstacle = err
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(x.backoff.Step()):
		return x.reread(ctx)
	}
}

func (x *run) reread(ctx context.Context) error { return x.answer(ctx, step.ReadNode{Ref: x.ref}) }

func (x *run) enterSlot(ctx context.Context) (queued bool, err error) {
	if x.Slots == nil || x.inSlot {
		return false, nil
	}
	select {
	case x.Slots <- struct{}{}:
	default:
		queued = true
		select {
		case x.Slots <- struct{}{}:
		case <-ctx.Done():
			return true, fmt.Errorf("all %d of max_concurrent_operations were under way: %w", cap(x.Slots), ctx.Err())
		}
	}
	x.inSlot = true
	return queued, nil
}

// countWait has work that an earlier run began count towards the limit. A run that waits for anything else gives its
// slot up, since what it waits for may need one.
func (x *run) countWait() {
	switch n := x.Seen.Node; {
	case n == nil || !n.Busy():
		x.leaveSlot()
	case !x.inSlot && !n.State.AtRest() && n.State != node.Verifying:
		select {
		case x.Slots <- struct{}{}:
			x.inSlot = true
		default:
		}
	}
}

func (x *run) leaveSlot() {
	if x.inSlot {
		x.inSlot = false
		<-x.Slots
	}
}

// Adviser is an error that knows what to do about it.
type Adviser interface{ Advice() string }

func (x *run) explain(ctx context.Context, next step.Step, err error) *step.Failure {
	var failure *step.Failure
	if !errors.As(err, &failure) {
		if bare := err == ctx.Err(); bare && x.obstacle != nil { //nolint:errorlint // a wrapped one already tells its cause
			err = x.obstacle
		} else if bare {
			err = errors.New(x.standing())
		}
		failure = Explain(ctx, next.Name, err)
	}
	failure.Object = x.goal.Object
	if n := x.Seen.Node; x.goal.Tenant && n != nil {
		failure.Reason = n.HideBMC(failure.Reason)
		if host := " host " + n.Label(); (len(x.Steps) > 0 || n.UUID == x.goal.NodeRef) && !strings.HasSuffix(failure.Object, host) {
			failure.Object += " on" + host
		}
	}
	return failure
}

func (x *run) standing() string {
	if n := x.Seen.Node; n != nil {
		return fmt.Sprintf("node %s was last seen in Ironic's state %q", n.Label(), n.State)
	}
	return "nothing had gone wrong so far"
}

// Explain turns an error from Ironic into a failure of the named step. The caller fills in the object.
func Explain(ctx context.Context, next string, err error) *step.Failure {
	failure := &step.Failure{Step: next, Reason: err.Error(), Advice: "Correct the cause, then apply again."}
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		failure.Kind, failure.Advice = step.Interrupted, "Ironic carries on with what it has begun. Apply again to continue."
	case ctx.Err() != nil:
		failure.Kind = step.TimedOut
		failure.Advice = "Ironic carries on with what it has begun. Apply again to continue, with longer timeouts if need be."
	}
	var adviser Adviser
	if errors.As(err, &adviser) && adviser.Advice() != "" {
		failure.Advice = adviser.Advice()
	}
	return failure
}
