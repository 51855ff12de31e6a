package core_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// flatSite is a host on a flat network, and a Neutron that has every port but "gone". Another claim has "taken".
type flatSite struct {
	surroundings
	t *testing.T
}

func newFlatSite(t *testing.T) flatSite {
	_, n := enrolled()
	n.Interfaces["network"] = "flat"
	return flatSite{surroundings{Model: core.NewModel(step.Observed{Node: n})}, t}
}

func (s flatSite) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	check, ok := q.(step.CheckNeutron)
	if !ok {
		return s.surroundings.Answer(ctx, q, seen)
	}
	if seen.Neutron = (&step.NeutronCheck{Demanding: []string{"flat"}}); slices.Contains(check.VIFs, "gone") {
		seen.Neutron.Missing = []string{"gone"}
	}
	_, other := installed()
	other.UUID, other.Claim.ID.Name = "other", "db"
	seen.Neutron.Holders = map[string][]*node.Node{"a": {s.Node}, "taken": {other}}
	return nil
}

func (s flatSite) Write(ctx context.Context, n *node.Node, w step.Write) (*node.Node, error) {
	if request, _ := w.(step.SetState); request.Verb == node.Clean || request.Verb == node.Provide {
		assert.Empty(s.t, s.VIFs, "a cleaning needs the machine's MAC address for a port of its own")
	} else if request.Verb == node.Deploy || request.Verb == node.Rebuild {
		assert.NotEmpty(s.t, s.VIFs)
	}
	return s.Model.Write(ctx, n, w)
}

func (s flatSite) run(goal step.Goal) (core.Outcome, *step.Failure) {
	return (&core.Reconciler{Ironic: s}).Run(s.t.Context(), goal)
}

func (s flatSite) install(vifs ...string) claim.Spec {
	want := testClaim()
	want.VIFs = vifs
	_, failure := s.run(want.Goal())
	require.Nil(s.t, failure)
	want.HostUUID, want.Prior, want.InstallID = nodeUUID, s.Node.Claim, "install-2"
	return want
}

func TestNeutronPortsAreCheckedBeforeAReinstall(t *testing.T) {
	for _, mode := range []spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning} {
		for refusal, vifs := range map[string][]string{
			"": {"b", "c"}, "needs a Neutron port": nil, "no port gone": {"a", "gone"}, "port taken is attached to host": {"a", "taken"},
		} {
			site := newFlatSite(t)
			want := site.install("a", "b")
			want.VIFs, want.ReprovisionTrigger, want.ReprovisionMode = vifs, "1", mode
			if outcome, failure := site.run(want.Goal()); refusal == "" {
				require.Nil(t, failure)
				assert.Equal(t, vifs, site.VIFs)
			} else {
				require.ErrorContains(t, failure, refusal)
				assert.Empty(t, outcome.Steps)
			}
		}
	}
}

func TestANeutronPortThatSomebodyElseAttached(t *testing.T) {
	site := newFlatSite(t)
	want := site.install("a")
	site.VIFs = append(site.VIFs, "foreign")
	want.VIFs, want.ReprovisionTrigger = nil, "1"
	_, failure := site.run(want.Goal())
	require.Nil(t, failure)
	assert.Equal(t, []string{"foreign"}, site.VIFs)

	want.ReprovisionTrigger, want.ReprovisionMode = "2", spec.ByCleaning
	_, failure = site.run(want.Goal())
	require.ErrorContains(t, failure, "needs a Neutron port", "an undeploy would detach it")
}

func TestAReleaseDetachesWhatAnInterruptedInstallAttached(t *testing.T) {
	site := newFlatSite(t)
	want, n := reserved(inState(site.Node, node.Available))
	n.Claim.VIFs, site.Node, site.VIFs = []string{"a"}, n, []string{"a"}
	_, failure := site.run(want.ReleaseGoal())
	require.Nil(t, failure)
	assert.Empty(t, site.VIFs)
}

func TestAnAbandonedHostGivesUpItsNeutronPorts(t *testing.T) {
	site := newFlatSite(t)
	want := site.install("a", "b")
	_, failure := site.run(want.AbandonGoal(site.Node))
	require.Nil(t, failure)
	assert.Empty(t, site.VIFs)
	assert.Empty(t, site.Node.InstanceUUID)
}

func TestAMemberLosesANeutronPortOnlyInItsTurn(t *testing.T) {
	site := newFlatSite(t)
	want := site.install("a")
	want.Rollout.Group = spec.Group{Name: "db", MaxUnavailable: 1}
	for takesTurn, vifs := range map[bool][]string{false: {"a", "b"}, true: {"b"}} {
		want.VIFs = vifs
		forecast, n, detachedInTurn := want.Foresee(site.Node), site.Node, false
		require.Nil(t, forecast.Failure)
		wasInTurn := false
		for _, taken := range forecast.Steps {
			if write, ok := taken.Action.(step.Write); ok {
				n = step.Accepted(n, write)
			}
			_, detaches := taken.Action.(step.DetachVIF)
			wasInTurn, detachedInTurn = wasInTurn || n.InTurn(), detachedInTurn || detaches && n.InTurn()
		}
		assert.Equal(t, []bool{takesTurn, takesTurn, false}, []bool{wasInTurn, detachedInTurn, n.InTurn()})
	}
}

func TestNeutronPortsOnAHostThatTakesNone(t *testing.T) {
	site, want := newFlatSite(t), testClaim()
	site.Node.Interfaces["network"], want.VIFs = "noop", []string{"a"}
	outcome, failure := site.run(want.Goal())
	require.ErrorContains(t, failure, "attaches none")
	assert.Empty(t, outcome.Steps)
}
