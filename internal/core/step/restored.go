package step

// DropOutdatedClaim clears a node that a backup has brought back of what is no longer true: the marks of a release or a
// reinstall, and any binding of ours but that of the claim with this uid. It touches no machine.
func (o Observed) DropOutdatedClaim(uid string) Step {
	const name = "drop what a backup has brought back"
	n := o.Node
	release, releasing := n.ReleaseMark()
	holder := n.BoundClaim().UID
	switch {
	case holder != uid && n.BoundClaim().Protected && n.Protected:
		return Do(name, UpdateNode{Protected: new(false)})
	case n.HostLocked(), n.ReleaseLocked(), n.InstanceUUID != "" && holder != "" && holder != uid:
		return Do(name, UpdateNode{InstanceUUID: new("")})
	case n.IsKept():
		return Do(name, UpdateNode{RetiredReason: new("")})
	case releasing:
		return Do(name, RemoveTrait{Trait: release})
	}
	return Step{}
}
