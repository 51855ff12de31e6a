package core_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// quotaPool is several nodes of the model, in namespace infra, and a policy that admits every namespace.
type quotaPool struct {
	nodes    []*node.Node
	registry *spec.Registry
}

func newQuotaPool(hosts int, maxHosts int64) *quotaPool {
	policy := spec.Policy{ID: spec.ID{Namespace: "infra", Name: "batch"}, Claims: &spec.Admission{}, MaxHosts: &maxHosts}
	pool := &quotaPool{registry: &spec.Registry{Policies: []spec.Policy{policy}}}
	for i := range hosts {
		_, n := enrolled()
		n.UUID, n.Name = fmt.Sprint("uuid-", i), fmt.Sprint("infra~h", i)
		pool.nodes = append(pool.nodes, n)
	}
	return pool
}

func (p *quotaPool) count(namespace string, holding node.Holding) int {
	return len(slices.DeleteFunc(slices.Clone(p.nodes), func(n *node.Node) bool { return n.HeldBy(namespace) != holding }))
}

// quotaRun is one process on the pool. It gives the others a turn before each request.
type quotaRun struct {
	*quotaPool
	pause func()
}

func (r quotaRun) index(uuid string) int {
	return slices.IndexFunc(r.nodes, func(n *node.Node) bool { return n.UUID == uuid })
}

func (r quotaRun) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	r.pause()
	switch q := q.(type) {
	case step.ListFleet:
		seen.Fleet = &step.Fleet{Nodes: slices.Clone(r.nodes), Fresh: q.Fresh}
	case step.ReadRegistry:
		seen.Registry = r.registry
	case step.ReadNode:
		seen.Node = r.nodes[r.index(q.Ref)]
	case step.FindBinding:
	default:
		return core.NewModel(*seen).Answer(ctx, q, seen)
	}
	return nil
}

func (r quotaRun) Write(_ context.Context, seen *node.Node, w step.Write) (*node.Node, error) {
	r.pause()
	i := r.index(seen.UUID)
	if err := step.Refusal(r.nodes[i], w); err != nil {
		return nil, err
	}
	r.nodes[i] = step.Accepted(r.nodes[i], w)
	return r.nodes[i], nil
}

func (r quotaRun) Await(_ context.Context, ref string) (*node.Node, time.Duration, error) {
	r.pause()
	if i := r.index(ref); i >= 0 {
		r.nodes[i] = step.Finished(r.nodes[i])
		return r.nodes[i], time.Second, nil
	}
	return nil, time.Second, nil
}

func (p *quotaPool) run(goal step.Goal, pause func()) (*node.Node, *step.Failure) {
	outcome, failure := (&core.Reconciler{Ironic: quotaRun{p, pause}}).Run(context.Background(), goal)
	return outcome.Seen.Node, failure
}

func quotaClaim(namespace, name string) claim.Spec {
	want := testClaim()
	want.ID, want.UID, want.Workload = spec.ID{Namespace: namespace, Name: name}, "uid-"+name, spec.Workload{}
	return want
}

func (p *quotaPool) create(t require.TestingT, want claim.Spec) claim.Spec {
	n, failure := p.run(want.Goal(), func() {})
	require.Nil(t, failure)
	want.HostUUID, want.Prior = n.UUID, n.Claim
	return want
}

func TestQuotaHoldsInEveryOrderOfRequests(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit, rivals := rapid.IntRange(0, 3).Draw(t, "max_hosts"), rapid.IntRange(1, 5).Draw(t, "claims")
		pool := newQuotaPool(6, 6)
		var claims []claim.Spec
		for i := range rivals {
			want := quotaClaim("batch", fmt.Sprint("c", i))
			if rapid.Bool().Draw(t, "moves") {
				want = pool.create(t, quotaClaim("web", want.ID.Name))
				want.ID.Namespace = "batch"
			}
			claims = append(claims, want)
		}
		pool.registry.Policies[0].MaxHosts = new(int64(limit))

		var turns []func() (struct{}, bool)
		winners := 0
		for _, want := range claims {
			turn, stop := iter.Pull(func(yield func(struct{}) bool) {
				if _, failure := pool.run(want.Goal(), func() { yield(struct{}{}) }); failure == nil {
					winners++
				} else {
					assert.Contains(t, failure.Reason, "the quota of policy infra/batch")
				}
			})
			defer stop()
			turns = append(turns, turn)
		}
		// In each round every run gets up to four requests, so that none seems dead to the others.
		for len(turns) > 0 {
			turns = slices.DeleteFunc(turns, func(turn func() (struct{}, bool)) bool {
				for range rapid.IntRange(1, 4).Draw(t, "requests") {
					_, running := turn()
					require.LessOrEqual(t, pool.count("batch", node.Held), limit)
					if !running {
						return true
					}
				}
				return false
			})
		}
		assert.Equal(t, min(limit, rivals), winners)
		assert.Equal(t, winners, pool.count("batch", node.Held))
		assert.Zero(t, pool.count("batch", node.Requested))
	})
}

func TestHostCountsUntilItsReleaseOrReinstallHasFinished(t *testing.T) {
	for _, release := range []bool{true, false} {
		pool, want := newQuotaPool(2, 1), quotaClaim("batch", "one")
		want.Workload = testImage("1")
		want = pool.create(t, want)
		want.ReprovisionMode, want.ReprovisionTrigger = spec.ByCleaning, "1"
		goal, unbound := want.Goal(), false
		if release {
			goal = want.ReleaseGoal()
		}
		_, failure := pool.run(goal, func() {
			for _, n := range pool.nodes {
				if n.Custody().InUse() && !(n.Custody().InRelease() && n.State.Idle() && n.Disks() >= node.DisksWiped) { //nolint:staticcheck // it reads as "and not finished"
					require.NotEqual(t, node.NotHeld, n.HeldBy("batch"), n.State)
					unbound = unbound || n.InstanceUUID == ""
				}
				require.Equal(t, node.NotHeld, n.HeldBy("web"))
			}
		})
		require.Nil(t, failure)
		assert.True(t, unbound, "Ironic never dropped the binding")
		_, failure = pool.run(quotaClaim("batch", "two").Goal(), func() {})
		assert.Equal(t, release, failure == nil)
		for _, n := range pool.nodes {
			_, marked := n.TenantMark("")
			assert.False(t, marked)
		}
	}
}

func TestAbandonedHostLeavesRoomForItsSuccessor(t *testing.T) {
	pool, want := newQuotaPool(2, 1), quotaClaim("batch", "one")
	want.Workload = testImage("1")
	want = pool.create(t, want)
	dead := pool.nodes[quotaRun{quotaPool: pool}.index(want.HostUUID)]
	dead.Traits = append(dead.Traits, node.TenantTrait("batch"), node.ReleaseTrait(want.UID)) // as a failed release leaves it
	_, failure := pool.run(want.AbandonGoal(dead), func() {})
	require.Nil(t, failure)
	assert.NotEqual(t, dead.UUID, pool.create(t, quotaClaim("batch", "two")).HostUUID)
}

func TestLowerQuotaEvictsNobody(t *testing.T) {
	pool := newQuotaPool(3, 2)
	one, two := pool.create(t, quotaClaim("batch", "one")), pool.create(t, quotaClaim("batch", "two"))
	pool.registry.Policies[0].MaxHosts = new(int64(1))
	one.Workload, two.ID.Name = testImage("1"), "renamed"
	pool.create(t, one)
	pool.create(t, two)
	_, failure := pool.run(quotaClaim("batch", "three").Goal(), func() {})
	require.NotNil(t, failure)
	assert.Contains(t, failure.Reason, "1 over the quota of policy infra/batch (namespace batch holds 2, and max_hosts is 1)")
	pool.create(t, quotaClaim("web", "other")) // each namespace has the quota to itself
}

func TestPolicyGrantsAndCountsOnlyTheHostsThatItSelects(t *testing.T) {
	pool := newQuotaPool(4, 1)
	for i, kind := range []string{"gpu", "gpu", "plain", "secret"} {
		pool.nodes[i].Host.Labels = map[string]string{"pool": kind}
	}
	pool.registry.Policies[0].Hosts = &spec.HostRules{Labels: map[string]string{"pool": "gpu"}}
	pool.registry.Policies = append(pool.registry.Policies, spec.Policy{
		ID: spec.ID{Namespace: "infra", Name: "rest"}, Claims: &spec.Admission{},
		Hosts: &spec.HostRules{Expressions: []spec.Expression{{Key: "pool", Operator: "NotIn", Values: []string{"gpu", "secret"}}}},
	})
	assert.Equal(t, map[string]string{"uuid-0": "", "uuid-1": "", "uuid-2": "", "uuid-3": "not allowed by policy"}, claim.Obstacles("batch", pool.nodes, pool.registry))
	hosts := []string{pool.create(t, quotaClaim("batch", "one")).HostUUID, pool.create(t, quotaClaim("batch", "two")).HostUUID}
	assert.Contains(t, hosts, "uuid-2")
	_, failure := pool.run(quotaClaim("batch", "three").Goal(), func() {})
	require.NotNil(t, failure)
	assert.Contains(t, failure.Reason, "1 not allowed by policy, 1 over the quota of policy infra/batch (namespace batch holds 1, and max_hosts is 1)")
}

func TestAHostThatSharesAClaimedMachineIsNotListedAsClaimable(t *testing.T) {
	pool := newQuotaPool(2, 2)
	for _, n := range pool.nodes {
		n.Machine = spec.MachineOf(n.Driver, n.DriverInfo)
	}
	pool.create(t, quotaClaim("batch", "web"))
	assert.Equal(t, map[string]string{"uuid-0": "claimed", "uuid-1": "with the same BMC and system as host infra/h0"},
		claim.Obstacles("batch", pool.nodes, pool.registry))
}

func TestPlanCountsNewClaimsAgainstTheQuota(t *testing.T) {
	pool := newQuotaPool(5, 3)
	pool.create(t, quotaClaim("batch", "old"))
	var demand claim.QuotaDemand
	plan := func(name string) string {
		want := quotaClaim("batch", name)
		return demand.Add(want.ID, want.Prospect(pool.nodes, pool.registry).Room)
	}
	assert.Empty(t, plan("one")+plan("one"))
	pool.create(t, quotaClaim("batch", "one")) // as during the apply
	assert.Empty(t, plan("two"))
	assert.Contains(t, plan("three"), "room for 1 more under the quota of policy infra/batch (namespace batch holds 2, and max_hosts is 3)")
}
