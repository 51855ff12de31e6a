package host

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func warnOfUpdate(diags *diag.Diagnostics, want host.Spec, n *node.Node, forecast core.Forecast, changed bool) {
	host := "Host " + want.ID.String()
	after := forecast.Seen.Node
	bridge.WarnOfNotice(diags, want.Goal(), forecast.Outcome)
	if n == nil && after != nil {
		next := " and parks it, without touching the machine. Its former claim, if it had one, takes it back. To return it to " +
			"the pool instead, change unpark_trigger."
		if want.External {
			next = ", and adopts its running system."
		}
		diags.AddWarning(host+" is missing from Ironic", "Apply registers it again under the same UUID"+next)
	}
	restored := want.IronicIsBehind(n)
	if restored {
		diags.AddWarning("Ironic has an older record of host "+want.ID.String()+" than this state", "Its database has probably been restored "+
			"from a backup. Apply writes the record again and parks the host, without touching the machine. Its claim, if it has one, takes "+
			"it back. To return it to the pool instead, change unpark_trigger.")
	}
	switch {
	case forecast.Failure != nil:
		bridge.WarnOfFailure(diags, forecast.Failure, app.Refuses(forecast.Failure, changed))
	case forecast.Effect().Erases(): // planPreparation or planErase has warned, and the cases below say that no disk is erased
	case forecast.Effect() != step.NoEffect:
		diags.AddWarning(host+" will be "+bridge.PowerOutcome(forecast), bridge.StepList(forecast))
	case (n == nil || n.State == node.Enroll) && after != nil && bridge.Value(want.Power.Online) && after.Custody() != node.Parked:
		diags.AddWarning(host+" may be powered on", "Ironic does not know its power yet, and online is true.")
	case n == nil || restored:
	case n.Host != nil && after.HostRecord().Manager != n.Host.Manager:
		diags.AddWarning(fmt.Sprintf("%s moves from manager %q to %q", host, n.Host.Manager, want.Manager), bridge.StepList(forecast))
	case !changed && !forecast.Idle():
		diags.AddWarning(host+" is not as configured", problemOf(n)+bridge.StepList(forecast))
	}
	mayHoldData := n == nil || restored || n.Custody().LeftWithData()
	endsFree := after != nil && !after.Custody().LeftWithData() && !after.Custody().InUse() && !want.External
	if mayHoldData && endsFree && !want.Erases(forecast) {
		diags.AddWarning(host+" will return to the pool", "Its disks may hold somebody's data. The next claim that takes it erases them.")
	}
	if !mayHoldData && after != nil && after.Custody() == node.Parked {
		diags.AddWarning(host+" will be parked", "It is no longer externally_provisioned. It keeps running, and no claim can take it "+
			"until its unpark_trigger changes.")
	}
	if n != nil && n.Status("").Operational == node.StatusMaintenance {
		diags.AddWarning(host+" is in maintenance", problemOf(n)+"The provider leaves the machine alone until whoever started the maintenance ends it.")
	}
}

// warnOfMachine says what becomes of a host whose BMC address may lead to another machine.
func warnOfMachine(diags *diag.Diagnostics, want host.Spec, n *node.Node, forecast core.Forecast, newAddress bool) {
	if n == nil || !n.HostRecord().Registered {
		return
	}
	subject, record, at := "Host "+want.ID.String(), n.HostRecord(), path.Root("bmc").AtName("address")
	vouches := spec.Fires(want.UnparkTrigger, record.UnparkTrigger) && want.UUID != "" // a take-over only records the trigger
	switch after := forecast.Seen.Node; {
	case vouches && (newAddress || record.Unidentified != ""):
		diags.AddAttributeWarning(at, subject+" takes the machine behind its BMC address for its own",
			"By changing unpark_trigger, you confirm that. From then on, a claim of this host erases that machine.")
	case newAddress && record.System != "":
		diags.AddAttributeWarning(at, subject+" gets a new BMC address", "Apply asks the BMC which machine it controls, and fails if "+
			"that is another. For a new machine, change unpark_trigger too.")
	case newAddress:
		diags.AddAttributeWarning(at, subject+" gets a new BMC address: check that it is the same machine",
			"Unless the BMC gives the same system UUID at both addresses, nothing is erased, installed or switched until you change unpark_trigger.")
	case after != nil && after.HostRecord().Unidentified != "":
		diags.AddAttributeWarning(at, subject+" may not be the machine that it was", spec.Capitalise(node.UnidentifiedReason)+". "+node.UnidentifiedAdvice)
	}
}

func problemOf(node *node.Node) string {
	if message := node.Status("").Error.Message; message != "" {
		return strings.TrimRight(message, ". ") + ".\n\n"
	}
	return ""
}

// warnOfRepair warns of an unfinished release, and of an inspection that has to wait. No attribute in the plan would
// show either. n is the node as the refresh saw it.
func warnOfRepair(diags *diag.Diagnostics, plan *bridge.PlanEditor, n *node.Node, forecast core.Forecast) {
	after := forecast.Seen.Node
	if n == nil || after == nil {
		return
	}
	subject := "Host " + n.Label()
	switch {
	case !after.Custody().InRelease():
	case n.Custody().ReleaseHasStopped():
		diags.AddWarning(subject+" is parked with a claim's data", n.ReleaseProblem())
	case n.State.AtRest():
		diags.AddWarning(subject+" has a release that is not finished", "If no destroy of its claim is running, one was cut short, "+
			"and the claim's data may still be on its disks. Destroy that claim again. If it is in no state any more, import it "+
			"and destroy it or, if it has no binding left, park the host with `openstack baremetal node add trait "+n.UUID+" "+node.ReleaseFailedTrait+"`.")
	}
	record := after.HostRecord()
	inspectionWaits := record.Inspection.Due && record.Hardware != nil && after.Custody().InUse()
	if inspectionWaits && plan.Changes("inspect_trigger") {
		diags.AddWarning(subject+" is not inspected yet, so its hardware is stale", "Ironic inspects no host that has a system on it, "+
			"so this waits for the first apply that finds the host free. Only a host that a claim has merely reserved is "+
			"inspected at once, with inspection_mode = \"fast\".")
	}
}

// warnOfLessee warns of a new lessee that no project can match, and that would keep every claim off the host. n is nil
// for a new host.
func warnOfLessee(b *bridge.Backend, diags *diag.Diagnostics, want host.Spec, n *node.Node) {
	switch at := path.Root("lessee"); {
	case want.Lessee == "" || n != nil && n.HostRecord().Lessee == want.Lessee:
	case b.Client != nil && !b.Client.UsesKeystone():
		diags.AddAttributeWarning(at, "A lease needs Keystone",
			"The provider does not log in to Keystone, so Ironic knows no projects. No claim will be able to take a host that has a lessee.")
	case strings.Contains(want.Lessee, "-") && spec.LooksLikeProjectID(strings.ReplaceAll(want.Lessee, "-", "")):
		diags.AddAttributeWarning(at, "lessee has dashes",
			"Ironic compares it with a project's id letter by letter, and the ids that Keystone makes have no dashes. Remove them, "+
				"unless `openstack project show NAME` has them too.")
	case !spec.LooksLikeProjectID(want.Lessee):
		diags.AddAttributeWarning(at, "lessee does not look like the id of a project",
			"Ironic compares it with a project's id, never with its name. `openstack project show NAME` gives the id.")
	}
}

// warnOfTakeOver says what apply will do to a host that is taken over from another manager. The plan shows it as
// new, although its node exists.
func (r *adapter) warnOfTakeOver(ctx context.Context, reader *bridge.Reader, config Model, want host.Spec) {
	if want.TakeOverFrom == "" || want.Manager == "" || reader.Unknown("name", "namespace") || r.Version(ctx, reader.Diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().Total)
	defer cancel()
	// Only warnings depend on these reads, and apply reports their errors.
	node, _ := r.Client.Node(ctx, want.ID.NodeName())
	if node == nil || node.HostRecord().Manager != want.TakeOverFrom {
		return
	}
	ports, _ := r.Client.RefreshPorts(ctx, node.UUID)
	groups, _ := r.Client.RefreshPortGroups(ctx, node.UUID)
	present := &spec.Registry{Entries: []string{spec.ManagerEntry(want.Manager)}}
	forecast := want.Foresee(step.Observed{Node: node, Ports: ports, PortGroups: groups, Registry: present})
	if forecast.Failure == nil {
		warnOfUpdate(reader.Diags, want, node, forecast, true)
		warnOfAssumptions(reader.Diags, "Host "+want.ID.String(), forecast, node)
	}
	if current, err := ironic.ParseBMC(ironic.Address(node)); err == nil && config.BMC != nil && !config.bmc(bridge.StateReader()).SameMachine(current) {
		warnOfMachine(reader.Diags, want, node, core.Forecast{}, true)
	}
}
