package claim

import (
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A claim's own pause and detachment are cleared first and set last, so that neither blocks the rest of its apply.

// asksForWork reports whether the configuration has changed in a way that involves the machine. Drift alone does not
// count.
func (d decision) asksForWork() bool {
	aimedAt := d.record.Installed
	if d.record.Pending != nil && (d.record.Detached || d.record.Paused || d.want.Detached || d.want.Paused) {
		aimedAt = d.record.Pending
	}
	powerAsked := d.record.Installed != nil && step.AsksForPower(d.want.Power, d.record.Power, d.Node)
	replugged := d.record.Installed != nil && !slices.Equal(d.want.VIFs, d.record.VIFs)
	return d.record.Unfinished || !d.isWanted(aimedAt) || replugged || powerAsked || d.want.Protected != d.record.Protected && d.Node.State == node.Active
}

// unlessOnlyDrift returns the refusal if the configuration asks for work on the machine. A mere repair of drift waits, with
// no error, until the machine may be touched again.
func (d decision) unlessOnlyDrift(refusal step.Step) step.Step {
	if d.asksForWork() {
		return refusal
	}
	return step.Step{}
}

// workComesFirst reports whether the configuration asks for work that must be done before the claim pauses or detaches.
// Drift does not count: whoever pauses a machine that is off does not want it powered on first.
func (d decision) workComesFirst() bool {
	return (d.asksForWork() || d.Run.Wrote) && d.work().Action != nil
}

// pause lets through only the writes that set and clear the claim's own pause.
func (d decision) pause() step.Step {
	sameFlags := d.want.ID == d.record.ID && !d.record.Renaming && d.want.Detached == d.record.Detached && d.join().Action == nil
	switch {
	case d.record.Paused && !d.want.Paused && !d.Node.HostRecord().Paused:
		d.record.Paused = false
		return d.save("unpause")
	case !d.Node.Paused() && d.want.Paused && sameFlags && d.detach().Action == nil && !d.workComesFirst():
		d.record = d.completed()
		d.record.Paused = true
		return d.save("pause")
	case !d.Node.Paused():
		return step.Step{}
	case d.want.Paused != d.record.Paused && !d.record.Unfinished:
		// While the host is paused, the claim may still set or clear its own pause. The operator's pause stays either way.
		d.record.Paused = d.want.Paused
		return d.save("record the claim's own pause")
	case !sameFlags:
		return d.WhilePaused("take this change")
	}
	return d.unlessOnlyDrift(d.WhilePaused("take this change")).Or(step.Done(""))
}

func (d decision) detach() step.Step {
	if d.want.Detached == d.record.Detached {
		if d.Node.HostRecord().Detached {
			return step.Step{}
		}
		return d.SyncDetachment()
	}
	if host, _ := d.Node.ID(); d.want.Detached && host.Namespace != d.want.ID.Namespace {
		if d.Registry == nil {
			return step.Ask("read the deploy policies", step.ReadRegistry{Fresh: true})
		}
		if !d.rights(d.Node).Detach {
			return step.Refuse("detach", fmt.Sprintf("no deploy policy in namespace %s lets claims of %s detach a host", host.Namespace, d.want.ID.Namespace),
				"Ask the operator to set allows_detached_mode = true on the policy that admits this namespace, or remove detached.")
		}
	}
	if d.want.Detached && d.workComesFirst() {
		return step.Step{}
	}
	d.record.Detached = d.want.Detached
	return d.save("record the claim's own detachment")
}
