package claim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic cannot enforce a quota. So a claim first binds a host tentatively, then lists the fleet, and keeps the host only if
// there is room with every other tentative binding counted. Of two rivals, at least one sees the other. If there is not room
// for all, the claims whose hosts have the lower UUIDs win. The losers withdraw, and the winners wait for that.

// grant is a policy that admits a namespace, and the hosts that the namespace has under it.
type grant struct {
	spec.Policy
	namespace string
	// holds is filled only for a policy with a quota.
	holds []*node.Node
}

// grants are all the grants of one namespace.
type grants []grant

func grantsOf(namespace string, registry *spec.Registry, nodes []*node.Node) grants {
	var all grants
	for _, policy := range registry.Admitting(namespace) {
		g := grant{Policy: policy, namespace: namespace}
		if policy.MaxHosts != nil {
			g.holds = slices.DeleteFunc(slices.Clone(nodes), func(n *node.Node) bool {
				return n.HeldBy(namespace) == node.NotHeld || !g.covers(n)
			})
		}
		all = append(all, g)
	}
	return all
}

func (d decision) grants() grants { return grantsOf(d.want.ID.Namespace, d.Registry, d.Fleet.Nodes) }

func (g grant) covers(n *node.Node) bool {
	host, _ := n.ID()
	return host.Namespace == g.ID.Namespace && g.Selects(n.HostRecord().Labels)
}

// others counts the namespace's hosts apart from n.
func (g grant) others(n *node.Node) int64 {
	count := int64(len(g.holds))
	if slices.ContainsFunc(g.holds, func(held *node.Node) bool { return held.UUID == n.UUID }) {
		count--
	}
	return count
}

// ahead counts the hosts that win against n: those that are held already, and the requested ones with a lower UUID.
func (g grant) ahead(n *node.Node) (count int64) {
	for _, other := range g.holds {
		if other.UUID != n.UUID && (other.HeldBy(g.namespace) != node.Requested || contend.Precedes(other.UUID, n.UUID)) {
			count++
		}
	}
	return count
}

// limiting lists the grants that cover the host. It is empty if any of them has no quota, since the host is then under no
// limit.
func (gs grants) limiting(n *node.Node) grants {
	covering := slices.DeleteFunc(slices.Clone(gs), func(g grant) bool { return !g.covers(n) })
	if slices.ContainsFunc(covering, func(g grant) bool { return g.MaxHosts == nil }) {
		return nil
	}
	return covering
}

// full lists the quotas that keep the namespace from having the host. It is empty if one policy has room.
func (gs grants) full(n *node.Node) grants {
	limiting := gs.limiting(n)
	if slices.ContainsFunc(limiting, func(g grant) bool { return g.others(n) < *g.MaxHosts }) {
		return nil
	}
	return limiting
}

// describe gives the count and the policy of each quota, leaving out the host that is asked for.
func (gs grants) describe(n *node.Node) string {
	var quotas []string
	for _, g := range gs {
		held := g.others(n)
		quotas = append(quotas, fmt.Sprintf("policy %s (namespace %s holds %d, and max_hosts is %d)", g.ID, g.namespace, held, *g.MaxHosts))
	}
	return "the quota of " + strings.Join(quotas, " and of ")
}

// limit turns down a host that is free or soon will be, if taking it would exceed the namespace's quota.
func (gs grants) limit(n *node.Node, verdict node.Verdict) (limited node.Verdict, overQuota bool) {
	if verdict.Reason != "" && !verdict.Coming {
		return verdict, false
	}
	if full := gs.full(n); len(full) > 0 {
		return node.Verdict{Reason: "over " + full.describe(n)}, true
	}
	return verdict, false
}

const quotaAdvice = "Release a claim of the namespace, or ask the operator to raise max_hosts. A host counts until its release has finished."

// awaitQuota waits for a quota that is used up only for now, by a release or by a rival that may yet withdraw.
func (d decision) awaitQuota() step.Step {
	const name = "wait for room in the quota"
	var progress []string
	for _, g := range d.grants() {
		passing := slices.DeleteFunc(slices.Clone(g.holds), func(n *node.Node) bool { return n.HeldBy(g.namespace) == node.Held })
		if g.MaxHosts == nil || int64(len(g.holds)-len(passing)) >= *g.MaxHosts {
			continue
		}
		for _, n := range passing {
			if !n.State.AtRest() && !n.State.AwaitsUnhold() {
				return step.Step{Name: name, Action: step.Wait{}}
			}
			progress = append(progress, n.UUID+string(n.State))
		}
	}
	if slices.Sort(progress); len(progress) == 0 {
		return step.Step{}
	}
	return contend.Outwait(d.Observed, step.Key("quota:"+spec.ShortDigest(progress)), name)
}

// confirmQuota is zero if the tentative binding is within the namespace's quota.
func (d decision) confirmQuota() step.Step {
	return d.defendRequest(step.Do("let go of a host that is over the quota", unbinding))
}

// defendRequest is zero if the claim may keep the host that its record requests. If not, it is the given withdrawal.
func (d decision) defendRequest(withdraw step.Step) step.Step {
	n := d.Node
	if len(grantsOf(d.want.ID.Namespace, d.Registry, nil).limiting(n)) == 0 {
		return step.Step{}
	}
	if d.Fleet == nil || !d.Fleet.Fresh {
		return step.Ask("count the namespace's hosts", step.ListFleet{Fresh: true})
	}
	switch full := d.grants().full(n); {
	case len(full) == 0:
		return step.Step{}
	case slices.ContainsFunc(full, func(g grant) bool { return g.ahead(n) < *g.MaxHosts }):
		key := step.Key("request:" + n.Revisions.Claim.ID)
		return contend.Outwait(d.Observed, key, "wait for other claims to withdraw").Or(withdraw)
	}
	return withdraw
}

// rights are the claim's on the host, by the policies that select it.
func (d decision) rights(n *node.Node) spec.Rights {
	if n.SeenBy != "" {
		return spec.Rights{Bind: true, Detach: true} // Ironic shows a project only its own hosts
	}
	host, _ := n.ID()
	return d.Registry.Selecting(n.HostRecord().Labels).RightsOf(d.want.ID.Namespace, host.Namespace)
}

// markTenant marks the host with the claim's namespace before a release begins, so that the host counts in that namespace's
// quota until it is free. A host of the claim's own namespace is under no quota, and gets no mark.
func (d decision) markTenant() step.Step {
	n, namespace := d.Node, cmp.Or(d.record.ID.Namespace, d.want.ID.Namespace) // a clean reinstall has erased the record
	trait := node.TenantTrait(namespace)
	if host, _ := n.ID(); host.Namespace == namespace {
		return d.unmarkTenant()
	}
	if stale, found := n.TenantMark(trait); found {
		return step.Do("forget an earlier tenant", step.RemoveTrait{Trait: stale})
	}
	if n.HasTrait(trait) {
		return step.Step{}
	}
	return step.Do("mark whose release it is", step.AddTrait{Trait: trait})
}

func (d decision) unmarkTenant() step.Step {
	if trait, found := d.Node.TenantMark(""); found {
		return step.Do("stop counting the host for its tenant", step.RemoveTrait{Trait: trait})
	}
	return step.Step{}
}
