package bridge

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// PlanEditor edits a resource's planned values. Left alone, the framework makes every computed attribute unknown when
// any argument changes, and none when only the node has drifted. Both are wrong here, because an unknown value carries
// a permit. So each resource plans its computed attributes itself.
type PlanEditor struct {
	resp           *resource.ModifyPlanResponse
	Planned, prior map[string]tftypes.Value
	// ConfigHasUnknowns says that Terraform will plan with other values at apply.
	ConfigHasUnknowns bool
}

// NewPlanEditor starts from the framework's plan. No edit takes effect until Finish is called.
func NewPlanEditor(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) *PlanEditor {
	e := &PlanEditor{resp: resp, ConfigHasUnknowns: !req.Config.Raw.IsFullyKnown()}
	// Plan and state are objects or null, so As cannot fail.
	_, _ = req.Plan.Raw.As(&e.Planned), req.State.Raw.As(&e.prior)
	e.Planned = maps.Clone(e.Planned)
	return e
}

// Keep plans the named attributes with the values that they have in state.
func (e *PlanEditor) Keep(names ...string) {
	for _, name := range names {
		if prior, present := e.prior[name]; present {
			e.Planned[name] = prior
		}
	}
}

// Unknown plans the named attributes as known only after apply.
func (e *PlanEditor) Unknown(names ...string) {
	for _, name := range names {
		e.Planned[name] = tftypes.NewValue(e.Planned[name].Type(), tftypes.UnknownValue)
	}
}

// Null plans an attribute of any type as null.
func (e *PlanEditor) Null(name string) {
	e.Planned[name] = tftypes.NewValue(e.Planned[name].Type(), nil)
}

// Set plans a string attribute. A nil text plans null.
func (e *PlanEditor) Set(name string, text *string) {
	e.Planned[name] = tftypes.NewValue(tftypes.String, text)
}

// SetID plans id and namespace, as far as they are known.
func (e *PlanEditor) SetID(id spec.ID) {
	e.Unknown("id", "namespace")
	if id.Namespace != "" {
		e.Set("namespace", &id.Namespace)
		if id.Name != "" {
			e.Set("id", new(id.String()))
		}
	}
}

// Changes reports whether the plan, as edited so far, differs from state in any of the named attributes. With no names,
// it compares all attributes.
func (e *PlanEditor) Changes(names ...string) bool {
	if len(names) == 0 {
		return !maps.EqualFunc(e.Planned, e.prior, tfvalue.Equal)
	}
	for _, name := range names {
		if !tfvalue.Equal(e.Planned[name], e.prior[name]) {
			return true
		}
	}
	return false
}

// Finish writes the edited plan into the response.
func (e *PlanEditor) Finish() { e.resp.Plan.Raw = tftypes.NewValue(e.resp.Plan.Raw.Type(), e.Planned) }
