package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Doubt is a warning about an install that the checks let through.
type Doubt struct{ Summary, Detail string }

// Precheck runs the checks before an install or an undo, for a plan. It returns the next question or the refusal that an
// apply would meet, and is zero once all checks have passed. With no node, only the image and the Neutron ports are checked.
func (c Spec) Precheck(seen step.Observed) step.Step {
	d := decide(c, seen)
	switch {
	case seen.Node == nil:
		return d.checkImage().OrElse(d.checkNetworks)
	case d.relation == Unrelated:
		return d.checkImage().OrElse(d.checkCandidate)
	case d.undoing():
		return d.checkUndo()
	}
	return d.precheck()
}

// Doubts lists the warnings that follow from the answers so far.
func (c Spec) Doubts(seen step.Observed) []Doubt {
	d := decide(c, seen)
	return slices.Concat(d.imageDoubts(), d.macDoubts(), d.diskDoubts(), d.networkDoubts())
}

// erasing runs every check that must pass before a step powers off or erases, and then returns the step from next.
func (d decision) erasing(next func() step.Step) step.Step {
	return step.FirstOf(d.checkProtection, d.checkMayBoot, d.checkPlannedErase, d.precheck, next)
}

func (d decision) checkPlannedErase() step.Step {
	return d.want.Permit.CheckErase(d.installErase(), d.Node)
}

func (d decision) precheck() step.Step { return step.FirstOf(d.checkFit, d.checkImage) }

// checkFit is zero if nothing shows that the install would fail on this host, or leave it unreachable.
func (d decision) checkFit() step.Step {
	return step.FirstOf(d.checkTwinsBeforeInstall, d.checkMachine, d.checkErase, d.checkHints, d.checkRebuildDisk,
		d.checkAddresses, d.checkConfigDrive, d.checkDeployInterface, d.checkNetworks, d.checkMACs)
}

// checkCandidate checks a host before the claim binds it, so that a create which cannot work leaves nothing to destroy.
func (d decision) checkCandidate() step.Step {
	next := d.checkFit()
	if failure, failed := next.Action.(*step.Failure); failed {
		failure.Step += " on host " + d.Node.Label()
	}
	return next
}

func (d decision) checkMachine() step.Step { return d.CheckMachine(installStep) }

// checkErase checks that the erase before an install can work. It skips a rebuild and a host with the proof of an erase,
// since neither is erased first.
func (d decision) checkErase() step.Step {
	mode := d.installErase()
	if d.rebuilding() || d.want.Workload.IsZero() && !d.hasData() || !d.jobs().OwesErase(mode) {
		return step.Step{}
	}
	return d.jobs().CheckErase(mode)
}

// isProtected reports whether the node or the claim's record says that the host is protected. The record counts because a
// node that was lost or restored gets its protection back only at a later stage.
func (d decision) isProtected() bool {
	return d.Node.Protected || d.record.Protected && d.want.Protected
}

func (d decision) checkProtection() step.Step {
	switch {
	case !d.isProtected():
		return step.Step{}
	case d.want.Protected:
		return step.Stop(step.Invalid, "be reinstalled", "it is protected", "Set protected = false in the same change, or undo the change.")
	}
	return step.Refuse("be reinstalled", "somebody has protected the node in Ironic", "Ask them to lift the protection, then apply again.")
}

func (d decision) checkMayBoot() step.Step {
	if d.Node.HostRecord().External {
		return step.Refuse(installStep, "the operator has marked the host as externally provisioned", "Ask the operator why.")
	}
	return d.WhileHeld(installStep)
}

func (d decision) checkHints() step.Step {
	hints, disks := d.hints(d.Node), d.Node.ErasedDisks()
	if !d.writesDisk() || d.rebuilding() || hints.Fit(disks) {
		return step.Step{}
	}
	return step.Refuse(installStep,
		fmt.Sprintf("the root device hints %s match none of the host's disks: %s", spec.Encode(hints), strings.Trim(fmt.Sprint(disks), "[]")),
		"Nothing was erased. Correct root_device_hints on the claim or the host, or inspect the host again if its disks have changed.")
}

// checkRebuildDisk refuses a reinstall that keeps the other disks and could write over one of them. A node with no agent
// has no disk to lose.
func (d decision) checkRebuildDisk() step.Step {
	n := d.Node
	advice := "Nothing was erased. Name the system's disk in the claim, as in root_device_hints = { serial_number = \"...\" }. On the " +
		"machine, `lsblk -o NAME,SERIAL,WWN,MOUNTPOINT` shows it."
	switch {
	case d.record.Installed == nil && !d.record.Reinstalling || !n.HasAgent() || !d.writesDisk():
		return step.Step{}
	case d.rebuilding() && d.want.KnowsRootDisk(n), !d.rebuilding() && (n.Cleans() || picksOneDisk(n, d.hints(n))):
		return step.Step{}
	case n.Cleans():
		advice += " Or set reprovision_mode = \"clean\", which erases every disk."
	}
	// The plan only warns, since Terraform plans this update also before it replaces or destroys the claim.
	return step.Refuse("be rebuilt", "the provider cannot tell which disk its system is on, and device names change between "+
		"boots, so the image could overwrite a data disk", advice)
}

// diskDoubts tells of a root disk that the configuration does not choose, or that no inspection has seen.
func (d decision) diskDoubts() []Doubt {
	if d.Node == nil {
		return nil
	}
	if property := d.Node.UnmanagedRootDevice(); property != "" && d.hints(d.Node) == (spec.Hints{}) && d.writesDisk() && !d.rebuilding() {
		return []Doubt{{"a setting in Ironic chooses the root disk of host " + d.Node.Label(), node.RootDeviceWarning(property)}}
	}
	hints := d.want.RootDeviceHints
	if !d.rebuilding() || d.isWanted(d.record.Installed) || !namesNewDisk(d.Node, hints) {
		return nil
	}
	return []Doubt{{
		"root_device_hints name a disk that host " + d.Node.Label() + " is not known to have",
		fmt.Sprintf("No inspected disk matches %s, so it is taken for the root disk's replacement. If the host has no such disk, "+
			"the rebuild fails after the machine is powered off, and cannot be undone.", spec.Encode(hints)),
	}}
}

// checkDeployInterface refuses a workload whose deploy interface Ironic has not enabled. Ironic itself would accept the
// name, and fail only later.
func (d decision) checkDeployInterface() step.Step {
	needed := d.want.Workload.DeployInterface()
	switch {
	case needed == "" || !d.Node.HasAgent():
	case d.Driver == nil:
		return d.askDriver()
	case !d.Driver.Assumed && !slices.Contains(d.Driver.Enabled["deploy"], needed):
		return step.Refuse("install "+d.want.Workload.String(), fmt.Sprintf("that needs the deploy interface %q, and Ironic has only %q", needed, d.Driver.Enabled["deploy"]),
			"Nothing was erased. Have the operator add it to enabled_deploy_interfaces in Ironic's configuration.")
	}
	return step.Step{}
}

func (d decision) askDriver() step.Step {
	return step.Ask("look up the driver", step.ReadDriver{Name: d.Node.Driver, IfAllowed: true})
}

// linkMACs are the addresses that the claim itself gives the system's links.
func (c Spec) linkMACs() []spec.LinkMAC {
	if c.Workload.IsZero() || c.Workload.Format == spec.LiveISO {
		return nil
	}
	return c.ConfigDrive.NetworkData.LinkMACs()
}

// strangeMACs lists the addresses in the claim's network data that the host's record does not have.
func (c Spec) strangeMACs(n *node.Node) []spec.LinkMAC {
	macs := c.linkMACs()
	if len(macs) == 0 {
		return nil
	}
	own := n.MACs()
	return slices.DeleteFunc(macs, func(mac spec.LinkMAC) bool { return slices.Contains(own, mac.Address) })
}

// checkMACs finds network data that was meant for another host. The system would come up with no network.
func (d decision) checkMACs() step.Step {
	strange := d.want.strangeMACs(d.Node)
	if len(strange) > 0 && d.MACOwners == nil {
		var all []string // the answer then holds for any host
		for _, mac := range d.want.linkMACs() {
			all = append(all, mac.Address)
		}
		return step.Ask("look up the MAC addresses", step.FindMACs{MACs: all})
	}
	isOwn := func(owner step.MACOwner) bool { return owner.UUID == d.Node.UUID }
	for _, mac := range strange {
		if owners := d.MACOwners[mac.Address]; len(owners) > 0 && !slices.ContainsFunc(owners, isOwn) {
			return step.Refuse(installStep, fmt.Sprintf("the MAC address %s in network_data belongs to host %s", mac.Address, owners[0].Label),
				"Nothing was erased. Give this host's addresses, name its interfaces with host_interface, or select the other host. "+
					"If the card has been moved, have the operator inspect this host again.")
		}
	}
	return step.Step{}
}

func (d decision) macDoubts() []Doubt {
	if d.Node == nil || d.MACOwners == nil {
		return nil
	}
	var unknown []string
	for _, mac := range d.want.strangeMACs(d.Node) {
		if !mac.Virtual && len(d.MACOwners[mac.Address]) == 0 {
			unknown = append(unknown, mac.Address)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	evidence := "Inspection found no such card."
	if d.Node.HostRecord().Hardware == nil {
		evidence = "The host has not been inspected, so its cards are not known."
	}
	return []Doubt{{
		"network_data has a MAC address that host " + d.Node.Label() + " is not known to have",
		strings.Join(unknown, ", ") + ": " + evidence + " A link whose address the machine lacks stays down, though the install succeeds.",
	}}
}
