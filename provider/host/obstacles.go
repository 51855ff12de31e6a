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

// This file warns of obstacles outside the host's own node. Nothing here changes a planned value or adds an error: the
// same apply may remove the obstacle, and if Ironic does not answer, apply reports that.

// warnOfObstacles warns of a name, machine, MAC or IP address that another node has, and of a missing driver. Call it only
// for a host that has something to apply. n is nil if the host is new or its node is missing.
func (r *adapter) warnOfObstacles(ctx context.Context, reader *bridge.Reader, want host.Spec, n *node.Node) {
	if want.ID.Namespace == "" || want.Manager == "" || reader.Unknown("name", "take_over_from") || r.Version(ctx, reader.Diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().Total)
	defer cancel()
	if want.UUID == "" && !r.warnOfRegistration(ctx, reader, want) {
		return
	}
	r.warnOfAddresses(ctx, reader, want, n)
	if !r.warnOfTakenMachine(ctx, reader, want, n) {
		r.warnOfTakenMAC(ctx, reader, want, n)
	}
}

// warnOfRegistration warns if a new host's name is taken, or Ironic would refuse its node. It reports whether the apply
// would register a node for the host.
func (r *adapter) warnOfRegistration(ctx context.Context, reader *bridge.Reader, want host.Spec) (registers bool) {
	n, err := r.Client.Listed(ctx, want.ID.NodeName())
	if err != nil {
		return false
	}
	seen := step.Observed{Node: n}
	if n != nil {
		_, replaced := r.PlannedHosts.Load(want.ID)
		mayTake := replaced || want.TakeOverFrom != "" || want.AdoptExisting || n.HostRecord().TakenFrom == want.Manager
		switch failure := want.Foresee(seen).Failure; {
		case mayTake || failure == nil || failure.Kind != step.Exists:
		case n.HostRecord().Manager == want.Manager:
			// Terraform plans a tainted host as a new one, so this may be a replacement.
			reader.Diags.AddWarning("Host "+want.ID.String()+" exists already", "That is expected if this plan replaces the host. "+
				bridge.CreateFirstNote+"\n\nIn any other plan, the create fails. "+failure.Detail())
		default:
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
		// Private state does not keep the node's machine. Twins needs it to recognise two hosts that swap their
		// addresses.
		n.Machine = spec.MachineOf(n.Driver, n.DriverInfo)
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

// warnOfTwin warns, during a refresh, if two hosts have the same machine, which version 0.1.0 and other tools allow. It
// compares only the hosts of this state, so that a small state does not have to list a large fleet.
func (r *adapter) warnOfTwin(diags *diag.Diagnostics, n *node.Node) {
	if twin := r.RefreshedMachines.Add(n); twin != nil {
		diags.AddWarning(twinSummary(n.Label(), twin), "Both control one machine. While one of them is in use, the provider does "+
			"not install or erase it through the other. Correct the wrong bmc.address, or destroy the host that is one too many.")
	}
}

func twinSummary(label string, twin *node.Node) string {
	return "Host " + label + " has the same BMC and system as host " + twin.Label()
}
