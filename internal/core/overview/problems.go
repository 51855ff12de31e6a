package overview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// longestStandstill is how long unfinished work may show no progress before it counts as left behind. It is an apply's own
// default limit.
const longestStandstill = 90 * time.Minute

// alarming are the conditions of a host that need a person, with the status in which they do.
var alarming = map[string]string{"MachineInDoubt": "True", "BootMACFound": "False"}

// problemsOf lists why the host needs a person. Work that is under way is no reason, and neither is work that waits for
// the next apply, or a state that a configuration asks for.
func problemsOf(n *node.Node, status node.HostStatus, now time.Time) []string {
	problems := phrases{}
	switch ready := n.ReadyCondition(status); {
	case status.Operational == node.StatusDetached:
		return problems // the provider has been told to leave the host alone
	case status.Error.Type == node.PreparationError && status.Error.Message != "" && status.Error.Message == n.HostRecord().Preparation.BurnInFailure():
		hasNewTrigger := len(n.HostRecord().Preparation.DueTests()) > 0
		problems.add(!hasNewTrigger, status.Error.Message+" "+node.BurnInAdvice)
	case status.Operational == node.StatusError, status.Operational == node.StatusMaintenance, status.State == node.StateParked && !n.Busy():
		problems.add(true, ready.Message)
	}
	if n.Unreadable != "" {
		return problems
	}
	problems.add(n.Custody().ReleaseHasStopped(), n.ReleaseProblem())
	problems.add(n.SystemReplaced(), "Somebody has replaced the system that its claim installed. No apply undoes that by itself. "+
		"To reinstall the host, change the claim's reprovision_trigger.")
	problems.add(n.Stalled(), fmt.Sprintf("Ironic has given up in the state %q: %s", n.State, n.Cause()))
	problems.add(n.State.AwaitsUnhold(), fmt.Sprintf("Ironic waits in the state %q for somebody to let it go on.", n.State))
	problems.add(slices.Contains([]node.Health{node.HealthWarning, node.HealthCritical}, n.Health),
		"The BMC reports the health "+string(n.Health)+". Its event log has the reason.")
	for _, condition := range status.Conditions {
		problems.add(alarming[condition.Type] == condition.Status, condition.Message)
	}
	record := n.HostRecord()
	mayYetPass := record.Unfinished || record.Inspection.Due
	problems.add(record.FallsShort() && !mayYetPass, record.ExpectationProblem())
	if failed := cmp.Or(record.Preparation.Failed, record.Servicing.Failed, n.BoundClaim().Servicing.Failed); failed != nil && len(problems) == 0 && !n.Busy() {
		problems.add(true, "It failed to "+failed.Step+": "+failed.Reason)
	}
	if n.Custody() == node.Free {
		problems.add(n.SANProblem() != "", "No claim can take it, since "+n.SANProblem()+". "+node.SANAdvice)
		problems.add(n.TraitProblem() != "", "No claim can take it: "+n.TraitProblem())
	}
	if len(problems) == 0 {
		problems.add(isOffUnasked(n), "Its claim wants it on, and it is off. Apply the claim to power it on.")
		standstill := standstillOf(n, now)
		problems.add(standstill != "", standstill)
	}
	return problems
}

// isOffUnasked reports whether a claim's system is off, though nobody has asked for that or is about to start it.
func isOffUnasked(n *node.Node) bool {
	_, powerOnIsOwed := n.PowerOnMark()
	onPurpose := powerOnIsOwed || len(n.PowerHolds()) > 0 || n.BoundClaim().Power.Phase != "" || n.DataImage != nil && n.DataImage.Restart
	return n.Custody() == node.Claimed && n.State == node.Active && n.Power == node.PowerOff && n.WantedOnline() &&
		ActivityOf(n) == "" && !n.InRescue() && !onPurpose
}

// standstillOf describes work that has stood still for longer than an apply waits, or is empty. Ironic shows neither
// whether an apply is running nor when a mark was set, so only work that began with a change of state can be judged.
func standstillOf(n *node.Node, now time.Time) string {
	limit, moved := longestStandstill+n.BoundClaim().Rollout.Patience()+burnInTime(n), lastMoved(n)
	activity := ActivityOf(n)
	if activity == Erasing || activity == Cleaning {
		limit += spec.ShredTime(n.ErasedDisks())
	}
	if moved.IsZero() || now.Sub(moved) < limit || n.Paused() {
		return ""
	}
	since := moved.UTC().Format(time.RFC3339)
	switch {
	case !n.State.AtRest():
		return "It has been " + n.Progress() + ", which is longer than an apply waits. Look at its console."
	case activity == AwaitingCheck:
		return "Its system was started at " + since + ", and has not been seen ready since. A rollout stops at such a member. " +
			"Repair it, and apply its claim again."
	case activity == Releasing:
		return "Its release has stood still since " + since + ". Destroy its claim again."
	}
	return ""
}
