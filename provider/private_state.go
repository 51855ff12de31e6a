package provider

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// stateVersion is the version of every resource's schema, and of its private state.
	stateVersion = 1
	privateKey   = "baremetal"
)

// privateState is a resource's private state: what the last refresh or apply saw. A plan rests on it alone, so that the
// plan comes out the same when Terraform makes it again at apply. It also holds the record to restore if Ironic
// loses its own.
type privateState struct {
	Version int `json:"version"`
	// Node is nil if it was missing.
	Node     *node.Node     `json:"node,omitempty"`
	Ports    *[]node.Port   `json:"ports,omitempty"`
	Registry *spec.Registry `json:"directory,omitempty"`
	// BIOS has only the settings that the host declares.
	BIOS *spec.BIOSConfig `json:"bios,omitempty"`
	// Host is set only while Node has no record.
	Host      *node.HostRecord      `json:"host,omitempty"`
	Claim     *node.ClaimRecord     `json:"claim,omitempty"`
	Imported  *claim.Imported       `json:"imported,omitempty"`
	DataImage *node.DataImageRecord `json:"data_image,omitempty"`
	Drive     *step.Drive           `json:"drive,omitempty"`
}

// privateStore is the framework's, whose type is not exported.
type privateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadPrivate(ctx context.Context, private privateStore, diags *diag.Diagnostics) privateState {
	var m privateState
	encoded, problems := private.GetKey(ctx, privateKey)
	diags.Append(problems...)
	if len(encoded) == 0 {
		return m
	}
	if err := json.Unmarshal(encoded, &m); m.Version > stateVersion {
		diags.AddError("This state is from a newer provider",
			fmt.Sprintf("It has format %d, and this provider reads format %d. Upgrade the provider.", m.Version, stateVersion))
	} else if err != nil {
		diags.AddError("The resource's private state is damaged", err.Error()+". Remove the resource from state, and import it.")
	}
	return m
}

func (m privateState) store(ctx context.Context, private privateStore, diags *diag.Diagnostics) {
	m.Version = stateVersion
	encoded, err := json.Marshal(m)
	if err != nil {
		diags.AddError("Cannot write the resource's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, privateKey, encoded)...)
}

func (m privateState) withheld() bool { return m.Version == 0 }

func (m privateState) observed() step.Observed {
	return step.Observed{Node: m.Node, Ports: m.Ports, Registry: m.Registry, BIOS: m.BIOS, Drive: m.Drive}
}

func (m privateState) hostRecord() *node.HostRecord {
	if m.Node != nil && m.Node.Host != nil {
		return m.Node.Host
	}
	return m.Host
}

// ofHost is the memory after seeing a host's node.
func (m privateState) ofHost(seen step.Observed, manager string) privateState {
	next := privateState{Node: seen.Node, Ports: seen.Ports}
	if seen.Node != nil {
		next.BIOS = seen.BIOS.Only(seen.Node.HostRecord().Preparation.Settings)
	}
	if seen.Node == nil || seen.Node.Host == nil {
		next.Host = m.hostRecord()
	} else if seen.Registry != nil {
		next.Registry = seen.Registry.Only(seen.Node.Host.Manager, manager)
	}
	return next
}

// ofClaim is the memory after seeing a claim's host or former host.
func (m privateState) ofClaim(claim claim.Spec, node *node.Node) privateState {
	next := privateState{Node: node.TenantView(), Claim: claim.Record(node)}
	// A claim that has seen its host go to the pool or to another must never take that host back as its own.
	if next.Claim == nil && (node == nil || claim.Owns(node) || claim.CanReturnTo(node)) {
		next.Claim, next.Imported = m.Claim, m.Imported
	}
	return next
}
