package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// Borrowed reports whether the credentials are those of a project that leases the node and does not own it.
func (n *Node) Borrowed() bool { return n.SeenBy != "" && n.SeenBy != n.Owner }

// LentElsewhere reports whether the operator has lent the host to a project, and the credentials are not that project's.
func (n *Node) LentElsewhere() bool {
	lessee := n.HostRecord().Lessee
	return lessee != "" && lessee != n.SeenBy
}

// BindingProject is the project that a new claim makes its binding with. An operator on version 0.1.0, whose records
// have no revision, would not know such a binding for a claim's.
func (n *Node) BindingProject() string {
	if !n.Borrowed() && n.Revisions.Host.ID == "" {
		return ""
	}
	return n.SeenBy
}

// HasBinding reports whether the node is bound by the claim with this binding, in any form that the credentials write.
func (n *Node) HasBinding(binding string) bool {
	return n.InstanceUUID == binding || n.InstanceUUID == spec.BindingIn(n.SeenBy, binding)
}

// OfAnotherProject reports whether the host's claim is no namesake or fellow member of ours, whatever its names.
func (n *Node) OfAnotherProject() bool {
	project := n.BoundClaim().Project
	return project != "" && project != n.SeenBy || n.IsKept() && n.LentElsewhere()
}

// SharesProjectWith reports whether the two hosts' claims are one project's, whoever's the credentials are.
func (n *Node) SharesProjectWith(other *Node) bool {
	project := n.BoundClaim().Project
	return project != "" && project == other.BoundClaim().Project || n.Lessee != "" && n.Lessee == other.Lessee
}

// Binding is the instance_uuid by which the claim has its host.
func (r ClaimRecord) Binding() string { return spec.BindingIn(r.Project, r.ID.Binding()) }

// HasLeftovers reports whether a system may have written to the free host, and nothing shows an erase since.
func (n *Node) HasLeftovers() bool {
	switch record := n.HostRecord(); {
	case n.Erased(spec.CleanMetadata):
		return false
	case n.HasAgent() && (record.Unparked || record.Parked != ""):
		return true // A system that was adopted, or is older than Ironic's database, has left no receipt.
	case n.HasAgent() && record.Lessee != "" && !n.Cleans():
		return true // Nor has a live ISO, which may have been an installer.
	case n.Receipts.Deploy == "":
		return false
	}
	// Version 0.1.0 and other tools leave the erase to Ironic's own cleaning, which leaves no mark. Neither lends a host.
	sinceInstall, cleaned := n.Receipts.Deploy.Until(n.Receipts.Clean)
	return n.HostRecord().Lessee != "" || !n.Cleans() || !cleaned || sinceInstall < 0 || n.Receipts.CleaningCutShort
}
