package host

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// leaseDiffers reports whether the lessee must be changed or recorded. It ignores a lease that the configuration has never
// named.
func (d decision) leaseDiffers() bool {
	return d.want.Lessee != d.record.Lessee || d.want.Lessee != "" && d.want.Lessee != d.Node.Lessee
}

// checkLease refuses a change of lessee that cannot be made, before any setting is written. Other settings in the same
// change, such as the cleaning network, may be meant for the next project.
func (d decision) checkLease() step.Step {
	n := d.Node
	switch held := n.Custody().In(node.Claimed, node.Foreign, node.Releasing); {
	case d.want.Lessee == d.record.Lessee:
	case !held && d.wantedErase().Due != "":
		// The erase comes first, and no claim takes the host until it is done.
	case n.Custody().InUse() || d.record.Lessee != "":
		if next := d.lend(); next.Failed() {
			return next
		}
	}
	return step.Step{}
}

// lend sets or ends the host's lease. It runs after all other work, so that one apply can erase a host and lend it.
func (d decision) lend() step.Step {
	if !d.leaseDiffers() {
		return step.Step{}
	}
	n, lessee, name := d.Node, d.want.Lessee, "be lent to project "+d.want.Lessee
	if lessee == "" {
		name = "end its lease"
	}
	restores, former := d.restoresLease(), d.record.Lessee
	d.record.Lessee = lessee
	update := step.UpdateNode{Host: &d.record, Lessee: &lessee}
	switch {
	case n.Lessee == lessee, lessee == "" && n.Lessee != former:
		return d.save("record the lease") // somebody has changed it by hand
	case restores:
		return step.Do(name, update)
	}
	if next := d.checkLendable(name).Or(d.checkNoTwin(name)).Or(d.detachLesseesPorts()); next.Action != nil {
		return next
	}
	// The next project must not inherit names from the host's past. Nor may it inherit the last lessee's entries in
	// instance_info: kernel_append_params, for one, would reach the ramdisk that installs its system.
	update.Past = n.Past.Anonymous()
	update.EmptyInstanceInfo = n.Lessee != "" && !n.State.Deployed()
	return step.Do(name, d.jobs().Reserving(update, node.JobLease)) // Ironic refuses that if a claim has bound the host meanwhile
}

// detachLesseesPorts keeps the next project's machine off the networks of the last, which may attach ports to a free host.
func (d decision) detachLesseesPorts() step.Step {
	switch n := d.Node; {
	case n.Lessee == "" || !n.UsesNeutron() || n.State.Deployed():
	case d.VIFs == nil:
		return step.AskVIFs()
	case len(*d.VIFs) > 0:
		return step.DetachNeutronPort((*d.VIFs)[0])
	}
	return step.Step{}
}

// restoresLease reports whether the project gets back only what is its own, after a loss or a change by hand.
func (d decision) restoresLease() bool {
	n, lessee := d.Node, d.want.Lessee
	if lessee == "" || lessee != d.record.Lessee {
		return false
	}
	return n.BoundClaim().Project == lessee || n.Lessee == "" && (n.InstanceUUID == "" || n.BoundClaim().UID != "")
}

func (d decision) checkLendable(name string) step.Step {
	n := d.Node
	consequence := ". Ironic would hand that to the next project"
	if d.want.Lessee == "" {
		consequence = ". Project " + n.Lessee + " could then no longer erase it"
	}
	const byHand = "To change the lease with the data in place, run `openstack baremetal node set --lessee` or `unset --lessee`, and declare the same here."
	switch {
	case n.Custody().In(node.Claimed, node.Foreign, node.Releasing):
		return step.Refuse(name, "it is held by "+cmp.Or(n.Consumer(), "a claim that is being destroyed")+consequence,
			"Have the claim destroyed first, which erases the host, and apply again. "+byHand)
	case d.record.External && d.record.Unfinished && !n.Custody().InUse():
		return step.Step{} // the operator has declared the system and its lessee together
	case n.Custody().LeftWithData() || n.State.Deployed() || d.record.External:
		return step.Refuse(name, "its disks may hold somebody's system"+consequence, "Erase it with erase_trigger once it is free. "+byHand)
	case n.HasLeftovers():
		return step.Refuse(name, "its disks have not been erased since they were last in use, or only their metadata has"+consequence,
			"Change erase_trigger in the same apply, with erase_mode at its default, \"full\". "+byHand)
	}
	return step.Step{}
}

// checkNoTwin refuses to lend a host that has a twin. The operator must check this, because a lessee's claims see no BMC
// addresses, and so cannot tell that they would erase another host's system.
func (d decision) checkNoTwin(name string) step.Step {
	if d.want.Lessee == "" {
		return step.Step{}
	}
	return d.WithTwins(step.FindTwins{Machine: d.Node.Machine}, func(twins []*node.Node) step.Step {
		if len(twins) == 0 {
			return step.Step{}
		}
		return step.Refuse(name, "host "+twins[0].Label()+" has the same BMC and system, so the project could erase that one's disks", TwinAdvice(twins[0]))
	})
}

// unlockAfterLease gives back the reservation that guarded a change of lease.
func (d decision) unlockAfterLease() step.Step {
	if d.record.ReservedFor != node.JobLease {
		return step.Step{}
	}
	return d.jobs().LetGo(d.record, "open the host to claims")
}
