package claim

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Replacement is a claim that is destroyed in order to be created again. The destroy erases its host, so all that the
// create would check is checked before that.
type Replacement struct {
	// Old is the claim in state, and New the configuration.
	Old, New Spec
	Outlook  Outlook
	// NamesakeHost is the UUID of the host that a finished claim of the new name held when the plan was made.
	NamesakeHost string
}

// Destination is where the new claim would go once the old one is released.
type Destination struct {
	// AtStake is the host that the release would erase. If it is nil, nothing needs checking.
	AtStake *node.Node
	// Hosts has the node names of the hosts that the new claim could take. It is empty if the plan leaves that open.
	Hosts []string
	// Best is the host that the new claim would take, as it will be by then. It is nil if that cannot be told.
	Best *node.Node
	// Refusal says why the new claim would get no host.
	Refusal *step.Failure
}

// Destination looks at the fleet as the new claim's create will, after the release and the rest of the plan.
func (r Replacement) Destination(nodes []*node.Node, registry *spec.Registry) Destination {
	own := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.UUID == r.Old.HostUUID })
	if own < 0 || !r.losesData(nodes[own]) {
		return Destination{}
	}
	release := r.Old.ForeseeRelease(nodes[own])
	if release.Failure != nil {
		return Destination{} // the release stops by itself, or abandons the host with its data
	}
	to := Destination{AtStake: nodes[own]}
	switch namesake := r.namesake(nodes); {
	case namesake != nil && namesake.UUID == r.NamesakeHost && !r.New.AdoptExisting:
		to.Refusal = &step.Failure{Step: "be created", Reason: "a claim named " + r.New.ID.String() + " already holds host " + namesake.Label(),
			Advice: "Give this claim another name."}
		return to
	case namesake != nil:
		return Destination{} // the new claim has its host already, as with create_before_destroy
	case r.Outlook.Open:
		return to
	}

	nodes = slices.Clone(nodes)
	nodes[own] = release.Seen.Node
	nodes, arriving := r.Outlook.fleetAfter(nodes)
	d := decision{want: r.New, Observed: step.Observed{Fleet: &step.Fleet{Nodes: nodes}, Registry: r.Outlook.registryAfter(registry)}}
	s := d.survey()
	// Count only the hosts that will become free by themselves, and not those that wait for their operator's next apply.
	coming := slices.DeleteFunc(slices.Clone(s.coming), func(n *node.Node) bool { return !arriving[n.UUID] && n.State.AtRest() })
	if s.best == nil && len(coming) == 0 {
		to.Refusal = &step.Failure{Step: "find a host", Reason: s.String(), Advice: s.advice(d)}
		return to
	}
	for _, n := range slices.Concat(s.free, coming) {
		if n == s.best || d.hints(n).Fit(n.ErasedDisks()) {
			to.Hosts = append(to.Hosts, n.Name)
		}
	}
	if len(coming) == 0 {
		to.Best = s.best
	}
	return to
}

// losesData reports whether refusing the release would save any data. It would not once a release has taken the system down.
func (r Replacement) losesData(n *node.Node) bool {
	return r.Old.ReleaseErase(n) != "" && (n.State.Deployed() || !r.Old.HasBegunRelease(n))
}

// namesake is a host, other than the old claim's, that is bound under the new claim's name.
func (r Replacement) namesake(nodes []*node.Node) *node.Node {
	for _, n := range nodes {
		if n.UUID != r.Old.HostUUID && n.Consumer() == r.New.ID.String() && !n.OfAnotherProject() {
			return n
		}
	}
	return nil
}

// Precheck makes the new claim's checks before an install, on Destination.Best. Neutron ports count as free if this
// release or another in the plan gives them up. Any other port that is in use fails the check, with no wait.
func (r Replacement) Precheck(seen step.Observed) step.Step {
	if seen.Node != nil && seen.Node.UUID == r.Old.HostUUID {
		seen.VIFs = &[]string{}
	}
	if seen.Neutron != nil {
		neutron := *seen.Neutron
		neutron.Holders = map[string][]*node.Node{}
		for port, holders := range seen.Neutron.Holders {
			neutron.Holders[port] = slices.DeleteFunc(slices.Clone(holders), func(n *node.Node) bool {
				mayBeNew := r.New.ID.Name == "" && n.BoundClaim().Manager == r.New.Manager // with create_before_destroy
				return mayBeNew || n.UUID == r.Old.HostUUID || n.Custody().InRelease() || slices.Contains(r.Outlook.Released, n.UUID)
			})
		}
		seen.Neutron = &neutron
	}
	seen.Run.Waited = map[step.Key]time.Duration{holderKey: contend.Patience}
	return r.New.Precheck(seen)
}

// Crowded is the refusal for a replacement whose hosts are all needed by other replacements.
func (r Replacement) Crowded() *step.Failure {
	return &step.Failure{Step: "find a host", Reason: "every host that fits is needed by another claim that this apply replaces",
		Advice: "Replace fewer claims at once, release one, or enrol more hosts."}
}

// Stop turns the reason why the new claim would fail into the failure of the old claim's release.
func (r Replacement) Stop(cause *step.Failure, atStake *node.Node) *step.Failure {
	return &step.Failure{
		Kind: step.Refused, Object: r.Old.Goal().Object, Step: "be replaced",
		Reason: "the new claim could not " + cause.Step + ": " + cause.Reason,
		Advice: "Replacing the claim would erase host " + atStake.Label() + " first, so its release does not begin. " + cause.Advice +
			"\n\nIf another resource of this configuration would mend that, apply it first with -target. To reinstall the host in " +
			"place, change reprovision_trigger. To erase it all the same, destroy the claim.",
	}
}
