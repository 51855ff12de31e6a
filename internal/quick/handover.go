package quick

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// handover goes with a call that is left to the framework.
//
// It also carries the resource's reports around the framework, which sees them as null. They have most of the leaves,
// and all that the framework does with one is to make it unknown when something else changes. It does that to a null too.
type handover struct {
	*kind
	// read and planned are set if the resource's method has run already.
	read    *resource.ReadResponse
	planned *resource.ModifyPlanResponse
	prior   tftypes.Value
	reports map[string]tftypes.Value
}

type handoverKey struct{}

func (h *handover) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, handoverKey{}, h)
}

func handoverOf(ctx context.Context) *handover {
	h, _ := ctx.Value(handoverKey{}).(*handover)
	return h
}

// isReport is true of a nested attribute that only the provider sets, such as a host's hardware.
func (r rule) isReport() bool { return r.readOnly && r.nested != nil && !r.nested.haveDefaults() }

func (all rules) haveDefaults() bool {
	for _, r := range all {
		if r.fallback != nil || r.nested.haveDefaults() {
			return true
		}
	}
	return false
}

// keepsReports is true of Terraform's proposals. Withholding the reports of any other would hide a change.
func (k *kind) keepsReports(proposed, prior tftypes.Value) bool {
	priors := tfvalue.Attributes(prior)
	for name, value := range tfvalue.Attributes(proposed) {
		if k.rules[name].isReport() && !tfvalue.Equal(value, priors[name]) {
			return false
		}
	}
	return true
}

// withhold takes the reports out of a state or plan, and forgets any earlier ones.
func (h *handover) withhold(object tftypes.Value) tftypes.Value {
	h.reports = map[string]tftypes.Value{}
	return edited(object, func(name string, value tftypes.Value) tftypes.Value {
		if !h.rules[name].isReport() {
			return value
		}
		h.reports[name] = value
		return tftypes.NewValue(value.Type(), nil)
	})
}

// restore puts the reports back, except where the framework has made one unknown.
func (h *handover) restore(object tftypes.Value) tftypes.Value {
	return edited(object, func(name string, value tftypes.Value) tftypes.Value {
		if report, withheld := h.reports[name]; withheld && value.IsNull() {
			return report
		}
		return value
	})
}

func (h *handover) restoreEncoded(encoded *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	if encoded == nil {
		return nil, nil
	}
	object, err := encoded.Unmarshal(h.stateType)
	if err != nil {
		return nil, err
	}
	return h.encode(h.restore(object))
}

func (k *kind) encode(object tftypes.Value) (*tfprotov6.DynamicValue, error) {
	encoded, err := tfprotov6.NewDynamicValue(k.stateType, object)
	return &encoded, err
}

func edited(object tftypes.Value, edit func(name string, value tftypes.Value) tftypes.Value) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(object))
	if attributes == nil {
		return object
	}
	for name, value := range attributes {
		attributes[name] = edit(name, value)
	}
	return tftypes.NewValue(object.Type(), attributes)
}
