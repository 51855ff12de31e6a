package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// Borrowed reports whether the credentials are those of a project that leases the node and does not own it.
func (n *Node) Borrowed() bool { return n.SeenBy != "" && n.SeenBy != n.Owner }

// LentElsewhere reports whether the operator has lent the host to a project, and the credentials are not that project's.
func (n *Node) LentElsewhere() bool {
	lessee := n.HostRecord().Lessee
	return lessee != "" && lessee != n.SeenBy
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

// HasLeftovers reports whether a system may have written to the free host, and no erase that is fit for a tenant has
// followed. A lessee can boot what it likes through Ironic, so the erase at its first claim would come too late.
func (n *Node) HasLeftovers() bool {
	// A live ISO leaves no trace of its use, and may have been an installer.
	mayBeUsed := n.HasBeenUsed() || n.HostRecord().Lessee != "" && (!n.Cleans() || n.LastErase() != nil)
	return n.HasAgent() && mayBeUsed && n.Disks() < max(DisksWiped, DisksAfter(n.HandOverErase(true)))
}
