package claim

import (
	"cmp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file compares what runs on the host with what the configuration asks for. A difference is only reported: nothing
// but a change of the image or the trigger installs a host again.

const (
	upToDate = "UpToDate"

	reinstallAdvice = "To install the host again, which erases its root disk, change reprovision_trigger."
)

// upToDate is the condition of that name, for a claim that has its host.
func (c Spec) upToDate(n *node.Node) node.Condition {
	install := n.Installed()
	switch waiting := c.waitingInputs(install); {
	case n.SystemReplaced():
		return node.ConditionFalse(upToDate, "Replaced", replacedMessage(n))
	case !decide(c, step.Observed{Node: n}).isWanted(install) || install != nil && n.System() == nil:
		return node.ConditionFalse(upToDate, "NotInstalled", "The host does not have the system that the claim asks for. The next plan says what an apply does about that.")
	case len(waiting) > 0:
		return node.ConditionFalse(upToDate, "WaitsForInstall", "The change of "+strings.Join(waiting, " and ")+" waits for the next install. "+reinstallAdvice)
	case len(n.WaitingAddresses()) > 0:
		return node.ConditionFalse(upToDate, "AddressChanged", "The host's operator has changed its address "+strings.Join(n.WaitingAddresses(), " and ")+
			". The system keeps the addresses that it was installed with. "+reinstallAdvice)
	case n.Waiting() != "":
		return node.ConditionFalse(upToDate, "PreparationPending", "The host's operator has declared a change that is not made yet. "+n.Waiting())
	case install != nil && install.Inputs == nil && install.Workload.Format != spec.LiveISO:
		return node.Condition{Type: upToDate, Status: "Unknown", Reason: "NotRecorded", Message: "Nothing records which user, meta and network " +
			"data went into the system, as after an import. The next install records them."}
	}
	return node.ConditionTrue(upToDate, "UpToDate", "The host has what the configuration asks for, and no change waits.")
}

// waitingInputs names the inputs that have changed since the install. A rebuild keeps to its disk, so the hints do not count.
func (c Spec) waitingInputs(install *node.Install) []string {
	if install == nil {
		return nil
	}
	return spec.Without(c.changedInputs(install.Inputs), hintsAttribute)
}

func replacedMessage(n *node.Node) string {
	with := ""
	if n.Source.URL != "" {
		with = ", with " + n.Source.URL
	}
	return "Somebody has deployed host " + n.Label() + " through Ironic since the claim's install" + with + ". The claim leaves that " +
		"system as it is. " + reinstallAdvice
}

// Remarks are the warnings that every plan gives about the claim's host, because no planned change would show them.
func (c Spec) Remarks(n *node.Node) (remarks []Doubt) {
	if !c.Owns(n) {
		return nil
	}
	host := "host " + n.Label()
	if n.SystemReplaced() {
		remarks = append(remarks, Doubt{"the system on " + host + " is not the one that it installed", replacedMessage(n)})
	}
	if progress := n.Progress(); c.Aborts(n) {
		remarks = append(remarks, Doubt{"the install on " + host + " will be aborted", "The host is " + progress + ", with " +
			n.Claim.Pending.Workload.String() + ", which the configuration no longer asks for in that form."})
	} else if n.State.In(node.Deploying, node.DeployWait) {
		remarks = append(remarks, Doubt{host + " is being installed", "The host is " + progress + ". An apply waits for that. If it " +
			"hangs, correct the image or change reprovision_trigger, and apply aborts it. So does a destroy."})
	}
	if n.ForeignMaintenance() {
		remarks = append(remarks, Doubt{host + " is in maintenance", "Somebody has put the node into maintenance in Ironic: " +
			cmp.Or(n.MaintenanceReason, "no reason given") + ". Until they end it, the claim cannot reboot, reinstall or release the host."})
	}
	if n.Retired && !n.IsKept() {
		remarks = append(remarks, Doubt{host + " has been retired", "Somebody has retired the node in Ironic: " +
			cmp.Or(n.RetiredReason, "no reason given") + ". Its system runs on, but it takes no clean reinstall, and a replacement gets another host."})
	}
	return remarks
}
