package bridge

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

const (
	// StateVersion is the version of every resource's schema, and of its private state.
	StateVersion = 1
	// PrivateKey is the key under which private state has a PrivateState.
	PrivateKey = "baremetal"
)

// PrivateState is a resource's memory, as Terraform stores it.
type PrivateState struct {
	Version int `json:"version"`
	// HardwareInState says that the hardware was left out of Node's record, and is to be copied back from state. Only
	// the stored form has it set.
	HardwareInState bool `json:"hardware_in_state,omitempty"`
	app.Memory
}

// PrivateStore stands for the framework's private state, whose type is not exported.
type PrivateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// LoadPrivate decodes a resource's private state. Pass the state that was stored with it, from which the hardware is
// copied back.
func LoadPrivate(ctx context.Context, private PrivateStore, state tfsdk.State, diags *diag.Diagnostics) PrivateState {
	var p PrivateState
	encoded, problems := private.GetKey(ctx, PrivateKey)
	diags.Append(problems...)
	if len(encoded) == 0 {
		return p
	}
	if err := json.Unmarshal(encoded, &p); p.Version > StateVersion {
		diags.AddError("This state is from a newer provider",
			fmt.Sprintf("It has format %d, and this provider reads format %d. Upgrade the provider.", p.Version, StateVersion))
	} else if err != nil {
		diags.AddError("The resource's private state is damaged", err.Error()+". Remove the resource from state, and import it.")
	} else if n := p.Node; n != nil && n.Maintainer == "" && n.Trouble.IsZero() {
		ironic.Classify(n) // version 0.1.0 kept only Ironic's texts
	}
	return p.withHardwareFrom(state)
}

// Store writes the private state in the current version.
func (p PrivateState) Store(ctx context.Context, private PrivateStore, diags *diag.Diagnostics) {
	p.Version = StateVersion
	encoded, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Cannot write the resource's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, PrivateKey, encoded)...)
}

// Withheld reports whether Terraform passed no private state. Terraform passes none when it destroys a tainted
// resource.
func (p PrivateState) Withheld() bool { return p.Version == 0 }
