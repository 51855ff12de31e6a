package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// legalFrom is where Ironic's state machine takes each verb, in ironic/common/states.py.
var legalFrom = map[Verb][]State{
	Manage:  {Enroll, Available, CleanFailed, InspectFailed, AdoptFailed},
	Inspect: {Manageable, InspectFailed},
	Provide: {Manageable},
	Deploy:  {Available, DeployFailed},
	Rebuild: {Active, DeployFailed, TeardownFailed},
	Undeploy: {
		Active, DeployWait, DeployFailed, TeardownFailed, Rescue, RescueWait, RescueFailed, UnrescueFailed, ServiceWait, ServiceFailed,
	},
	Adopt:   {Manageable, AdoptFailed},
	Clean:   {Manageable},
	Service: {Active, ServiceFailed, ServiceHold},
	Abort:   {InspectWait, CleanWait, CleanHold, DeployHold, RescueWait, ServiceWait, ServiceHold},
}

var failsInto = map[State]State{
	Verifying: Enroll, Inspecting: InspectFailed, InspectWait: InspectFailed, Cleaning: CleanFailed, CleanWait: CleanFailed,
	Deploying: DeployFailed, DeployWait: DeployFailed, Deleting: TeardownFailed, Adopting: AdoptFailed,
	Servicing: ServiceFailed,
}

// saboteur is the forecast's model with faults drawn at random, until its budget of them is spent.
type saboteur struct {
	*optimist
	t      *rapid.T
	faults int
	kill   context.CancelFunc
	calls  int
	// erasures are the accepted verbs that lose data, and installs the deployments that succeeded.
	erasures []Verb
	installs int
	// running is the cleaning or servicing under way, and done names those that succeeded.
	running Tasks
	done    []string
	// watch sees the node after each write.
	watch func(*Node)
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

func (s *saboteur) Answer(ctx context.Context, q Question, seen *Observed) error {
	s.strikes("nothing")
	switch q := q.(type) {
	case ListFleet:
		seen.Fleet = &Fleet{Nodes: without([]*Node{s.node}, nil), Fresh: true}
	case FindBinding:
		if s.node != nil && s.node.InstanceUUID == q.InstanceUUID {
			seen.Node = s.node
		}
	default:
		return s.optimist.Answer(ctx, q, seen)
	}
	return nil
}

func (s *saboteur) Write(ctx context.Context, seen *Node, w Write) (*Node, error) {
	if change, ok := w.(SetState); ok {
		require.Contains(s.t, legalFrom[change.Verb], s.node.State, "%q is not legal", change.Verb)
		require.False(s.t, s.node.Detached() && change.Verb.bootsRamdisk() || s.node.Paused(), "%q on a host that is not ours to touch", change.Verb)
	}
	switch {
	case s.strikes("busy"):
		return nil, ErrBusy
	case s.strikes("request lost"):
		return nil, ErrNoAnswer
	case s.strikes("refused"):
		return nil, errors.New("refused")
	}
	if change, ok := w.(SetState); ok {
		if slices.Contains([]Verb{Deploy, Rebuild, Clean}, change.Verb) || slices.Contains([]Verb{Provide, Undeploy}, change.Verb) && s.node.Cleans() {
			s.erasures = append(s.erasures, change.Verb)
		}
	}
	registered, bios := s.node != nil && s.node.State != Enroll, s.bios
	node, err := s.optimist.Write(ctx, seen, w)
	if change, ok := w.(SetState); ok {
		s.running, s.bios = change.Tasks, bios // settings change only if the work succeeds
	}
	if s.watch != nil && node != nil {
		s.watch(node)
	}
	if registered && node != nil && node.State == Verifying {
		s.node = node.settled() // only from enroll does "manage" contact the BMC
	}
	switch {
	case s.strikes("reply lost"):
		return nil, ErrNoAnswer
	case s.strikes("killed"):
		s.kill()
		return nil, ctx.Err()
	}
	return node, err
}

func (s *saboteur) Await(ctx context.Context, ref string) (*Node, time.Duration, error) {
	if s.strikes("slow") || s.node == nil {
		return s.node, time.Second * 10, nil
	}
	if failure, can := failsInto[s.node.State]; can && s.strikes("fails") {
		after := *s.node
		if after.State == Deleting {
			after.InstanceUUID, after.Claim = "", nil
		}
		after.State, after.StateChangedAt, after.LastError = failure, after.StateChangedAt.later(), "sabotage"
		s.node = &after
		return s.node, time.Second, nil
	}
	if s.node.State == Deploying && s.node.boundClaim().Pending != nil {
		s.installs++
	}
	if s.node.State.In(Cleaning, Servicing) && !s.running.empty() {
		s.done, s.bios, s.running = append(s.done, s.running.name()), s.bios.after(SetState{Tasks: s.running}), Tasks{}
	}
	return s.optimist.Await(ctx, ref)
}

// persist runs the goal anew after every failure, as a user would, until the faults are spent.
func (s *saboteur) persist(goal Goal) (failure *Failure) {
	for range s.faults + 2 {
		ctx, kill := context.WithCancel(context.Background())
		s.kill, s.calls = kill, 0
		_, failure = (&Reconciler{Ironic: s}).Run(ctx, goal)
		if kill(); failure == nil {
			break
		}
		require.NotContains(s.t, failure.Reason, "times and is still needed", failure.Step)
	}
	return failure
}

func newSaboteur(t *rapid.T, node *Node) *saboteur {
	return &saboteur{optimist: newOptimist(Observed{Node: node}), t: t, faults: rapid.IntRange(0, 4).Draw(t, "faults")}
}

func sometimes(t *rapid.T, what string) bool { return rapid.IntRange(0, 5).Draw(t, what) == 0 }

// meddledWith is the node after others have had their way with it.
func meddledWith(t *rapid.T, n *Node) *Node {
	if sometimes(t, "missing") {
		return nil
	}
	n = inState(n, rapid.SampledFrom(allStates).Draw(t, "state"))
	record := n.HostRecord()
	record.Detached, record.Paused, record.External = sometimes(t, "detached"), sometimes(t, "paused"), sometimes(t, "external")
	if n.Host = &record; sometimes(t, "parked") {
		record.Parked = ParkedAfterLoss
	}
	n.Power = rapid.SampledFrom([]PowerState{PowerOn, PowerOff, ""}).Draw(t, "power")
	if n.Maintenance = sometimes(t, "maintenance"); n.Maintenance {
		n.Fault = rapid.SampledFrom([]Fault{"", PowerFault, CleanFault}).Draw(t, "fault")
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
		n.Traits = []string{holdTrait("fence")}
	}
	return n
}

func anyNode(t *rapid.T) *Node {
	_, free := enrolled()
	_, held := installed()
	return meddledWith(t, rapid.SampledFrom([]*Node{free, held}).Draw(t, "node"))
}

func TestAHostNeverErasesUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, _ := enrolled()
		want.Prior.UnparkTrigger, want.Prior.Inspection.Trigger, want.Prior.Power.Trigger = "1", "1", "1"
		want.UnparkTrigger, want.InspectTrigger, want.Power.RebootTrigger = "2", "2", "2"
		want.Inspection = rapid.SampledFrom([]InspectionMode{InspectAgent, InspectDisabled}).Draw(t, "inspection")
		want.Power.Online = rapid.Ptr(rapid.Bool(), true).Draw(t, "online")
		want.External, want.Detached, want.Paused = sometimes(t, "want external"), sometimes(t, "want detached"), sometimes(t, "want paused")
		if sometimes(t, "RAID that the plan did not show") {
			want.RAID = &RAID{Kind: HardwareRAID}
		}
		node := anyNode(t)
		if node != nil && node.Host != nil && rapid.Bool().Draw(t, "triggers fire") {
			node.Host.UnparkTrigger, node.Host.Inspection.Trigger, node.Host.Power.Trigger = "1", "1", "1"
		}

		s := newSaboteur(t, node)
		if s.persist(want.Goal()) == nil {
			again := Foresee(want.Goal(), Observed{Node: s.node, Ports: &s.ports})
			require.True(t, again.Idle(), "a second plan has %s %v", fmt.Sprint(again.Steps), again.Failure)
		}
		_ = s.persist(want.RemovalGoal())
		require.Empty(t, s.erasures)
	})
}

func anyClaim(t *rapid.T) Claim {
	want, _ := installed()
	want.Workload = rapid.SampledFrom([]Workload{testImage("1"), testImage("2"), {}}).Draw(t, "workload")
	want.ReprovisionMode = rapid.SampledFrom([]ReprovisionMode{ByRebuild, ByCleaning}).Draw(t, "mode")
	want.Power.Online = new(rapid.Bool().Draw(t, "online"))
	return want
}

func TestAClaimErasesOnlyWhatThePlanShowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, s := anyClaim(t), newSaboteur(t, anyNode(t))
		want.MayErase, want.MayMove = rapid.Bool().Draw(t, "may erase"), rapid.Bool().Draw(t, "may move")
		want.Protected, want.Detached, want.Paused = sometimes(t, "protected"), sometimes(t, "want detached"), sometimes(t, "want paused")
		foreign := s.node != nil && s.node.State.Running() && s.node.InstanceUUID == "" && s.node.Claim == nil && !want.CanReturnTo(s.node)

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
		_, node := installed()
		if rapid.Bool().Draw(t, "new") {
			_, node = enrolled()
			want.HostUUID, want.Prior, before = "", nil, Workload{}
		}
		s := newSaboteur(t, node)
		require.Nil(t, s.persist(want.Goal()))

		switch want.Workload {
		case before:
			require.Empty(t, s.erasures)
		case Workload{}:
			require.Nil(t, s.node.Installed())
		default:
			require.Equal(t, 1, s.installs)
			require.Equal(t, want.Workload.Identity(), s.node.Installed().Identity)
		}
		if before != (Workload{}) && want.Workload != (Workload{}) && want.ReprovisionMode == ByRebuild {
			require.NotContains(t, s.erasures, Undeploy)
		}

		want.HostUUID, want.Prior, s.faults = nodeUUID, s.node.Claim, 2
		require.Nil(t, s.persist(want.ReleaseGoal()))
		require.False(t, s.node.inUse() || s.node.Parked() || s.node.Retired)
	})
}
