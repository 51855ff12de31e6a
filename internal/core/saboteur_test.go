package core_test

import (
	"context"
	"errors"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

var failsInto = map[node.State]node.State{
	node.Verifying: node.Enroll, node.Inspecting: node.InspectFailed, node.InspectWait: node.InspectFailed, node.Cleaning: node.CleanFailed, node.CleanWait: node.CleanFailed,
	node.Deploying: node.DeployFailed, node.DeployWait: node.DeployFailed, node.Deleting: node.TeardownFailed, node.Adopting: node.AdoptFailed,
	node.Servicing: node.ServiceFailed,
}

// saboteur is the forecast's model with faults drawn at random, until its budget of them is spent.
type saboteur struct {
	*core.Model
	t      *rapid.T
	faults int
	kill   context.CancelFunc
	// blinded counts the lost replies and the runs that stopped early, after which the end of some work may be unknown.
	blinded int
	calls   int
	// erasures are the accepted verbs that lose data, and loss is the gravest of them. Neither relies on step.EffectOf.
	erasures []node.Verb
	loss     step.Effect
	// installs counts the deployments that succeeded, and erased has the modes of the erases that did.
	installs int
	erased   []spec.CleaningMode
	// running is the cleaning or servicing under way, and done names those that succeeded.
	running spec.DriverSteps
	done    []string
	// writing says that the deploy under way has the step that writes, and written that an agent was given that step.
	writing, written bool
	// deploysFail costs no fault.
	deploysFail bool
	// watch sees the node after each write.
	watch func(*node.Node)
}

func newSaboteur(t *rapid.T, n *node.Node) *saboteur {
	return &saboteur{Model: core.NewModel(step.Observed{Node: n}), t: t, faults: rapid.IntRange(0, 4).Draw(t, "faults")}
}

func (s *saboteur) strikes(fault string) bool {
	s.calls++
	require.Less(s.t, s.calls, 600, "the run does not end")
	struck := s.faults > 0 && rapid.IntRange(0, 7).Draw(s.t, fault) == 0
	if struck {
		s.faults--
	}
	return struck
}

func (s *saboteur) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	s.strikes("nothing")
	if _, ok := q.(step.ListFleet); ok {
		seen.Fleet = &step.Fleet{Nodes: spec.Without([]*node.Node{s.Node}, nil), Fresh: true}
		return nil
	}
	return s.Model.Answer(ctx, q, seen)
}

// lossFrom is what Ironic does to the disks on accepting the request.
func lossFrom(request step.SetState, n *node.Node) step.Effect {
	switch verb := request.Verb; {
	case verb == node.Deploy && request.KeepDisks:
		return step.NoEffect
	case verb == node.Deploy, verb == node.Rebuild:
		return step.ErasesRootDisk
	case request.Steps.Erase != "", request.Steps.RAID != nil, request.Steps.DissolveRAID, (verb == node.Provide && n.Disks() < node.DisksWiped || verb == node.Undeploy) && n.CleansByItself():
		return step.ErasesAllDisks
	}
	return step.NoEffect
}

// touched is the node with its state's timestamp moved.
func touched(n *node.Node) *node.Node {
	after := *n
	after.StateChangedAt = step.Accepted(n, step.SetState{Verb: node.Manage}).StateChangedAt
	return &after
}

func (s *saboteur) Write(ctx context.Context, seen *node.Node, w step.Write) (*node.Node, error) {
	request, isVerb := w.(step.SetState)
	if isVerb {
		require.NoError(s.t, step.Refusal(s.Node, w))
		require.False(s.t, s.Node.Detached() && request.Verb.BootsRamdisk() || s.Node.Paused(), "%q on a host that is not ours to touch", request.Verb)
	}
	switch {
	case s.strikes("busy"):
		return nil, step.ErrBusy
	case s.strikes("request lost"):
		return nil, step.ErrNoAnswer
	case s.strikes("refused"):
		return nil, errors.New("refused")
	case isVerb && s.strikes("no free worker"):
		// Ironic has changed the state and changed it back. A power sync may clear the error before anybody reads it.
		if s.Node = touched(s.Node); rapid.Bool().Draw(s.t, "the error is still there") {
			s.Node.LastError, s.Node.Trouble = "No free conductor workers available", node.Trouble{Kind: node.NoFreeWorker}
		}
		return nil, rapid.SampledFrom([]error{step.ErrBusy, step.ErrNoAnswer}).Draw(s.t, "reply")
	}
	if isVerb && lossFrom(request, s.Node) != step.NoEffect {
		s.erasures, s.loss = append(s.erasures, request.Verb), max(s.loss, lossFrom(request, s.Node))
	}
	registered, bios := s.Node != nil && s.Node.State != node.Enroll, s.BIOS
	n, err := s.Model.Write(ctx, seen, w)
	if isVerb {
		s.writing = !request.KeepDisks
		s.running, s.BIOS = request.Steps, bios // settings change only if the work succeeds
	}
	if s.watch != nil && n != nil {
		s.watch(n)
	}
	if registered && n != nil && n.State == node.Verifying {
		s.Node = step.Finished(n) // only from enroll does "manage" contact the BMC
	}
	switch {
	case s.strikes("reply lost"):
		s.blinded++
		return nil, step.ErrNoAnswer
	case s.strikes("killed"):
		s.kill()
		return nil, ctx.Err()
	}
	return n, err
}

func (s *saboteur) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	if s.strikes("slow") || s.Node == nil {
		return s.Node, time.Second * 10, nil
	}
	if failure, can := failsInto[s.Node.State]; can && (s.deploysFail && failure == node.DeployFailed || s.strikes("fails")) {
		after := touched(s.Node)
		if after.State == node.Deleting {
			after.InstanceUUID, after.Claim = "", nil
		}
		if after.State == node.Deploying && rapid.Bool().Draw(s.t, "the agent had called") {
			after.Receipts.Deploy, s.written = step.Finished(after).Receipts.Deploy, s.written || s.writing
		}
		after.State, after.LastError = failure, "sabotage"
		after.Receipts.CleaningCutShort = after.Receipts.CleaningCutShort || failure == node.CleanFailed
		s.Node = after
		return s.Node, time.Second, nil
	}
	if s.Node.State == node.Deploying && s.Node.BoundClaim().Pending != nil {
		s.installs++
		s.written = s.written || s.writing
	}
	switch {
	case !s.Node.State.In(node.Cleaning, node.Servicing) || s.running.Empty():
	case s.running.Erase != "":
		s.erased, s.running = append(s.erased, s.running.Erase), spec.DriverSteps{}
	default:
		s.done, s.BIOS, s.running = append(s.done, s.running.Name()), step.World{Node: s.Node, BIOS: s.BIOS}.After(step.SetState{Steps: s.running}).BIOS, spec.DriverSteps{}
	}
	return s.Model.Await(ctx, ref)
}

// persist runs the goal anew after every failure, as a user would, until the faults are spent.
func (s *saboteur) persist(goal step.Goal) (failure *step.Failure) {
	for range s.faults + 2 {
		ctx, kill := context.WithCancel(context.Background())
		s.kill, s.calls = kill, 0
		_, failure = (&core.Reconciler{Ironic: s}).Run(ctx, goal)
		if kill(); failure == nil {
			break
		}
		s.blinded++
		require.NotContains(s.t, failure.Reason, "times and is still needed", failure.Step)
	}
	return failure
}
