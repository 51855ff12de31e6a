package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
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
	Seen step.Observed
	// Steps are the writes that Ironic accepted.
	Steps []step.Step
	// Notice is a warning about a run that succeeded.
	Notice string

	effect     step.Effect
	actions    step.MachineActions
	poweredOff bool
}

// Effect is the gravest that the steps have had.
func (o Outcome) Effect() step.Effect { return o.effect }

// Actions is what the steps have done to the machine.
func (o Outcome) Actions() step.MachineActions { return o.actions }

func (o *Outcome) add(taken step.Step, effect step.Effect, actions step.MachineActions) {
	if power, ok := taken.Action.(step.SetPower); ok && power.Target != node.PowerOn {
		o.poweredOff = true
	} else if ok && o.poweredOff {
		effect = step.Reboots
	}
	o.Steps, o.effect, o.actions = append(o.Steps, taken), max(o.effect, effect), o.actions.Then(actions)
}

// Reconciler drives goals against one Ironic.
type Reconciler struct {
	Ironic Ironic
	// Slots limits how many runs may boot a ramdisk at once, by its capacity. Nil is no limit.
	Slots chan struct{}
	// Backoff spaces out the retries of a write. The zero value retries at once.
	Backoff wait.Backoff
	Log     func(ctx context.Context, object, step string)
	// Errands gives a run its runner. The claim is zero unless the run is that claim's own.
	Errands func(claim spec.ID) Runner
}

// DefaultBackoff suits Ironic, whose locks last from milliseconds to minutes.
func DefaultBackoff() wait.Backoff {
	return wait.Backoff{Duration: 250 * time.Millisecond, Factor: 1.6, Jitter: 0.3, Steps: math.MaxInt, Cap: 8 * time.Second}
}

// Run takes steps until the goal is reached, the core stops, or the context ends.
func (r *Reconciler) Run(ctx context.Context, goal step.Goal) (outcome Outcome, failure *step.Failure) {
	x := newRun(r, goal, step.Observed{})
	x.limit, _ = ctx.Value(timeLimitKey{}).(*timeLimit)
	if r.Errands != nil {
		x.runner = r.Errands(goal.Claim)
		defer func() { x.runner.End(failure) }()
	}
	if goal.NodeRef != "" {
		if failure := x.attempt(ctx, step.Ask("read the node", step.ReadNode{Ref: goal.NodeRef, ToCreate: goal.Registers})); failure != nil {
			return x.Outcome, failure
		}
	}
	return x.finish(ctx)
}

func newRun(r *Reconciler, goal step.Goal, seen step.Observed) *run {
	seen.Run = seen.Run.Clone()
	seen.Run.Past = cmp.Or(seen.Run.Past, goal.Past)
	seen.Run.Found = cmp.Or(seen.Run.Found, seen.Node)
	if seen.Node != nil {
		seen.Run.See(seen.Node, 0)
	}
	return &run{Reconciler: r, Outcome: Outcome{Seen: seen}, goal: goal, ref: goal.NodeRef, backoff: r.Backoff, conflicts: map[step.Key]int{}, seenAt: time.Now()}
}

func (x *run) finish(ctx context.Context) (Outcome, *step.Failure) {
	defer x.leaveSlot()
	for {
		next := contend.Around(x.goal, x.Seen, x.goal.Step(x.Seen))
		if next.Done() {
			end, _ := next.Action.(step.Finish)
			x.Notice = end.Notice
			return x.Outcome, nil
		}
		if failure := x.attempt(ctx, next); failure != nil {
			return x.Outcome, failure
		}
	}
}

func (x *run) attempt(ctx context.Context, next step.Step) *step.Failure {
	ctx, cancel := x.within(ctx, next)
	defer cancel()
	if err := x.take(ctx, next); err != nil {
		return x.explain(ctx, next, err)
	}
	return nil
}

type run struct {
	*Reconciler
	Outcome
	goal   step.Goal
	runner Runner
	// limit is nil if the context alone bounds the run.
	limit *timeLimit
	// ref finds the node in focus, also while Ironic has none.
	ref string
	// seenAt is when the node in focus was last seen.
	seenAt    time.Time
	backoff   wait.Backoff
	conflicts map[step.Key]int
	// putOff counts the writes that Ironic refused as busy. Each raises the limit on repeats by one, because a refusal
	// can make an earlier step necessary again.
	putOff int
	// obstacle is the last error that was worth retrying, for the message if time runs out.
	obstacle error
	logged   string
	inSlot   bool
	// lookedAhead is set once the remaining steps have been forecast and checked against the permit.
	lookedAhead bool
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
	case step.Errand:
		return x.runErrand(ctx, next, action)
	default:
		x.adjustSlot()
		waited, err := x.await(ctx)
		x.Seen.Run.Waited[next.Key] += waited
		// Whatever was waited for may have changed these too.
		x.Seen.BIOS, x.Seen.Firmware = nil, nil
		x.Seen.Fleet, x.Seen.Registry = nil, nil
		if twins := x.Seen.Twins; twins != nil && len(twins.Nodes) > 0 {
			x.Seen.Twins = nil
		}
		if found := x.Seen.AddressUses; found != nil && len(found.Uses) > 0 {
			x.Seen.AddressUses = nil
		}
		if neutron := x.Seen.Neutron; neutron != nil && len(neutron.Holders) > 0 {
			x.Seen.Neutron = nil
		}
		return err
	}
}

// subject names the host too, for an object whose own name does not.
func (x *run) subject() string {
	if n := x.Seen.Node; n != nil && x.goal.OnHost {
		return x.goal.Object + " on host " + n.Label()
	}
	return x.goal.Object
}

func (x *run) answer(ctx context.Context, q step.Question) error {
	if read, ok := q.(step.ReadNode); ok {
		x.ref = read.Ref
	}
	if _, mayTakeMinutes := q.(step.CheckImage); mayTakeMinutes {
		defer x.answerRivals(ctx)()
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
	case step.ReadFirmware:
		if x.Seen.Run.FoundFirmware == nil {
			x.Seen.Run.FoundFirmware = x.Seen.Firmware
		}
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

// focus makes n the current node, drops the answers that it outdates, and updates its entry in the fleet's listing.
func (x *run) focus(n *node.Node) {
	before, run := x.Seen.Node, &x.Seen.Run
	if before == nil || n == nil || before.State != n.State || before.Receipts != n.Receipts || !before.StateChangedAt.Same(n.StateChangedAt) {
		x.Seen.Drive, x.Seen.VIFs, x.Seen.History = nil, nil, nil // Ironic changes these itself on the way from one state to another
	}
	if before != nil && n != nil && x.rivalUsedDrive(before.Revisions, n.Revisions) {
		x.Seen.Drive = nil
	}
	if before != nil && n != nil && before.State == node.InspectWait && n.State != node.InspectWait {
		x.Seen.Ports = nil // Ironic makes ports for the cards that the agent has reported
	}
	if x.Seen.Node = n; n != nil {
		if run.Found == nil {
			if run.Found = n; n.UUID != x.goal.NodeRef {
				run.Past = "" // that was the past of another node, which Ironic has lost
			}
		} else if run.Found.UUID != n.UUID {
			x.Seen.Driver, x.Seen.VIFs, x.Seen.History, x.Seen.Identity, x.Seen.BIOS = nil, nil, nil, nil, nil
			x.Seen.Firmware = nil
			x.Seen.AddressUses = nil
			*run = step.Run{Found: n, Waited: run.Waited, Wrote: run.Wrote}.Clone()
		}
		x.ref, run.Launched = n.UUID, run.Launched && n.Busy()
		if op, busy := n.Doing(); busy {
			run.Witnessed[op] = true
		}
		run.See(n, min(time.Since(x.seenAt), time.Since(n.UnchangedUntil)))
		x.seenAt = cmp.Or(n.AskedAt, time.Now()) // a slow reply shows the node as it was when the request arrived
		x.allowForCleaning(n)
	}
	if fleet := x.Seen.Fleet; fleet != nil {
		nodes := slices.DeleteFunc(slices.Clone(fleet.Nodes), func(listed *node.Node) bool { return listed.UUID == x.ref })
		if n != nil {
			nodes = append(nodes, n)
		}
		x.Seen.Fleet = fleet.With(nodes)
	}
}

// rivalUsedDrive reports whether a data image or a rescue other than the goal's own has written its record. Each does so
// when it has changed what the virtual CD drive holds.
func (x *run) rivalUsedDrive(before, after node.Revisions) bool {
	return x.goal.Record != step.DataImageRecord && before.DataImage != after.DataImage ||
		x.goal.Record != step.RescueRecord && before.Rescue != after.Rescue
}

// admit is the one place that checks a write against what its goal may do.
func (x *run) admit(next step.Step, w step.Write) step.Step {
	if update, ok := w.(step.UpdateNode); ok && !update.MayWrite(x.goal.Record) {
		return step.Refuse(next.Name, "that writes another resource's record", "This is a fault of the provider's. Please report it.")
	}
	return x.checkRepeats(next).OrElse(x.lookAhead).Or(x.goal.Check(next.Name, w, x.Seen.Node))
}

func (x *run) checkRepeats(next step.Step) step.Step {
	if x.Seen.Run.Tried[next.Key] < maxRepeats+x.putOff {
		return step.Step{}
	}
	return step.Fail(next.Name, fmt.Sprintf("the step was taken %d times and is still needed", maxRepeats),
		"Something else keeps changing the node, or Ironic does not keep the setting. Check for a second manager of this host.")
}

// lookAhead tries the rest of the run on the model, once, so that a run which would be refused half-way does not begin.
func (x *run) lookAhead() step.Step {
	if x.lookedAhead || x.goal.Permit == step.AnyLoss {
		return step.Step{}
	}
	x.lookedAhead = true
	if failure := Foresee(x.goal, x.Seen).Failure; failure != nil && failure.Kind == step.Unplanned {
		return step.Stop(failure.Kind, failure.Step, failure.Reason, failure.Advice)
	}
	return step.Step{}
}

func (x *run) write(ctx context.Context, next step.Step, w step.Write) error {
	if refusal, refused := x.admit(next, w).Action.(*step.Failure); refused {
		return refusal
	}
	if change, ok := w.(step.SetState); ok && change.Verb.BootsRamdisk() {
		if queued, err := x.enterSlot(ctx); err != nil {
			return err
		} else if queued {
			return x.reread(ctx) // the node may have changed while this run was in the queue
		}
	}

	ports, run := x.Seen.Ports, &x.Seen.Run
	if next.Announces {
		clear(run.Witnessed)
	}
	if added, ok := w.(step.AddTrait); ok && added.Trait == x.goal.Lock {
		run.WroteUnderLock = false
	}
	run.Vouch(w, x.Seen.Node)
	n, err := x.Ironic.Write(ctx, x.Seen.Node, w)
	x.Seen.Forget(w)
	if err != nil {
		return x.retry(ctx, next, err)
	}
	x.add(next, step.EffectOf(w, x.Seen.Node), step.ActionsOf(w, x.Seen.Node))
	run.Accept(w, x.Seen.Node)
	run.Tried[next.Key]++
	if x.obstacle, run.Wrote = nil, true; run.Tried[next.Key] == 1 {
		x.backoff = x.Backoff // only a step's first success shows that Ironic is less busy
	}

	switch w := w.(type) {
	case step.CreateNode:
		x.Seen.Ports = &[]node.Port{}
	case step.CreatePort:
		if ports != nil {
			x.Seen.Ports = new(step.World{Ports: *ports}.After(w).Ports) // this saves a listing for each port of a new host
		}
	case step.UpdateNode:
		run.WroteRecord = run.WroteRecord || !w.MayWrite(step.NoRecord)
		run.WroteUnderLock = run.WroteUnderLock || !w.MayWrite(step.NoRecord) && x.Seen.Node.HasTrait(x.goal.Lock) && contend.SharesInstanceInfo(x.Seen.Node)
	}
	return x.observeResult(ctx, w, n)
}

// observeResult brings the node in focus up to date after a write that Ironic has accepted. reply is the node that
// Ironic has answered with, if any.
func (x *run) observeResult(ctx context.Context, w step.Write, reply *node.Node) (err error) {
	switch step.ReplyTo(w) {
	case step.InReply:
		x.focus(reply)
	case step.NodeUnchanged:
	case step.ByReading:
		return x.reread(ctx)
	default:
		x.Seen.Run.Launched = true
		if _, err = x.await(ctx); err != nil {
			// This is the best guess, for an interrupted Create to save. State must not know a time that Ironic does not.
			changedAt := x.Seen.Node.StateChangedAt
			x.Seen.Node = step.Accepted(x.Seen.Node, w)
			x.Seen.Node.StateChangedAt = changedAt
		}
	}
	return err
}

// retry handles a write's error. If another try could help, it waits and reads the node again. It never resends the write:
// the next decision may or may not choose the same one.
func (x *run) retry(ctx context.Context, next step.Step, err error) error {
	run, conflict := &x.Seen.Run, next.Key+step.Key(x.ref)
	if errors.Is(err, step.ErrNoAnswer) || errors.Is(err, step.ErrInternal) {
		run.Wrote, run.Unanswered[next.Key] = true, cmp.Or(x.Seen.Node, &node.Node{})
	}
	switch {
	case ctx.Err() != nil:
		return cmp.Or(x.obstacle, err)
	case errors.Is(err, step.ErrNoAnswer):
	case errors.Is(err, step.ErrBusy):
		x.putOff++
	case errors.Is(err, step.ErrConflict) && x.conflicts[conflict] < maxConflicts:
		x.conflicts[conflict]++
		x.Seen.SearchedBinding = false
	case next.Optional, next.Privileged && errors.Is(err, step.ErrForbidden):
		run.Tried[next.Key]++
		run.Refused[next.Key], run.LastRefusal = true, err.Error()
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
