package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// listedHost is a host, and how it stands to the claims of the provider's namespace.
type listedHost struct {
	hostView
	Claimable         *bool    `tfsdk:"claimable"`
	UnclaimableReason *string  `tfsdk:"unclaimable_reason"`
	ConsumerManager   *string  `tfsdk:"consumer_manager"`
	PowerHolds        []string `tfsdk:"power_holds"`
	InRescue          bool     `tfsdk:"in_rescue"`
	PendingChange     *string  `tfsdk:"pending_change"`
}

func listedHostAttributes() attributes {
	holds := optionalStrings("The keys of the power holds that keep it off.")
	holds.Optional, holds.Computed = false, true
	all := attributes{
		"claimable": computedBool("Whether a claim of the provider's namespace could take it now. Null if that depends on deploy " +
			"policies that the credentials may not read."),
		"unclaimable_reason": computedString("Why not, in the words of a claim's error, such as `claimed`, `cordoned`, `parked` or " +
			"`not allowed by policy`. Null for a claimable host. It is for people: do not compare it."),
		"consumer_manager": computedString("The manager of the claim that `consumer` names, which says what configuration holds the host."),
		"power_holds":      holds,
		"in_rescue":        computedBool("Whether it runs a rescue system, or is on its way into or out of one."),
		"pending_change": computedString("What its operator has declared and is still to be done, such as a RAID change or an " +
			"inspection, and what that waits for. Null if nothing waits."),
	}
	maps.Copy(all, hostViewAttributes())
	return all
}

// obstacles says of each host, by its UUID, why the provider's namespace cannot claim it. If the policies cannot be
// read, it leaves out the hosts that depend on them, and returns the error too.
func (b *backend) obstacles(ctx context.Context, hosts []*node.Node) (map[string]string, error) {
	needsPolicy := func(n *node.Node) bool {
		id, _ := n.ID()
		return id.Namespace != b.namespace && n.Availability().Reason == ""
	}
	// A quota also counts the hosts that the filter leaves out. This listing is the one that the hosts came from.
	fleet, err := b.client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return nil, err
	}
	var registry *spec.Registry
	if slices.ContainsFunc(hosts, needsPolicy) {
		registry, err = b.client.Policies(ctx, 0)
	}
	obstacles := claim.Obstacles(b.namespace, fleet, registry)
	for _, n := range hosts {
		if err != nil && needsPolicy(n) {
			delete(obstacles, n.UUID)
		}
	}
	return obstacles, err
}

func (b *backend) listedHost(ctx context.Context, n *node.Node, obstacles map[string]string) listedHost {
	host := listedHost{
		hostView: b.hostView(ctx, n), ConsumerManager: orNull(n.BoundClaim().Manager), PowerHolds: append([]string{}, n.PowerHolds()...),
		InRescue: n.InRescue(), PendingChange: orNull(n.TenantView().PendingChange()),
	}
	if reason, known := obstacles[n.UUID]; known {
		host.Claimable, host.UnclaimableReason = new(reason == ""), orNull(reason)
	}
	return host
}
