package host

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// This file warns of what stands in a host's way outside its own node. It changes no planned value and reports no
// error: the same apply may remove the obstacle, and apply reports whatever keeps Ironic from answering.

// warnOfObstacles is for a host that has something to apply. n is nil for one that is new or missing.
func (r *adapter) warnOfObstacles(ctx context.Context, reader *bridge.Reader, want host.Spec, n *node.Node) {
	if want.ID.Namespace == "" || want.Manager == "" || reader.Unknown("name", "take_over_from") || r.Version(ctx, reader.Diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().Total)
	defer cancel()
	if want.UUID == "" && !r.warnOfRegistration(ctx, reader, want) {
		return
	}
	if !r.warnOfTakenMachine(ctx, reader, want, n) {
		r.warnOfTakenMAC(ctx, reader, want, n)
	}
}

// warnOfRegistration is for a new host, and reports whether apply would go on to register a node for it.
func (r *adapter) warnOfRegistration(ctx context.Context, reader *bridge.Reader, want host.Spec) (registers bool) {
	n, err := r.Client.Listed(ctx, want.ID.NodeName())
	if err != nil {
		return false
	}
	seen := step.Observed{Node: n}
	if n != nil {
		_, replaced := r.PlannedHosts.Load(want.ID)
		mayTake := replaced || want.TakeOverFrom != "" || want.AdoptExisting || n.HostRecord().TakenFrom == want.Manager
		if failure := want.Foresee(seen).Failure; !mayTake && failure != nil && failure.Kind == step.Exists {
			bridge.WarnOfFailure(reader.Diags, failure, false)
		}
		return false
	}
	if reader.UnknownBesides(inertNames...) {
		return want.TakeOverFrom == ""
	}
	var failure *step.Failure
	if err := r.Client.Answer(ctx, step.ReadDriver{Name: want.Access.Driver, IfAllowed: true}, &seen); err != nil && ctx.Err() == nil {
		failure = core.Explain(ctx, "be registered", err)
		failure.Object, failure.Kind = want.Goal().Object, step.Refused
	} else if err == nil && !seen.Driver.Assumed {
		failure = want.Foresee(seen).Failure
	}
	if failure != nil {
		bridge.WarnOfFailure(reader.Diags, failure, false)
	}
	return want.TakeOverFrom == ""
}

func (r *adapter) warnOfTakenMachine(ctx context.Context, reader *bridge.Reader, want host.Spec, n *node.Node) (taken bool) {
	question := want.NewMachine(n)
	if question.Machine.Host == "" || reader.Unknown("bmc.address", "ironic.driver", "ironic.driver_info") {
		return false
	}
	if n != nil {
		n = new(*n)
		n.Machine = spec.MachineOf(n.Driver, n.DriverInfo) // private state does not keep it, and it shows a swap
	}
	twins, _ := r.Client.Twins(ctx, question, n)
	if len(twins) == 0 {
		return false
	}
	outcome := "Unless this plan destroys that host or gives it another address, apply will stop here, before it contacts the BMC. "
	if twins[0].UUID == "" {
		outcome = "Apply will give the address to one of the two, and stop at the other. "
	}
	reader.Diags.AddAttributeWarning(path.Root("bmc").AtName("address"), twinSummary(want.ID.String(), twins[0]), outcome+host.TwinAdvice(twins[0]))
	return true
}

func (r *adapter) warnOfTakenMAC(ctx context.Context, reader *bridge.Reader, want host.Spec, n *node.Node) {
	if want.BootMAC == "" || reader.Unknown("boot_mac_address") || n != nil && n.HostRecord().BootMAC == want.BootMAC {
		return
	}
	if owner, _ := r.Client.PortOwner(ctx, want.BootMAC); owner != nil && owner.UUID != want.UUID {
		reader.Diags.AddAttributeWarning(path.Root("boot_mac_address"), "Host "+want.ID.String()+" has a MAC address of host "+owner.Label(),
			"Unless this plan destroys that host or gives it another address, apply will stop here. Check boot_mac_address on both.")
	}
}

// warnOfTwin is for a refresh. Version 0.1.0 and other tools let two nodes have one machine. It compares only the
// hosts of this state, so that a small state does not list a large fleet.
func (r *adapter) warnOfTwin(diags *diag.Diagnostics, n *node.Node) {
	if twin := r.RefreshedMachines.Add(n); twin != nil {
		diags.AddWarning(twinSummary(n.Label(), twin), "Both control one machine. While one of them is in use, the provider does "+
			"not install or erase it through the other. Correct the wrong bmc.address, or destroy the host that is one too many.")
	}
}

func twinSummary(label string, twin *node.Node) string {
	return "Host " + label + " has the same BMC and system as host " + twin.Label()
}
