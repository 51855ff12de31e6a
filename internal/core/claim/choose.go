package claim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (d decision) needsPolicy(n *node.Node) bool {
	host, named := n.ID()
	return named && n.Host != nil && host.Namespace != d.want.ID.Namespace
}

func (d decision) judge(n *node.Node) node.Verdict {
	host, named := n.ID()
	if n.Unreadable != "" || !named || n.Host == nil {
		return node.Verdict{Reason: "with an unreadable record"}
	}
	if reason := mismatch(d.want.Selector, host, n); reason != "" {
		return node.Verdict{Reason: reason}
	}
	switch allowed := d.rights(n); {
	case !allowed.Bind:
		return node.Verdict{Reason: "not allowed by policy", NeedsPolicy: true}
	case d.want.Detached && !allowed.Detach:
		return node.Verdict{Reason: "not allowed by policy to be detached (allows_detached_mode)"}
	}
	standing := n.Availability()
	if standing.Reason == "" || standing.Coming && n.Host.Hardware != nil {
		if reason := hardwareShortfall(d.want.Selector, n); reason != "" {
			return node.Verdict{Reason: reason}
		}
		if _, lack := d.want.networkDataFor(n); lack != nil {
			return node.Verdict{Reason: lack.Reason}
		}
	}
	return standing
}

// choose binds the best free host. Each candidate is read afresh first, and the listing once more before giving up.
func (d decision) choose() step.Step {
	switch {
	case !d.want.MayMove:
		return step.Refuse(bindStep, "its host is no longer its own, and the plan did not know", "Nothing was changed. Plan again.")
	case d.Fleet == nil:
		hasWaited := len(d.Run.Waited) > 0
		return step.Ask("list the hosts", step.ListFleet{Fresh: hasWaited, MayBePartial: !hasWaited && d.want.Rollout.Group.SpreadBy == ""})
	case d.Registry == nil && slices.ContainsFunc(d.Fleet.Nodes, d.needsPolicy):
		return step.Ask("read the deploy policies", step.ReadRegistry{Fresh: d.Fleet.Fresh})
	case d.Fleet.Partial && d.countsConsumers():
		return step.Ask("list the hosts", step.ListFleet{})
	}
	if next := step.FirstOf(d.followBinding, d.checkKeptNamesake, d.awaitRoom, d.checkImage); next.Action != nil {
		return next
	}

	survey := d.survey()
	switch best := survey.best; {
	case best != nil && d.Node != best:
		return step.Ask("look at host "+best.Label(), step.ReadNode{Ref: best.UUID})
	case best != nil:
		if next := d.checkCandidate(); next.Action != nil {
			return next
		}
		d.record = d.firstRecord()
		d.record.Tentative = true
		return d.save(bindStep)
	case !d.Fleet.Fresh:
		return step.Ask("list the hosts", step.ListFleet{Fresh: true})
	}
	for _, n := range survey.coming {
		if !n.State.AtRest() {
			return step.Step{Name: "wait for a matching host", Action: step.Wait{}}
		}
	}
	for _, n := range survey.coming {
		name := fmt.Sprintf("wait for host %s (%s)", n.Label(), n.State)
		if next := contend.Outwait(d.Observed, step.Key(n.UUID+string(n.State)+n.Revisions.Host.ID), name); next.Action != nil {
			return next
		}
	}
	if next := d.awaitQuota(); survey.overQuota && next.Action != nil {
		return next
	}
	return step.Refuse("find a host", survey.String(), survey.advice(d))
}

// countsConsumers reports whether the choice of a host depends on who has the others: through a group's spread, or a quota.
func (d decision) countsConsumers() bool {
	hasQuota := func(policy spec.Policy) bool { return policy.MaxHosts != nil }
	return d.want.Rollout.Group.SpreadBy != "" || slices.ContainsFunc(d.Registry.Admitting(d.want.ID.Namespace), hasQuota)
}

// followBinding goes to a host that has been bound under the claim's name since the claim looked for one.
func (d decision) followBinding() step.Step {
	binding := d.want.ID.Binding()
	if i := slices.IndexFunc(d.Fleet.Nodes, func(n *node.Node) bool { return n.HasBinding(binding) }); i >= 0 {
		return step.Ask("look for its binding", step.ReadNode{Ref: d.Fleet.Nodes[i].UUID})
	}
	return step.Step{}
}

// checkKeptNamesake finds a claim of the same name that has no binding just now, being in a clean reinstall.
func (d decision) checkKeptNamesake() step.Step {
	for _, n := range d.Fleet.Nodes {
		if claim, uid, ok := n.KeptFor(); ok && claim == d.want.ID && uid != d.want.UID && !n.OfAnotherProject() {
			return step.Stop(step.Exists, "be created", "host "+n.Label()+" is being reinstalled for a claim of that name",
				step.ImportAdvice(claimType, d.want.ID.Name, n.UUID))
		}
	}
	return step.Step{}
}

// survey is every host's verdict.
type survey struct {
	best         *node.Node
	free, coming []*node.Node
	total        int
	reasons      map[string]int
	needsPolicy  bool
	overQuota    bool
	withheld     bool
	spread       group.Spread
}

func (d decision) survey() survey { return d.surveyOf(d.Fleet.Nodes, d.spread(nil)) }

func (d decision) surveyOf(nodes []*node.Node, spread group.Spread) survey {
	s := survey{reasons: map[string]int{}, spread: spread}
	quotas, twins := grantsOf(d.want.ID.Namespace, d.Registry, nodes), contend.BlockingTwins(nodes)
	var bestRank string
	for _, n := range nodes {
		if n.Host == nil && n.Unreadable == "" {
			continue // another tool's node
		}
		s.total++
		v, overQuota := quotas.limit(n, d.judge(n))
		if objection := spread.Objection(n); objection != "" && (v.Reason == "" || v.Coming) {
			v = node.Verdict{Reason: objection}
		}
		v = unlessTwin(v, twins[n.UUID])
		switch {
		case v.Reason == "":
			s.free = append(s.free, n)
			if rank := d.rank(n, spread); s.best == nil || rank < bestRank {
				s.best, bestRank = n, rank
			}
		case v.Coming:
			s.coming = append(s.coming, n)
			fallthrough
		default:
			s.reasons[v.Reason]++
			s.needsPolicy, s.overQuota = s.needsPolicy || v.NeedsPolicy, s.overQuota || overQuota
			s.withheld = s.withheld || v.Withheld
		}
	}
	return s
}

// unlessTwin turns down a host that is free or soon will be, if it has a blocking twin. twin is nil if it has none.
func unlessTwin(verdict node.Verdict, twin *node.Node) node.Verdict {
	if twin == nil || verdict.Reason != "" && !verdict.Coming {
		return verdict
	}
	return node.Verdict{Reason: "with the same BMC and system as host " + twin.Label()}
}

// rank orders candidates, best first. It ends in a hash of claim and host, so that claims rarely collide.
func (d decision) rank(n *node.Node, spread group.Spread) string {
	needsHours := n.HandOverErase(n.IsTenant(d.want.ID.Namespace)) == spec.CleanFull && n.Disks() < node.DisksErased
	return fmt.Sprintf("%s,%t,%t,%t,%s", d.fitness(n, spread), len(spread.Rivals(n)) > 0, needsHours, n.UUID != d.want.HostUUID,
		spec.DerivedUUID("rank", d.want.ID.String()+n.UUID))
}

// fitness is the first part of a host's rank: its drawbacks for this claim, and the load of its domain. Only a difference in
// this part justifies giving up one host for another.
func (d decision) fitness(n *node.Node, spread group.Spread) string {
	drawbacks := []bool{
		d.want.networksDiffer(n),
		!d.hints(n).Fit(n.ErasedDisks()),
		len(d.want.strangeMACs(n)) == len(d.want.linkMACs()),
		n.LastInstallFailed() || n.Host.Error.Type != "",
		d.want.FailureDomain != "" && n.Host.Labels[spec.FailureDomainLabel] != d.want.FailureDomain,
	}
	return fmt.Sprintf("%t,%06d", drawbacks, spread.Load(n))
}

func (s survey) String() string {
	if s.total == 0 {
		return "there are no hosts in Ironic"
	}
	reasons := slices.SortedFunc(maps.Keys(s.reasons), func(a, b string) int {
		return cmp.Or(s.reasons[b]-s.reasons[a], strings.Compare(a, b))
	})
	for i, reason := range reasons {
		reasons[i] = fmt.Sprintf("%d %s", s.reasons[reason], reason)
	}
	noun := "hosts"
	if s.total == 1 {
		noun = "host"
	}
	return fmt.Sprintf("no host fits. %d %s: %s", s.total, noun, strings.Join(reasons, ", ")) + strings.TrimSuffix(". "+s.spread.String(), ". ")
}

func (s survey) advice(d decision) string {
	advice := "Loosen host_selector, release a claim, or enrol more hosts. If this configuration also creates the hosts " +
		"or the policy, add them to the claim's depends_on."
	if d.want.ConfigDrive.NetworkData.NamesHostInterfaces() {
		advice += " A host must also have each host_interface of network_data, among the names in its hardware.nics."
	}
	if len(d.want.AddressNames()) > 0 {
		advice += " A host must also have each address that network_data and ready_when name, among its addresses."
	}
	if d.want.Rollout.Group.MaxPerDomain > 0 {
		advice += " A member of a group also needs a domain with room: free a host in one, or raise max_per_domain."
	}
	if s.withheld {
		advice += " Only its operator can return a cordoned or parked host to the pool."
	}
	if slices.ContainsFunc(s.coming, func(n *node.Node) bool { return n.Custody().InRelease() }) {
		advice += " A release that was interrupted ends when its claim is destroyed again. If that claim's state is gone, the operator " +
			"parks the host by giving its node the trait " + node.ReleaseFailedTrait + "."
	}
	if s.overQuota {
		advice = quotaAdvice + " Otherwise: " + advice
	}
	if s.needsPolicy {
		advice += fmt.Sprintf(" Hosts of another namespace need a baremetal_host_deploy_policy there that admits %q.", d.want.ID.Namespace)
	}
	if len(d.Fleet.Nodes) > 0 && d.Fleet.Nodes[0].SeenBy != "" {
		advice += " Ironic shows a project only the hosts that it owns or leases: the operator lends one by setting its lessee."
	}
	isFormer := func(n *node.Node) bool { return n.UUID == d.want.HostUUID }
	if d.want.Prior != nil && !slices.ContainsFunc(d.Fleet.Nodes, isFormer) {
		advice = "The claim's former host is missing from Ironic. Once its operator has applied, the claim takes it back " +
			"untouched. Otherwise: " + advice
	}
	return advice
}
