package core_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// legalFrom is where Ironic's state machine takes each verb, in ironic/common/states.py.
var legalFrom = map[node.Verb][]node.State{
	node.Manage:  {node.Enroll, node.Available, node.CleanFailed, node.InspectFailed, node.AdoptFailed},
	node.Inspect: {node.Manageable, node.InspectFailed},
	node.Provide: {node.Manageable},
	node.Deploy:  {node.Available, node.DeployFailed},
	node.Rebuild: {node.Active, node.DeployFailed, node.TeardownFailed},
	node.Undeploy: {
		node.Active, node.DeployWait, node.DeployFailed, node.TeardownFailed, node.Rescue, node.RescueWait, node.RescueFailed, node.UnrescueFailed, node.ServiceWait, node.ServiceFailed,
	},
	node.Adopt:   {node.Manageable, node.AdoptFailed},
	node.Clean:   {node.Manageable},
	node.Service: {node.Active, node.ServiceFailed, node.ServiceHold},
	node.Abort:   {node.InspectWait, node.CleanWait, node.CleanHold, node.DeployHold, node.RescueWait, node.ServiceWait, node.ServiceHold},
}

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
	calls  int
	// erasures are the accepted verbs that lose data, and installs the deployments that succeeded.
	erasures []node.Verb
	installs int
	// running is the cleaning or servicing under way, and done names those that succeeded.
	running spec.DriverSteps
	done    []string
	// watch sees the node after each write.
	watch func(*node.Node)
}

func (s *saboteur) strikes(fault string) bool {
	s.calls++
	require.Less(s.t, s.calls, 300, "the run does not end")
	struck := s.faults > 0 && rapid.IntRange(0, 7).Draw(s.t, fault) == 0
	if struck {
		s.faults--
	}
	return struck
}

func (s *saboteur) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	s.strikes("nothing")
	switch q := q.(type) {
	case step.ListFleet:
		seen.Fleet = &step.Fleet{Nodes: spec.Without([]*node.Node{s.Node}, nil), Fresh: true}
	case step.FindBinding:
		if s.Node != nil && s.Node.InstanceUUID == q.InstanceUUID {
			seen.Node = s.Node
		}
	default:
		return s.Model.Answer(ctx, q, seen)
	}
	return nil
}

func (s *saboteur) Write(ctx context.Context, seen *node.Node, w step.Write) (*node.Node, error) {
	if change, ok := w.(step.SetState); ok {
		require.Contains(s.t, legalFrom[change.Verb], s.Node.State, "%q is not legal", change.Verb)
		require.False(s.t, s.Node.Detached() && change.Verb.BootsRamdisk() || s.Node.Paused(), "%q on a host that is not ours to touch", change.Verb)
	}
	switch {
	case s.strikes("busy"):
		return nil, step.ErrBusy
	case s.strikes("request lost"):
		return nil, step.ErrNoAnswer
	case s.strikes("refused"):
		return nil, errors.New("refused")
	}
	if change, ok := w.(step.SetState); ok {
		if slices.Contains([]node.Verb{node.Deploy, node.Rebuild, node.Clean}, change.Verb) || slices.Contains([]node.Verb{node.Provide, node.Undeploy}, change.Verb) && s.Node.Cleans() {
			s.erasures = append(s.erasures, change.Verb)
		}
	}
	registered, bios := s.Node != nil && s.Node.State != node.Enroll, s.BIOS
	n, err := s.Model.Write(ctx, seen, w)
	if change, ok := w.(step.SetState); ok {
		s.running, s.BIOS = change.Steps, bios // settings change only if the work succeeds
	}
	if s.watch != nil && n != nil {
		s.watch(n)
	}
	if registered && n != nil && n.State == node.Verifying {
		s.Node = step.Finished(n) // only from enroll does "manage" contact the BMC
	}
	switch {
	case s.strikes("reply lost"):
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
	if failure, can := failsInto[s.Node.State]; can && s.strikes("fails") {
		after := *s.Node
		if after.State == node.Deleting {
			after.InstanceUUID, after.Claim = "", nil
		}
		after.State, after.StateChangedAt, after.LastError = failure, step.Later(after.StateChangedAt), "sabotage"
		s.Node = &after
		return s.Node, time.Second, nil
	}
	if s.Node.State == node.Deploying && s.Node.BoundClaim().Pending != nil {
		s.installs++
	}
	if s.Node.State.In(node.Cleaning, node.Servicing) && !s.running.Empty() {
		s.done, s.BIOS, s.running = append(s.done, s.running.Name()), step.BIOSAfter(s.BIOS, step.SetState{Steps: s.running}), spec.DriverSteps{}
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
		require.NotContains(s.t, failure.Reason, "times and is still needed", failure.Step)
	}
	return failure
}

func newSaboteur(t *rapid.T, node *node.Node) *saboteur {
	return &saboteur{Model: core.NewModel(step.Observed{Node: node}), t: t, faults: rapid.IntRange(0, 4).Draw(t, "faults")}
}

func sometimes(t *rapid.T, what string) bool { return rapid.IntRange(0, 5).Draw(t, what) == 0 }

// meddledWith is the node after others have had their way with it.
func meddledWith(t *rapid.T, n *node.Node) *node.Node {
	if sometimes(t, "missing") {
		return nil
	}
	n = inState(n, rapid.SampledFrom(allStates).Draw(t, "state"))
	record := n.HostRecord()
	record.Detached, record.Paused, record.External = sometimes(t, "detached"), sometimes(t, "paused"), sometimes(t, "external")
	if n.Host = &record; sometimes(t, "parked") {
		record.Parked = node.ParkedAfterLoss
	}
	n.Power = rapid.SampledFrom([]node.PowerState{node.PowerOn, node.PowerOff, ""}).Draw(t, "power")
	if n.Maintenance = sometimes(t, "maintenance"); n.Maintenance {
		n.Fault = rapid.SampledFrom([]node.Fault{"", node.PowerFault, node.CleanFault}).Draw(t, "fault")
	}
	if sometimes(t, "host's record lost") {
		n.Host = nil
	}
	if sometimes(t, "claim's record lost") {
		n.Claim = nil
	}
	if sometimes(t, "unbound") {
		n.InstanceUUID = ""
	}
	if sometimes(t, "held") {
		n.Traits = []string{node.HoldTrait("fence")}
	}
	return n
}

func anyNode(t *rapid.T) *node.Node {
	_, free := enrolled()
	_, held := installed()
	return meddledWith(t, rapid.SampledFrom([]*node.Node{free, held}).Draw(t, "node"))
}

func TestAHostNeverErasesUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, _ := enrolled()
		want.Prior.UnparkTrigger, want.Prior.Inspection.Trigger, want.Prior.Power.Trigger = "1", "1", "1"
		want.UnparkTrigger, want.InspectTrigger, want.Power.RebootTrigger = "2", "2", "2"
		want.Inspection = rapid.SampledFrom([]spec.InspectionMode{spec.InspectAgent, spec.InspectDisabled}).Draw(t, "inspection")
		want.Power.Online = rapid.Ptr(rapid.Bool(), true).Draw(t, "online")
		want.External, want.Detached, want.Paused = sometimes(t, "want external"), sometimes(t, "want detached"), sometimes(t, "want paused")
		if sometimes(t, "RAID that the plan did not show") {
			want.RAID = &spec.RAID{Kind: spec.HardwareRAID}
		}
		node := anyNode(t)
		if node != nil && node.Host != nil && rapid.Bool().Draw(t, "triggers fire") {
			node.Host.UnparkTrigger, node.Host.Inspection.Trigger, node.Host.Power.Trigger = "1", "1", "1"
		}

		s := newSaboteur(t, node)
		if s.persist(want.Goal()) == nil {
			again := core.Foresee(want.Goal(), step.Observed{Node: s.Node, Ports: &s.Ports})
			require.True(t, again.Idle(), "a second plan has %s %v", fmt.Sprint(again.Steps), again.Failure)
		}
		_ = s.persist(want.RemovalGoal())
		require.Empty(t, s.erasures)
	})
}

func anyClaim(t *rapid.T) claim.Spec {
	want, _ := installed()
	want.Workload = rapid.SampledFrom([]spec.Workload{testImage("1"), testImage("2"), {}}).Draw(t, "workload")
	want.ReprovisionMode = rapid.SampledFrom([]spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning}).Draw(t, "mode")
	want.Power.Online = new(rapid.Bool().Draw(t, "online"))
	return want
}

func TestAClaimErasesOnlyWhatThePlanShowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, s := anyClaim(t), newSaboteur(t, anyNode(t))
		want.MayErase, want.MayMove = rapid.Bool().Draw(t, "may erase"), rapid.Bool().Draw(t, "may move")
		want.Protected, want.Detached, want.Paused = sometimes(t, "protected"), sometimes(t, "want detached"), sometimes(t, "want paused")
		foreign := s.Node != nil && s.Node.State.Running() && s.Node.InstanceUUID == "" && s.Node.Claim == nil && !want.CanReturnTo(s.Node)

		_ = s.persist(want.Goal())
		_ = s.persist(want.ReleaseGoal())
		if !want.MayErase || foreign {
			require.Empty(t, s.erasures)
		}
	})
}

func TestAClaimConvergesWithOneInstall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, before := anyClaim(t), testImage("1")
		_, n := installed()
		if rapid.Bool().Draw(t, "new") {
			_, n = enrolled()
			want.HostUUID, want.Prior, before = "", nil, spec.Workload{}
		}
		s := newSaboteur(t, n)
		require.Nil(t, s.persist(want.Goal()))

		switch want.Workload {
		case before:
			require.Empty(t, s.erasures)
		case spec.Workload{}:
			require.Nil(t, s.Node.Installed())
		default:
			require.Equal(t, 1, s.installs)
			require.Equal(t, want.Workload.Identity(), s.Node.Installed().Identity)
		}
		if before != (spec.Workload{}) && want.Workload != (spec.Workload{}) && want.ReprovisionMode == spec.ByRebuild {
			require.NotContains(t, s.erasures, node.Undeploy)
		}

		want.HostUUID, want.Prior, s.faults = nodeUUID, s.Node.Claim, 2
		require.Nil(t, s.persist(want.ReleaseGoal()))
		require.False(t, s.Node.InUse() || s.Node.Parked() || s.Node.Retired)
	})
}
