package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// warnOfTakeOver says what the successor's settings will do to a host that the plan shows as new.
func (r *hostResource) warnOfTakeOver(ctx context.Context, f *form, config hostModel, want core.Host) {
	if want.TakeOverFrom == "" || want.Manager == "" || f.unknown("name", "namespace") || r.version(ctx, f.diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, readLimit.total)
	defer cancel()
	// Only warnings depend on these reads, and apply reports their errors.
	node, _ := r.client.Node(ctx, want.ID.NodeName())
	if node == nil || node.HostRecord().Manager != want.TakeOverFrom {
		return
	}
	ports, _ := r.client.RefreshPorts(ctx, node.UUID)
	present := &core.Directory{Entries: []string{core.ManagerEntry(want.Manager)}}
	forecast := want.Foresee(core.Observed{Node: node, Ports: ports, Directory: present})
	if forecast.Failure == nil {
		warnOfHostPlan(f.diags, want, node, forecast, true)
		warnOfAssumptions(f.diags, "Host "+want.ID.String(), forecast, node)
	}
	if current, err := ironic.ParseBMC(ironic.Address(node)); err == nil && config.BMC != nil && !config.bmc(stored()).SameMachine(current) {
		warnOfNewAddress(f.diags, want.ID, node)
	}
}
