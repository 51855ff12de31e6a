package node

import (
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// tenantTraitPrefix is part of the stored format.
const tenantTraitPrefix = "CUSTOM_BAREMETAL_TENANT_"

// TenantTrait says whose release is under way. An undeploy erases the claim's record, and the release's own mark has
// only a uid, but the host counts towards the namespace's quota until it is free.
func TenantTrait(namespace string) string {
	return tenantTraitPrefix + strings.ToUpper(spec.ShortDigest(namespace))
}

// TenantMark is a tenant's trait other than the given one.
func (n *Node) TenantMark(except string) (string, bool) { return n.mark(tenantTraitPrefix, except) }

// Holding is how far a namespace has a host.
type Holding int

// Holdings.
const (
	NotHeld Holding = iota
	// Requested hosts have a claim that has yet to see whether it may stay, or may move to the namespace.
	Requested
	// Held hosts are bound, or kept through a clean reinstall.
	Held
	// Leaving hosts are being released.
	Leaving
)

// HeldBy says how far claims of the namespace have the host.
func (n *Node) HeldBy(namespace string) Holding {
	record := n.BoundClaim()
	keeper, _, _ := n.KeptFor()
	ours := record.ID.Namespace == namespace && !record.Tentative || keeper.Namespace == namespace
	switch {
	case n.Custody().InRelease() && (ours || n.HasTrait(TenantTrait(namespace))):
		return Leaving
	case ours:
		return Held
	case record.ID.Namespace == namespace, record.MovingTo == namespace:
		return Requested
	}
	return NotHeld
}

// Requests reports whether the record asks for a host that others must count before the claim may keep it.
func (r ClaimRecord) Requests() bool { return r.Tentative || r.MovingTo != "" }

// PendingChange says what the operator has declared and Ironic has yet to carry out, or is empty.
func (n *Node) PendingChange() string {
	unpaused, host := *n, n.HostRecord()
	if n.Host != nil {
		host.Paused, unpaused.Host = false, &host
	}
	if n.Claim != nil {
		unpaused.Claim = new(*n.Claim)
		unpaused.Claim.Paused = false
	}
	if condition := unpaused.synchronized(); condition.Status == "False" {
		return condition.Message
	}
	return ""
}
