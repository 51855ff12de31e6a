package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func (r *claimResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel, ok := r.begin(ctx, "claim "+req.ID, readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	node := r.findClaimedHost(ctx, req.ID, diags)
	if node == nil {
		return
	}

	// Setting one attribute gives the others their typed nulls.
	diags.Append(resp.State.SetAttribute(ctx, path.Root("host_uuid"), node.UUID)...)
	model, _ := readConfig[claimModel](ctx, resp.State, diags)
	record, private := importedRecord(node, r.namespace), privateState{ImportAge: 1}
	if id, err := spec.ParseID(req.ID, r.namespace); err == nil && node.HasBinding(id.Binding()) {
		record.ID = id
	}
	if _, _, kept := node.KeptFor(); node.Claim == nil && !kept {
		private.Imported = &claim.Imported{InstanceUUID: node.InstanceUUID, InstallID: value(record.Installed).ID}
	}
	model.describe(record)
	model.Host = new(node.Label())
	diags.Append(resp.State.Set(ctx, model)...)
	private.store(ctx, resp.Private, diags)
}

// findClaimedHost accepts a claim's id, or any id of a host that is claimed or deployed.
func (b *backend) findClaimedHost(ctx context.Context, text string, diags *diag.Diagnostics) *node.Node {
	var node *node.Node
	id, notAnID := spec.ParseID(text, b.namespace)
	var err error
	if notAnID == nil {
		node, err = b.client.BoundNode(ctx, id.Binding())
	}
	if node == nil && err == nil {
		node, err = b.lookUpHost(ctx, text)
	}
	switch {
	case err != nil:
		reportError(ctx, diags, "claim "+text, "be imported", err)
	case node == nil:
		diags.AddError(fmt.Sprintf("There is no claim or host %q in Ironic", text),
			"Give the claim's id as namespace/name, or its host's id, node name or UUID.")
	case node.Unreadable != "":
		diags.AddError("The claim on host "+node.Label()+" cannot be imported", spec.Capitalise(node.Unreadable)+".")
	case node.GivenUp():
		diags.AddError("Host "+node.Label()+" has no claim to import", node.ReleaseProblem())
	case node.Consumer() == "" && !node.State.Running():
		diags.AddError("Host "+node.Label()+" is neither claimed nor deployed", "There is no claim to import. Create one instead.")
	default:
		return node
	}
	return nil
}

// importedRecord is the claim's own record or, on a node that another tool deployed, what Ironic knows.
func importedRecord(n *node.Node, namespace string) node.ClaimRecord {
	if n.Claim != nil {
		record := *n.Claim
		record.Installed = cmp.Or(n.Installed(), record.Pending, record.Installed)
		return record
	}
	if id, uid, kept := n.KeptFor(); kept {
		return node.ClaimRecord{ID: id, UID: uid}
	}
	record := node.ClaimRecord{ID: importedID(n, namespace), UID: uuid.NewString(), Protected: n.Protected}
	if n.State.Running() {
		record.Installed = &node.Install{ID: uuid.NewString(), Workload: n.Deployment.Workload}
		record.Power.Online = poweredOn(n)
	}
	return record
}

// describe fills an empty model, so that a generated configuration changes nothing.
func (m *claimModel) describe(record node.ClaimRecord) {
	install := value(record.Installed)
	m.setID(record.ID)
	m.UID, m.InstallID = &record.UID, orNull(install.ID)
	m.Online, m.RebootTrigger = cmp.Or(record.Power.Online, new(true)), orNull(record.Power.Trigger)
	m.RebootMode, m.ReprovisionMode = new(string(spec.Soft)), new(string(spec.ByRebuild))
	m.Protected, m.Detached, m.Paused = &record.Protected, &record.Detached, &record.Paused
	m.ReprovisionTrigger, m.rolloutModel = orNull(install.Trigger), describeRollout(record.Rollout)

	m.VIFs = describeVIFs(record.VIFs)

	workload := install.Workload
	if _, err := spec.ParseImageURL(workload.URL); err == nil && workload.CheckChecksum() == nil {
		m.Image = &imageModel{
			URL: &workload.URL, Checksum: orNull(workload.Checksum),
			ChecksumType: orNull(string(workload.ChecksumType)), Format: orNull(string(workload.Format)),
		}
	}
	if workload.CustomMethod != "" {
		m.CustomDeploy = &customDeployModel{Method: &workload.CustomMethod}
	}
}
