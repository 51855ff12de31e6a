package provider

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

const (
	// stateVersion is the version of every resource's schema, and of its private state.
	stateVersion = 1
	privateKey   = "baremetal"
)

// privateState is a resource's private state: what the last refresh or apply saw. A plan rests on it alone, so that the
// plan comes out the same when Terraform makes it again at apply. It also has the record to restore if Ironic
// loses its own.
type privateState struct {
	Version int `json:"version"`
	// ImportAge is 1 after an import, and grows with each refresh until the import is over. Then it is 0.
	ImportAge int `json:"import_age,omitempty"`
	// HardwareInState says that Node's record lacks its hardware, which is the state's. It is set only while stored.
	HardwareInState bool `json:"hardware_in_state,omitempty"`
	// Node is nil if it was missing.
	Node       *node.Node        `json:"node,omitempty"`
	Ports      *[]node.Port      `json:"ports,omitempty"`
	PortGroups *[]node.PortGroup `json:"port_groups,omitempty"`
	Registry   *spec.Registry    `json:"directory,omitempty"`
	// BIOS has only the settings that the host declares.
	BIOS *spec.BIOSConfig `json:"bios,omitempty"`
	// Host is set only while Node has no record.
	Host      *node.HostRecord      `json:"host,omitempty"`
	Claim     *node.ClaimRecord     `json:"claim,omitempty"`
	Imported  *claim.Imported       `json:"imported,omitempty"`
	DataImage *node.DataImageRecord `json:"data_image,omitempty"`
	Rescue    *node.RescueRecord    `json:"rescue,omitempty"`
	Drive     *step.Drive           `json:"drive,omitempty"`
}

// privateStore stands for the framework's private state, whose type is not exported.
type privateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadPrivate takes the state that the private state was stored with.
func loadPrivate(ctx context.Context, private privateStore, state tfsdk.State, diags *diag.Diagnostics) privateState {
	var p privateState
	encoded, problems := private.GetKey(ctx, privateKey)
	diags.Append(problems...)
	if len(encoded) == 0 {
		return p
	}
	if err := json.Unmarshal(encoded, &p); p.Version > stateVersion {
		diags.AddError("This state is from a newer provider",
			fmt.Sprintf("It has format %d, and this provider reads format %d. Upgrade the provider.", p.Version, stateVersion))
	} else if err != nil {
		diags.AddError("The resource's private state is damaged", err.Error()+". Remove the resource from state, and import it.")
	} else if n := p.Node; n != nil && n.Maintainer == "" && n.Trouble == (node.Trouble{}) {
		ironic.Classify(n) // version 0.1.0 kept only Ironic's texts
	}
	return p.completedFrom(state)
}

func (p privateState) store(ctx context.Context, private privateStore, diags *diag.Diagnostics) {
	p.Version = stateVersion
	encoded, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Cannot write the resource's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, privateKey, encoded)...)
}

// withheld reports whether Terraform passed no private state, as it does when it destroys a tainted resource.
func (p privateState) withheld() bool { return p.Version == 0 }

func (p privateState) observed() step.Observed {
	return step.Observed{Node: p.Node, Ports: p.Ports, PortGroups: p.PortGroups, Registry: p.Registry, BIOS: p.BIOS, Drive: p.Drive}
}

func (p privateState) hostRecord() *node.HostRecord {
	if p.Node != nil && p.Node.Host != nil {
		return p.Node.Host
	}
	return p.Host
}

// ofHost is a host's next private state, given what a refresh or apply saw.
func (p privateState) ofHost(seen step.Observed, manager string) privateState {
	next := privateState{Node: seen.Node, Ports: seen.Ports, PortGroups: seen.PortGroups}
	if seen.Node != nil {
		next.BIOS = seen.BIOS.Only(seen.Node.HostRecord().Preparation.Settings)
	}
	if seen.Node == nil || seen.Node.Host == nil {
		next.Host = p.hostRecord()
	} else if seen.Registry != nil {
		next.Registry = seen.Registry.Only(seen.Node.Host.Manager, manager)
	}
	return next
}

// ofClaim is a claim's next private state, given its host or former host.
func (p privateState) ofClaim(claim claim.Spec, node *node.Node) privateState {
	next := privateState{Node: node.TenantView(), Claim: claim.Record(node)}
	// A claim that has seen its host go to the pool or to another must never take that host back as its own.
	if next.Claim == nil && (node == nil || claim.Owns(node) || claim.CanReturnTo(node)) {
		next.Claim, next.Imported = p.Claim, p.Imported
	}
	return next
}
