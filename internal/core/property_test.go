package core_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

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
		if n.Fault != "" {
			n.Maintainer = node.ByIronic
		}
	}
	n.AutomatedClean = new(!sometimes(t, "automated cleaning off"))
	record.Cleaning = rapid.SampledFrom([]spec.CleaningMode{"", spec.CleanAuto, spec.CleanMetadata, spec.CleanFull, spec.CleanDisabled}).Draw(t, "mode")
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

// betweenPlanAndApply is the node as the apply finds it.
func betweenPlanAndApply(t *rapid.T, planned *node.Node) *node.Node {
	if planned == nil || rapid.Bool().Draw(t, "unchanged") {
		return planned
	}
	return meddledWith(t, planned)
}

func anyPlannedNode(t *rapid.T) *node.Node {
	if sometimes(t, "a reinstall has failed") {
		_, newer, s := reinstalling("direct")
		_ = s.applyFailing(t, newer, rapid.Bool().Draw(t, "after the agent called"))
		return s.Node
	}
	if _, held := installed(); rapid.Bool().Draw(t, "in good order") {
		return held
	}
	return anyNode(t)
}

func TestAnUpdateErasesOnlyWhatThePlanShowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, planned := anyClaim(t), anyPlannedNode(t)
		want.Protected, want.Detached, want.Paused = sometimes(t, "protected"), sometimes(t, "want detached"), sometimes(t, "want paused")
		forecast := want.Foresee(planned)
		shown := forecast.Effect()
		if want.Permit, want.MayMove = (step.Permit{}), forecast.NeedsHost; shown.Erases() || forecast.NeedsHost {
			want.Permit = want.UpdatePermit(planned)
		}
		if forecast.NeedsHost {
			shown = step.ErasesAllDisks // what the plan says of any host that is still to be chosen
		}

		s := newSaboteur(t, betweenPlanAndApply(t, planned))
		_ = s.persist(want.Goal())
		if s.loss != step.NoEffect {
			require.LessOrEqual(t, s.loss, shown, "%v", s.erasures)
		}
	})
}

func TestAReleaseErasesJustWhatThePlanShowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, planned := anyClaim(t), anyPlannedNode(t)
		shown := want.ForeseeRelease(planned).Effect()
		want.Permit = want.ReleasePermit(planned)

		found := betweenPlanAndApply(t, planned)
		s := newSaboteur(t, found)
		failure := s.persist(want.ReleaseGoal())
		if s.loss != step.NoEffect {
			require.LessOrEqual(t, s.loss, shown, "%v", s.erasures)
		}
		if failure == nil && found == planned && want.Permit.Erase != "" {
			require.Contains(t, s.erased, want.Permit.Erase)
		}
	})
}

func TestAClaimLeavesAnotherToolsSystemAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, n := anyClaim(t), anyNode(t)
		if n == nil {
			return
		}
		n = inState(n, rapid.SampledFrom([]node.State{node.Active, node.Rescue, node.ServiceFailed}).Draw(t, "running"))
		if n.InstanceUUID, n.Claim = "", nil; want.CanReturnTo(n) {
			return
		}
		s := newSaboteur(t, n)
		_ = s.persist(want.Goal())
		_ = s.persist(want.ReleaseGoal())
		require.Empty(t, s.erasures)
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
		require.False(t, s.Node.Custody().InUse() || s.Node.Custody() == node.Parked || s.Node.Retired)
	})
}
