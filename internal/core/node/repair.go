package node

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// ReleaseFailedTrait says that a claim could not erase the host. It has the prefix of a release mark, since the
// release is not over. Its spelling is part of the stored format.
const ReleaseFailedTrait = releaseTraitPrefix + "FAILED"

// ReleaseProblem tells the operator of a failed release, and of the ways on.
func (n *Node) ReleaseProblem() string {
	const ways = "change erase_trigger to erase it, or unpark_trigger to return it to the pool as it is."
	claim := "Its claim"
	if n.FormerClaim != "" {
		claim = "Claim " + n.FormerClaim
	}
	if n.Custody() == Abandoned {
		return claim + " could not erase it and has abandoned it, so that claim's data is still on its disks. An apply powers the machine " +
			"off whenever it is on, since its system may use the name and addresses of its successor. Once the machine works, " + ways
	}
	return claim + " could not erase it, so that claim's data may still be on its disks. If the claim is still in a state, " +
		"destroy it again. Otherwise, once the machine works, " + ways
}

// BMCLost reports whether Ironic has given up asking the BMC for the power.
func (n *Node) BMCLost() bool { return n.MaintainedBy(ByIronic) && n.Fault == PowerFault }

// OnlyReserved reports whether a claim holds the host, and nobody has a system on it or work under way.
func (n *Node) OnlyReserved() bool {
	return n.ClaimedWithNoSystem() && n.State.In(Manageable, Available, InspectFailed)
}

// ClaimedWithNoSystem reports whether a claim holds the host, and has neither a system on it nor work under way. The node may
// be deployed all the same: by hand, or in a backup from before the claim gave up its system.
func (n *Node) ClaimedWithNoSystem() bool {
	claim := n.BoundClaim()
	return claim.UID != "" && claim.Installed == nil && claim.Pending == nil && !claim.Dirty && !claim.Unfinished && !claim.Tentative &&
		!n.Custody().InRelease() && !n.IsKept()
}

// RepairConditions are those that a host and its claim have only while they are true.
func (n *Node) RepairConditions() []Condition {
	var conditions []Condition
	record := n.HostRecord()
	if record.Cordoned {
		conditions = append(conditions, ConditionTrue("Cordoned", "Cordoned", "The operator has cordoned host "+n.Label()+
			", so no new claim takes it. A claim that holds it keeps working, and gets another host when it is replaced."))
	}
	if record.Unidentified != "" {
		conditions = append(conditions, ConditionTrue("MachineInDoubt", "NewBMCAddress", spec.Capitalise(UnidentifiedReason)+". "+UnidentifiedAdvice))
	}
	if reason, message := n.staleHardware(); reason != "" {
		conditions = append(conditions, ConditionTrue("HardwareStale", reason, message))
	}
	return conditions
}

func (n *Node) staleHardware() (reason, message string) {
	record := n.HostRecord()
	if record.Hardware == nil {
		return "", ""
	}
	nics := record.Hardware.NICs
	isBoot := func(nic spec.NIC) bool { return nic.MAC == record.BootMAC }
	switch {
	case record.Inspection.Due:
		return "InspectionPending", "hardware is from before the inspection that is due. Ironic inspects no host that has a system on it."
	// A BMC may leave add-in cards out of its list, and an agent does not.
	case record.Inspection.Mode == spec.InspectAgent && record.BootMAC != "" && len(nics) > 0 && !slices.ContainsFunc(nics, isBoot):
		return "BootInterfaceUnknown", "hardware has no interface with the host's boot_mac_address. Change inspect_trigger to inspect the host again."
	}
	return "", ""
}

// These tell of a host whose BMC has a new address, behind which the machine is not known.
const (
	UnidentifiedReason = "the host's BMC has a new address, and nothing shows that the same machine is behind it"
	UnidentifiedAdvice = "Nothing is erased, installed or switched meanwhile. The operator can put the address back or, after " +
		"checking that it leads to the machine that this host is meant to be, change the host's unpark_trigger."
)
