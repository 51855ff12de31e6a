package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// planEditor is a plan being written. The framework makes every computed attribute unknown when anything changes, and
// none when only the host has drifted, so each resource decides for itself.
type planEditor struct {
	resp           *resource.ModifyPlanResponse
	planned, prior map[string]tftypes.Value
}

func newPlanEditor(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) *planEditor {
	d := &planEditor{resp: resp}
	// Both are objects or null, which cannot fail.
	_, _ = req.Plan.Raw.As(&d.planned), req.State.Raw.As(&d.prior)
	d.planned = maps.Clone(d.planned)
	return d
}

// keep plans the values that are in state.
func (d *planEditor) keep(names ...string) {
	for _, name := range names {
		if prior, present := d.prior[name]; present {
			d.planned[name] = prior
		}
	}
}

func (d *planEditor) unknown(names ...string) {
	for _, name := range names {
		d.planned[name] = tftypes.NewValue(d.planned[name].Type(), tftypes.UnknownValue)
	}
}

func (d *planEditor) set(name string, text *string) {
	d.planned[name] = tftypes.NewValue(tftypes.String, text)
}

// setID plans id and namespace, as far as they are known.
func (d *planEditor) setID(id spec.ID) {
	d.unknown("id", "namespace")
	if id.Namespace != "" {
		d.set("namespace", &id.Namespace)
		if id.Name != "" {
			d.set("id", new(id.String()))
		}
	}
}

// changes reports whether the plan so far differs from state in the named attributes, or in any if none is named.
func (d *planEditor) changes(names ...string) bool {
	if len(names) == 0 {
		return !maps.EqualFunc(d.planned, d.prior, tftypes.Value.Equal)
	}
	for _, name := range names {
		if !d.planned[name].Equal(d.prior[name]) {
			return true
		}
	}
	return false
}

func (d *planEditor) finish() { d.resp.Plan.Raw = tftypes.NewValue(d.resp.Plan.Raw.Type(), d.planned) }
