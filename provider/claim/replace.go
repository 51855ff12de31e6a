package claim

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// successorKey is in private state only between the plan of a create and its apply. Terraform plans a replacement as a
// create, and passes that plan's private state to the Delete. So a Delete that finds this key is part of a replacement.
const successorKey = "successor"

// storedSuccessor is the new claim of a replacement, as a plan stores it.
type storedSuccessor struct {
	// Config is the configuration without its write-only values. It is in MessagePack, because JSON cannot hold unknown
	// values.
	Config []byte `json:"config"`
	app.SuccessorNotes
}

// keepSuccessor stores the configuration of a create in the plan's private state. If the create is part of a
// replacement, the Delete that comes before it finds the configuration there.
func keepSuccessor(ctx context.Context, private bridge.PrivateStore, config tfsdk.Config, notes app.SuccessorNotes, diags *diag.Diagnostics) {
	encoded, err := encodeSuccessor(ctx, config, notes)
	if err != nil {
		diags.AddError("Cannot write the resource's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, successorKey, encoded)...)
}

func encodeSuccessor(ctx context.Context, config tfsdk.Config, notes app.SuccessorNotes) ([]byte, error) {
	public, err := tftypes.Transform(config.Raw, func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if _, named := at.LastStep().(tftypes.AttributeName); !named || v.IsNull() {
			return v, nil
		}
		if attribute, err := config.Schema.AttributeAtTerraformPath(ctx, at); err == nil && attribute.IsWriteOnly() {
			return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
		}
		return v, nil
	})
	if err != nil {
		return nil, err
	}
	packed, err := tfprotov6.NewDynamicValue(public.Type(), public)
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedSuccessor{Config: packed.MsgPack, SuccessorNotes: notes})
}

// dropSuccessor removes the successor from private state. If it were saved, a later destroy would be mistaken for a
// replacement.
func dropSuccessor(ctx context.Context, private bridge.PrivateStore, diags *diag.Diagnostics) {
	if encoded, _ := private.GetKey(ctx, successorKey); len(encoded) > 0 {
		diags.Append(private.SetKey(ctx, successorKey, nil)...)
	}
}

// successorOf returns the claim that replaces the one in state, or nil in a plain destroy.
func (r *adapter) successorOf(ctx context.Context, private bridge.PrivateStore, state tfsdk.State, diags *diag.Diagnostics) *app.Successor {
	encoded, problems := private.GetKey(ctx, successorKey)
	if diags.Append(problems...); len(encoded) == 0 {
		return nil
	}
	var stored storedSuccessor
	malformed := json.Unmarshal(encoded, &stored)
	raw, err := tfprotov6.DynamicValue{MsgPack: stored.Config}.Unmarshal(state.Raw.Type())
	if err := errors.Join(malformed, err); err != nil {
		diags.AddError("The plan's private state is damaged", err.Error()+". Plan again.")
		return nil
	}
	// Errors are discarded, because the plan has already reported whatever is wrong with the configuration.
	config, reader := bridge.ReadConfig[Model](ctx, tfsdk.Config{Schema: state.Schema, Raw: raw}, &diag.Diagnostics{})
	next := successorUnknowns(reader, app.Successor{Spec: config.Spec(reader, r.Settings), SuccessorNotes: stored.SuccessorNotes})
	return &next
}

// successorUnknowns notes in the successor which of its values are known only during apply.
func successorUnknowns(config *bridge.Reader, next app.Successor) app.Successor {
	next.Unknown = unknownsOf(config)
	next.Unknown.Image = config.Unknown(systemNames...) || config.Unknown("image.checksum_type")
	next.Spec.SkipImageCheck = next.Spec.SkipImageCheck || config.Unknown("image.precheck")
	return next
}
