package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// warnOfTakeOver says what the successor's settings will do to a host that the plan shows as new.
func (r *hostResource) warnOfTakeOver(ctx context.Context, f *configReader, config hostModel, want host.Spec) {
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
	present := &spec.Registry{Entries: []string{spec.ManagerEntry(want.Manager)}}
	forecast := want.Foresee(step.Observed{Node: node, Ports: ports, Registry: present})
	if forecast.Failure == nil {
		warnOfHostPlan(f.diags, want, node, forecast, true)
		warnOfAssumptions(f.diags, "Host "+want.ID.String(), forecast, node)
	}
	if current, err := ironic.ParseBMC(ironic.Address(node)); err == nil && config.BMC != nil && !config.bmc(stored()).SameMachine(current) {
		warnOfNewAddress(f.diags, want.ID, node)
	}
}
