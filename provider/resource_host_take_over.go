package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// warnOfTakeOver says what apply will do to a host that is taken over from another manager. The plan shows it as
// new, although its node exists.
func (r *hostResource) warnOfTakeOver(ctx context.Context, reader *configReader, config hostModel, want host.Spec) {
	if want.TakeOverFrom == "" || want.Manager == "" || reader.unknown("name", "namespace") || r.version(ctx, reader.diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().Total)
	defer cancel()
	// Only warnings depend on these reads, and apply reports their errors.
	node, _ := r.client.Node(ctx, want.ID.NodeName())
	if node == nil || node.HostRecord().Manager != want.TakeOverFrom {
		return
	}
	ports, _ := r.client.RefreshPorts(ctx, node.UUID)
	groups, _ := r.client.RefreshPortGroups(ctx, node.UUID)
	present := &spec.Registry{Entries: []string{spec.ManagerEntry(want.Manager)}}
	forecast := want.Foresee(step.Observed{Node: node, Ports: ports, PortGroups: groups, Registry: present})
	if forecast.Failure == nil {
		warnOfHostPlan(reader.diags, want, node, forecast, true)
		warnOfAssumptions(reader.diags, "Host "+want.ID.String(), forecast, node)
	}
	if current, err := ironic.ParseBMC(ironic.Address(node)); err == nil && config.BMC != nil && !config.bmc(stateReader()).SameMachine(current) {
		warnOfMachine(reader.diags, want, node, core.Forecast{}, true)
	}
}
