package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// lentHost is a free host that project "web" leases.
func lentHost(t *testing.T) (host.Spec, *node.Node) {
	want, n := enrolled()
	want.Lessee = "web"
	forecast := want.Foresee(step.Observed{Node: n})
	require.Nil(t, forecast.Failure)
	return want, forecast.Seen.Node
}

func seenBy(project string, n *node.Node) *node.Node {
	view := *n
	view.SeenBy = project
	return &view
}

// claimedBy installs the test's claim with a project's credentials.
func claimedBy(t *testing.T, project string, n *node.Node) (claim.Spec, *node.Node) {
	want, ironic := testClaim(), surroundings{Model: core.NewModel(step.Observed{Node: seenBy(project, n)})}
	want.ID.Namespace = "default"
	_, failure := (&core.Reconciler{Ironic: ironic}).Run(t.Context(), want.Goal())
	require.Nil(t, failure)
	want.HostUUID, want.Prior = nodeUUID, ironic.Node.Claim
	return want, ironic.Node
}

func TestALeaseMovesOnlyWithNoDataOnTheHost(t *testing.T) {
	operator, free := lentHost(t)
	tenant, claimed := claimedBy(t, "web", free)
	uncleaned := *claimed
	uncleaned.AutomatedClean, uncleaned.Host = new(false), new(*claimed.Host)
	uncleaned.Host.Cleaning = spec.CleanDisabled
	for name, test := range map[string]struct {
		node    *node.Node
		refusal string
	}{
		"never used":             {node: free},
		"released":               {node: tenant.ForeseeRelease(claimed).Seen.Node},
		"claimed":                {claimed, "is held by default/web"},
		"released with no erase": {tenant.ForeseeRelease(&uncleaned).Seen.Node, "have not been erased"},
		"undeployed by hand":     {byHand(claimed, node.Undeploy), "have not been erased"},
		"deployed by hand":       {byHand(free, node.Provide, node.Deploy), "may hold somebody's system"},
	} {
		for _, operator.Lessee = range []string{"batch", ""} {
			forecast := operator.Foresee(step.Observed{Node: seenBy("", test.node)})
			if after := forecast.Seen.Node; test.refusal == "" {
				require.Nil(t, forecast.Failure, name)
				assert.Equal(t, []string{operator.Lessee, ""}, []string{after.Lessee, after.InstanceUUID}, name)
			} else {
				require.ErrorContains(t, forecast.Failure, test.refusal, name)
				assert.Equal(t, "web", after.Lessee, name)
			}
		}
	}
}

func TestOneApplyErasesAHostAndLendsIt(t *testing.T) {
	operator, free := lentHost(t)
	_, claimed := claimedBy(t, "web", free)
	operator.Lessee, operator.EraseTrigger, operator.EraseMode = "batch", "1", spec.CleanFull
	forecast := operator.Foresee(step.Observed{Node: seenBy("", byHand(claimed, node.Undeploy))})
	require.Nil(t, forecast.Failure)
	assert.Equal(t, step.ErasesAllDisks, forecast.Effect())
	assert.Equal(t, "batch", forecast.Seen.Node.Lessee)
}

func TestUnparkingDoesNotMakeAHostLendable(t *testing.T) {
	operator, free := lentHost(t)
	operator.Prior, operator.KnownMissing = free.Host, true
	returned := operator.Foresee(step.Observed{}).Seen.Node
	require.Equal(t, "web", returned.Lessee)

	operator.Lessee, operator.UnparkTrigger = "batch", "1"
	require.ErrorContains(t, operator.Foresee(step.Observed{Node: returned}).Failure, "may hold somebody's system")
	operator.Lessee = "web"
	unparked := operator.Foresee(step.Observed{Node: returned}).Seen.Node
	operator.Lessee = "batch"
	forecast := operator.Foresee(step.Observed{Node: unparked})
	require.ErrorContains(t, forecast.Failure, "have not been erased")
	operator.EraseTrigger, operator.EraseMode = "1", spec.CleanFull
	assert.Equal(t, "batch", operator.Foresee(step.Observed{Node: forecast.Seen.Node}).Seen.Node.Lessee)
}

func TestACleaningThatErasesNothingDoesNotMakeAHostLendable(t *testing.T) {
	operator, _ := enrolled()
	_, n := installed()
	parked := step.Accepted(n, step.UpdateNode{InstanceUUID: new(""), ClearInstance: true})
	operator.UnparkTrigger, operator.Lessee, operator.Firmware.Components = "1", "batch", testFirmware.Components
	require.ErrorContains(t, operator.Foresee(step.Observed{Node: parked}).Failure, "have not been erased")
}

func TestALiveISOKeepsAnUncleanedHostFromTheNextProject(t *testing.T) {
	operator, free := lentHost(t)
	operator.Cleaning = spec.CleanDisabled
	tenant, n := claimedBy(t, "web", operator.Foresee(step.Observed{Node: free}).Seen.Node)
	n.Receipts.Deploy = "" // a live ISO is booted with no agent, which leaves no receipt
	operator.Lessee = "batch"
	require.ErrorContains(t, operator.Foresee(step.Observed{Node: seenBy("", tenant.ForeseeRelease(n).Seen.Node)}).Failure, "have not been erased")
}

func TestARefusedLeaseChangesNothingElse(t *testing.T) {
	operator, free := lentHost(t)
	_, claimed := claimedBy(t, "web", free)
	operator.Lessee, operator.Access.DriverInfo["cleaning_network"] = "batch", "the network of batch"
	forecast := operator.Foresee(step.Observed{Node: seenBy("", byHand(claimed, node.Undeploy))})
	require.ErrorContains(t, forecast.Failure, "have not been erased")
	assert.Empty(t, forecast.Steps)
}

func TestOneApplyErasesAnAbandonedHostAndLendsIt(t *testing.T) {
	operator, free := lentHost(t)
	tenant, claimed := claimedBy(t, "web", free)
	s := newScript(claimed)
	require.Nil(t, s.run(tenant.AbandonGoal(claimed)))
	abandoned := step.Observed{Node: seenBy("", s.Node)}
	operator.Lessee, operator.KnownParked = "batch", true
	require.ErrorContains(t, operator.Foresee(abandoned).Failure, "Erase it with erase_trigger")

	operator.EraseTrigger, operator.EraseMode = "1", spec.CleanFull
	forecast := operator.Foresee(abandoned)
	require.Nil(t, forecast.Failure)
	assert.Equal(t, step.ErasesAllDisks, forecast.Effect())
	assert.Equal(t, "batch", forecast.Seen.Node.Lessee)
}

func TestACreateResumesNothingOnALentHost(t *testing.T) {
	_, free := lentHost(t)
	want := testClaim()
	bait := &node.ClaimRecord{ID: want.ID, UID: "the lessee's", Manager: want.Manager, Unfinished: true}
	n := step.Accepted(free, step.UpdateNode{InstanceUUID: new(want.ID.Binding()), Claim: bait})
	outcome, failure := (&core.Reconciler{Ironic: surroundings{Model: core.NewModel(step.Observed{Node: n})}}).Run(t.Context(), want.Goal())
	require.ErrorContains(t, failure, "is lent to a project")
	assert.Empty(t, outcome.Steps)
}

func TestAHostThatSharesItsMachineIsNotLent(t *testing.T) {
	operator, n := enrolled()
	operator.Lessee, n.Machine = "web", spec.Machine{Host: "192.0.2.1"}
	twins := &step.Twins{Of: step.FindTwins{Machine: n.Machine}, Nodes: []*node.Node{{UUID: "twin", Name: "infra~twin"}}}
	next := host.Next(operator, step.Observed{Node: n, Twins: twins})
	require.True(t, next.Failed(), next.Name)
	assert.ErrorContains(t, next.Action.(*step.Failure), "has the same BMC and system")
}

func TestANewHostIsNeverFreeBeforeItIsLent(t *testing.T) {
	operator, _ := enrolled()
	operator.UUID, operator.Lessee, operator.Inspection = "", "web", spec.InspectDisabled
	forecast := operator.Foresee(step.Observed{})
	require.Nil(t, forecast.Failure)
	for _, taken := range forecast.Steps {
		if update, ok := taken.Action.(step.UpdateNode); ok && update.Host != nil {
			assert.True(t, update.Host.Unfinished || update.Host.Lessee == "web", taken.Name)
		}
	}
}

func TestAProjectsGroupHoldsWithOtherCredentials(t *testing.T) {
	_, free := lentHost(t)
	member := func(uuid, project, viewer string) *node.Node {
		_, n := claimedBy(t, "web", free)
		n.UUID, n.Lessee, n.SeenBy, n.Claim.Project, n.Claim.Rollout.Group.Name = uuid, project, viewer, project, "db"
		n.Claim.ID.Name = uuid
		n.InstanceUUID = n.Claim.Binding()
		return n
	}
	for _, viewer := range []string{"web", "", "owner"} {
		own, fellow, stranger := member("own", "web", viewer), member("fellow", "web", viewer), member("stranger", "batch", viewer)
		peers := group.Members(step.Member{ID: own.Claim.ID, Rollout: own.Claim.Rollout}, own, []*node.Node{own, fellow, stranger})
		assert.Equal(t, []group.Peer{{ID: fellow.Claim.ID, Node: fellow}}, peers, viewer)
	}
}

func TestALeaseDoesNotMoveUnderAClaimThatBindsMeanwhile(t *testing.T) {
	operator, free := lentHost(t)
	_, claimed := claimedBy(t, "web", free)
	ironic := newScript(free)
	ironic.refuse = func(step.Write) error { ironic.Node = claimed; return nil }
	operator.Lessee = "batch"
	require.ErrorContains(t, ironic.run(operator.Goal()), "is held by default/web")
	assert.Equal(t, "web", ironic.Node.Lessee)
}

func TestALeaseThatWasChangedByHand(t *testing.T) {
	operator, free := lentHost(t)
	_, claimed := claimedBy(t, "web", free)
	_, taken := claimedBy(t, "web", free)
	taken.Claim.Project, taken.InstanceUUID = "batch", spec.BindingIn("batch", taken.Claim.ID.Binding())
	unnamed, neverLent := enrolled()
	unlent := operator
	unlent.Lessee = ""
	for name, test := range map[string]struct {
		want          host.Spec
		node          *node.Node
		byHand, after string
	}{
		"never named":                 {unnamed, neverLent, "batch", "batch"},
		"removed under its own claim": {operator, claimed, "", "web"},
		"moved under its own claim":   {operator, claimed, "batch", "web"},
		"moved, and claimed there":    {operator, taken, "batch", "batch"},
		"moved, and no longer named":  {unlent, free, "batch", "batch"},
	} {
		n := step.Accepted(test.node, step.UpdateNode{Lessee: &test.byHand})
		assert.Equal(t, test.after, test.want.Foresee(step.Observed{Node: n}).Seen.Node.Lessee, name)
	}
}

func TestOnlyTheLesseeClaimsALentHost(t *testing.T) {
	_, free := lentHost(t)
	for project, obstacle := range map[string]string{"web": "", "owner": "lent to a project", "": "lent to a project"} {
		assert.Equal(t, obstacle, claim.Obstacles("default", []*node.Node{seenBy(project, free)}, nil)[nodeUUID], project)
	}
}

func TestBindingsOfProjects(t *testing.T) {
	_, free := enrolled()
	want, web := claimedBy(t, "web", free)
	_, batch := claimedBy(t, "batch", free)
	assert.NotEqual(t, web.InstanceUUID, batch.InstanceUUID)
	assert.Equal(t, "default/web", seenBy("", web).Consumer())
	want.UID, want.HostUUID, want.Prior = "another", "", nil
	assert.Equal(t, claim.Namesake, want.RelationTo(web))
	assert.Equal(t, claim.Unrelated, want.RelationTo(seenBy("", web)))

	existing, n := installed()
	existing.ReprovisionTrigger, existing.ReprovisionMode = "1", spec.ByCleaning
	reinstall := existing.Foresee(seenBy("web", n))
	require.Nil(t, reinstall.Failure)
	assert.Equal(t, step.ErasesAllDisks, reinstall.Effect())
	assert.Equal(t, existing.ID.Binding(), reinstall.Seen.Node.InstanceUUID, "a claim keeps the binding that it has")
}
