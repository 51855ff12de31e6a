package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// ClaimImported is the result of a claim's import. The state's Spec has only the id, and Record describes the rest.
type ClaimImported struct {
	Imported[Claim]
	Record node.ClaimRecord
}

// ImportClaim accepts a claim's id, or any id of a host that is claimed or deployed.
func (a *App) ImportClaim(ctx context.Context, text string) (r ClaimImported) {
	ctx, cancel, ok := a.Begin(ctx, "claim "+text, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	n := a.findClaimedHost(ctx, text, &r.Report)
	if n == nil {
		return r
	}
	r.Node, r.Record = n, a.ImportedRecord(n)
	if id, err := spec.ParseID(text, a.config.Namespace); err == nil && n.HasBinding(id.Binding()) {
		r.Record.ID = id
	}
	r.State = Claim{Spec: claim.Spec{ID: r.Record.ID}, UID: r.Record.UID, HostUUID: n.UUID, Memory: Memory{OpenImport: 1}}
	if _, _, kept := n.KeptFor(); n.Claim == nil && !kept {
		r.State.Memory.Imported = &claim.Imported{InstanceUUID: n.InstanceUUID, InstallID: value(r.Record.Installed).ID}
	}
	return r
}

func (a *App) findClaimedHost(ctx context.Context, text string, report *Report) *node.Node {
	var n *node.Node
	var err error
	if id, notAnID := spec.ParseID(text, a.config.Namespace); notAnID == nil {
		n, err = a.client.BoundNode(ctx, id.Binding())
	}
	if n == nil && err == nil {
		n, err = a.lookUpHost(ctx, text)
	}
	if id, notAnID := spec.ParseID(text, a.config.Namespace); n == nil && err == nil && notAnID == nil {
		n, err = a.findKept(ctx, id)
	}
	switch {
	case err != nil:
		report.Explain(ctx, "claim "+text, "be imported", err)
	case n == nil:
		report.refuse(fmt.Sprintf("There is no claim or host %q in Ironic", text),
			"Give the claim's id as namespace/name, or its host's id, node name or UUID.")
	case n.Unreadable != "":
		report.refuse("The claim on host "+n.Label()+" cannot be imported", spec.Capitalise(n.Unreadable)+".")
	case n.Custody() == node.Abandoned:
		report.refuse("Host "+n.Label()+" has no claim to import", n.ReleaseProblem())
	case n.Consumer() == "" && !n.State.Running():
		report.refuse("Host "+n.Label()+" is neither claimed nor deployed", "There is no claim to import. Create one instead.")
	default:
		return n
	}
	return nil
}

// findKept finds the host that a claim keeps through a clean reinstall, during which it has no binding.
func (a *App) findKept(ctx context.Context, id spec.ID) (*node.Node, error) {
	nodes, err := a.client.Nodes(ctx, ironic.Recent)
	for _, n := range nodes {
		if keeper, _, kept := n.KeptFor(); kept && keeper == id && !n.OfAnotherProject() {
			return n, err
		}
	}
	return nil, err
}

// ImportedRecord is the claim's own record or, on a node that another tool deployed, what Ironic knows.
func (a *App) ImportedRecord(n *node.Node) node.ClaimRecord {
	if n.Claim != nil {
		record := *n.Claim
		record.Installed = cmp.Or(n.Installed(), record.Pending, record.Installed)
		return record
	}
	if id, uid, kept := n.KeptFor(); kept {
		return node.ClaimRecord{ID: id, UID: uid}
	}
	record := node.ClaimRecord{ID: ImportedID(n, a.config.Namespace), UID: a.config.NewID(), Protected: n.Protected}
	if n.State.Running() {
		record.Installed = &node.Install{ID: a.config.NewID(), Workload: n.Deployment.Workload}
		record.Power.Online = PoweredOn(n)
	}
	return record
}
