package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// planEditor edits a resource's planned values. The framework makes every computed attribute unknown when anything changes, and
// none when only the node has drifted. Neither is right here, so each resource sets them itself.
type planEditor struct {
	resp           *resource.ModifyPlanResponse
	planned, prior map[string]tftypes.Value
	// configHasUnknowns says that Terraform will plan with other values at apply.
	configHasUnknowns bool
}

func newPlanEditor(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) *planEditor {
	e := &planEditor{resp: resp, configHasUnknowns: !req.Config.Raw.IsFullyKnown()}
	// Both are objects or null, which cannot fail.
	_, _ = req.Plan.Raw.As(&e.planned), req.State.Raw.As(&e.prior)
	e.planned = maps.Clone(e.planned)
	return e
}

// keep plans the values that are in state.
func (e *planEditor) keep(names ...string) {
	for _, name := range names {
		if prior, present := e.prior[name]; present {
			e.planned[name] = prior
		}
	}
}

func (e *planEditor) unknown(names ...string) {
	for _, name := range names {
		e.planned[name] = tftypes.NewValue(e.planned[name].Type(), tftypes.UnknownValue)
	}
}

func (e *planEditor) null(name string) {
	e.planned[name] = tftypes.NewValue(e.planned[name].Type(), nil)
}

func (e *planEditor) set(name string, text *string) {
	e.planned[name] = tftypes.NewValue(tftypes.String, text)
}

// setID plans id and namespace, as far as they are known.
func (e *planEditor) setID(id spec.ID) {
	e.unknown("id", "namespace")
	if id.Namespace != "" {
		e.set("namespace", &id.Namespace)
		if id.Name != "" {
			e.set("id", new(id.String()))
		}
	}
}

// changes reports whether the plan so far differs from state in the named attributes, or in any if none is named.
func (e *planEditor) changes(names ...string) bool {
	if len(names) == 0 {
		return !maps.EqualFunc(e.planned, e.prior, tfvalue.Equal)
	}
	for _, name := range names {
		if !tfvalue.Equal(e.planned[name], e.prior[name]) {
			return true
		}
	}
	return false
}

// finish writes the edited plan into the response.
func (e *planEditor) finish() { e.resp.Plan.Raw = tftypes.NewValue(e.resp.Plan.Raw.Type(), e.planned) }
