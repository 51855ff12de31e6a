package provider

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

const (
	// stateVersion is the version of every resource's schema, and of its private state.
	stateVersion = 1
	memoryKey    = "baremetal"
)

// memory is a resource's private state: what the last refresh or apply saw. A plan rests on it alone, so that the
// plan comes out the same when Terraform makes it again at apply. It also holds the record to restore if Ironic
// loses its own.
type memory struct {
	Version int `json:"version"`
	// Node is nil if it was missing.
	Node      *core.Node      `json:"node,omitempty"`
	Ports     *[]core.Port    `json:"ports,omitempty"`
	Directory *core.Directory `json:"directory,omitempty"`
	// BIOS has only the settings that the host declares.
	BIOS *core.BIOSConfig `json:"bios,omitempty"`
	// Host is set only while Node has no record.
	Host      *core.HostRecord      `json:"host,omitempty"`
	Claim     *core.ClaimRecord     `json:"claim,omitempty"`
	Imported  *core.Imported        `json:"imported,omitempty"`
	DataImage *core.DataImageRecord `json:"data_image,omitempty"`
	Drive     *core.Drive           `json:"drive,omitempty"`
}

// privateState is the framework's, whose type is not exported.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func recall(ctx context.Context, private privateState, diags *diag.Diagnostics) memory {
	var m memory
	encoded, problems := private.GetKey(ctx, memoryKey)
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

func (m memory) store(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	m.Version = stateVersion
	encoded, err := json.Marshal(m)
	if err != nil {
		diags.AddError("Cannot write the resource's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, memoryKey, encoded)...)
}

func (m memory) withheld() bool { return m.Version == 0 }

func (m memory) observed() core.Observed {
	return core.Observed{Node: m.Node, Ports: m.Ports, Directory: m.Directory, BIOS: m.BIOS, Drive: m.Drive}
}

func (m memory) hostRecord() *core.HostRecord {
	if m.Node != nil && m.Node.Host != nil {
		return m.Node.Host
	}
	return m.Host
}

// ofHost is the memory after seeing a host's node.
func (m memory) ofHost(seen core.Observed, manager string) memory {
	next := memory{Node: seen.Node, Ports: seen.Ports}
	if seen.Node != nil {
		next.BIOS = seen.BIOS.Only(seen.Node.HostRecord().Preparation.Settings)
	}
	if seen.Node == nil || seen.Node.Host == nil {
		next.Host = m.hostRecord()
	} else if seen.Directory != nil {
		next.Directory = seen.Directory.Only(seen.Node.Host.Manager, manager)
	}
	return next
}

// ofClaim is the memory after seeing a claim's host or former host.
func (m memory) ofClaim(claim core.Claim, node *core.Node) memory {
	next := memory{Node: node.TenantView(), Claim: claim.Record(node)}
	// A claim that has seen its host go to the pool or to another must never take that host back as its own.
	if next.Claim == nil && (node == nil || claim.Holds(node) || claim.CanReturnTo(node)) {
		next.Claim, next.Imported = m.Claim, m.Imported
	}
	return next
}
