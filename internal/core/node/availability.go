package node

// Verdict says why a host cannot be chosen, in words that follow a count of hosts.
type Verdict struct {
	Reason string
	// Coming is set if the host matches and will probably be free soon.
	Coming bool
	// NeedsPolicy is set if no deploy policy lets the claim have the host.
	NeedsPolicy bool
	// Withheld is set for a cordoned or parked host, which only its operator can return to the pool.
	Withheld bool
}

// Availability is the part of a verdict that holds for every claim.
func (n *Node) Availability() Verdict {
	switch record := n.HostRecord(); {
	case n.Consumer() != "" && !n.Custody().InRelease() && record.Cordoned:
		return Verdict{Reason: "claimed and cordoned", Withheld: true}
	case n.Consumer() != "" && !n.Custody().InRelease():
		return Verdict{Reason: "claimed"}
	case n.LentElsewhere():
		return Verdict{Reason: "lent to a project"}
	case n.Paused():
		return Verdict{Reason: "paused"}
	case n.Detached():
		return Verdict{Reason: "detached"}
	case record.External:
		return Verdict{Reason: "externally provisioned"}
	case n.Custody().LeftWithData():
		return Verdict{Reason: "parked", Withheld: true}
	case record.Unidentified != "":
		return Verdict{Reason: "at a new BMC address that the operator has not confirmed"}
	case record.Cordoned:
		return Verdict{Reason: "cordoned", Withheld: true}
	case n.Retired:
		return Verdict{Reason: "retired"}
	case n.ForeignMaintenance():
		return Verdict{Reason: "in maintenance"}
	case record.Preparation.BurnInFailure() != "" && len(record.Preparation.DueTests()) == 0:
		return Verdict{Reason: "held back by a failed burn-in"}
	case n.State.Failed() && !n.Custody().InRelease(): // a release leaves the failed state that it has found
		return Verdict{Reason: "in error"}
	case n.Maintenance && !n.MaintainedBy(ForErase) || record.Error.Type == RegistrationError || record.Preparation.Failed != nil || n.State.AwaitsUnhold():
		return Verdict{Reason: "in error"}
	case n.Health == HealthCritical:
		return Verdict{Reason: "in critical health"}
	case record.FallsShort() && record.Inspection.Due:
		return Verdict{Reason: "waiting for an inspection to find the expected hardware", Coming: true}
	case record.FallsShort():
		return Verdict{Reason: "short of the expected hardware"}
	case len(n.PowerHolds()) > 0:
		return Verdict{Reason: "under a power hold"}
	case record.Erase.Due != "":
		return Verdict{Reason: "waiting for the operator to apply an erase", Coming: true}
	case n.Custody().InRelease():
		return Verdict{Reason: "being released", Coming: true}
	case record.Unfinished || record.Unverified || n.HostLocked() || !n.State.Idle():
		return Verdict{Reason: "not ready yet", Coming: true}
	case record.Wiring.Due:
		return Verdict{Reason: "waiting for the operator to apply a change of ports", Coming: true}
	case len(record.Preparation.DueTests()) > 0:
		return Verdict{Reason: "waiting for the operator to apply a burn-in", Coming: true}
	case n.unprepared():
		return Verdict{Reason: "waiting for the operator to apply a RAID or firmware change", Coming: true}
	case n.SANProblem() != "":
		return Verdict{Reason: "waiting for the operator to say in skip_disks which SAN volumes to spare"}
	case n.TraitProblem() != "":
		return Verdict{Reason: "short of room for the provider's traits"}
	}
	return Verdict{}
}

// WantedOnline reports whether the claim, or else the host, asks for the machine to be on. A rescue comes before both.
func (n *Node) WantedOnline() bool {
	online := n.HostRecord().Power.Online
	switch {
	case n.Custody() == Parked:
		return false
	case n.CurrentRescue() != nil:
		return n.Rescue.SurvivesPowerOff()
	case n.Custody().InUse():
		online = n.BoundClaim().Power.Online
		return n.Installed() != nil && !n.Custody().InRelease() && online != nil && *online
	case online == nil:
		return n.State.Running()
	}
	return *online
}
