package bridge

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// A plan leaves a computed attribute unknown only if the forecast changes it, and Update returns what was planned.
// Whatever another resource has changed meanwhile shows at the next refresh.
//
// Terraform plans again at apply, with every value known, and rejects that plan if it is less certain than the first.
// So everything here must follow from configuration, state and private state alone.

// StatusOutlook is what a plan expects of the attributes that report on a node. M is the resource's model.
type StatusOutlook[M any] struct {
	// Before and After are the state's model, with the status of the node before and after the forecast.
	Before, After M
	// Uncertain says that the apply may take another course than the forecast.
	Uncertain bool
	// Untouched names the computed attributes to leave alone: the resource plans them itself, or no apply changes them.
	Untouched []string
	// Signal names the attribute to leave unknown if the plan would otherwise be empty. Terraform applies no empty
	// plan.
	Signal string
}

// computedNames lists the attributes that only the provider sets.
func (e *PlanEditor) computedNames() []string {
	var names []string
	for name, attribute := range e.resp.Plan.Schema.GetAttributes() {
		if attribute.IsComputed() && !attribute.IsOptional() {
			names = append(names, name)
		}
	}
	return names
}

// KeepComputed plans the state's value for every computed attribute but id.
func (e *PlanEditor) KeepComputed() {
	e.Keep(slices.DeleteFunc(e.computedNames(), func(name string) bool { return name == "id" })...)
}

// PlanStatus leaves unknown the computed attributes that the forecast changes. Call it after KeepComputed, and only for
// a plan that has something to apply.
func PlanStatus[M any](ctx context.Context, e *PlanEditor, outlook StatusOutlook[M]) {
	before, after := attributesOf(ctx, e, outlook.Before), attributesOf(ctx, e, outlook.After)
	mayBeEmpty := !e.surelyChanges()
	for _, name := range e.computedNames() {
		switch {
		case name == "id" || name == PlannedActionsName || slices.Contains(outlook.Untouched, name):
		case outlook.Uncertain:
			e.Unknown(name)
		default:
			e.Planned[name] = keptUnlessChanged(name, e.prior[name], before[name], after[name])
		}
	}
	// An unknown argument may turn out unchanged. The plan at apply then needs the signal to repair any drift, and
	// Terraform accepts an unknown value there only if this plan has it too.
	if mayBeEmpty && (!e.Changes() || e.ConfigHasUnknowns) {
		e.Unknown(outlook.Signal)
	}
}

// attributesOf encodes a model as the values of its attributes.
func attributesOf[M any](ctx context.Context, e *PlanEditor, model M) map[string]tftypes.Value {
	state := tfsdk.State(e.resp.Plan)
	e.resp.Diagnostics.Append(tfvalue.Set(ctx, &state, model)...)
	var attributes map[string]tftypes.Value
	_ = state.Raw.As(&attributes) // this fails only if Set has reported an error
	return attributes
}

// surelyChanges reports whether a known value differs from state.
func (e *PlanEditor) surelyChanges() bool {
	for name, planned := range e.Planned {
		if planned.IsFullyKnown() && !tfvalue.Equal(planned, e.prior[name]) {
			return true
		}
	}
	return false
}

// keptUnlessChanged plans one computed attribute: as in state if the forecast leaves it alone, and else unknown. The
// value after the forecast is compared with the value before it as well as with state, because state can differ from
// both: a refresh also reads what the node does not show, such as its history.
func keptUnlessChanged(name string, prior, before, after tftypes.Value) tftypes.Value {
	switch {
	case tfvalue.Equal(after, prior) || tfvalue.Equal(after, before):
		return prior
	case name == "conditions":
		return plannedConditions(prior, before, after)
	}
	return tftypes.NewValue(prior.Type(), tftypes.UnknownValue)
}

// withWholeUnknowns makes each attribute that is partly unknown wholly unknown, so that the plan of a Create or Update
// can be decoded. A model has no place for a condition with an unknown status. By the time of an apply, only computed
// attributes are unknown.
func withWholeUnknowns(plan tfsdk.Plan) tfsdk.Plan {
	var attributes map[string]tftypes.Value
	_ = plan.Raw.Copy().As(&attributes) // a plan is an object
	for name, attribute := range attributes {
		if !attribute.IsFullyKnown() {
			attributes[name] = tftypes.NewValue(attribute.Type(), tftypes.UnknownValue)
		}
	}
	plan.Raw = tftypes.NewValue(plan.Raw.Type(), attributes)
	return plan
}

// withPlannedValues merges the result of an Update with its plan. Each value that the plan knew stays as planned, and
// the result fills in the others.
func withPlannedValues(planned, result tftypes.Value) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(planned))
	for name, found := range tfvalue.Attributes(result) {
		switch value := attributes[name]; {
		case value.IsFullyKnown():
		case value.IsKnown() && name == "conditions":
			attributes[name] = withPlannedConditions(value, found)
		default:
			attributes[name] = found
		}
	}
	return tftypes.NewValue(planned.Type(), attributes)
}

// IsUncertain reports whether the apply may take another course than the forecast, which began at n. inert names the
// arguments that may be unknown without making the course uncertain: no value of theirs changes the status of a healthy
// host whose machine is left alone.
func IsUncertain(config *Reader, s Settings, forecast core.Forecast, n *node.Node, inert []string) bool {
	forecastIsIncomplete := n == nil || forecast.Seen.Node == nil || forecast.Failure != nil || forecast.NeedsHost
	if forecastIsIncomplete || s.Namespace == "" || s.Manager == "" {
		return true
	}
	handsOff := n.Paused() || forecast.Seen.Node.Paused() || forecast.Seen.Node.Detached()
	healthy := n.Status("").Operational == node.StatusOK
	if handsOff || !healthy || forecast.Effect() != step.NoEffect {
		inert = nil
	}
	return config.UnknownBesides(inert...)
}

// GuessesPower reports whether the forecast cannot know the power that the machine ends with. That is so if the last
// work boots the ramdisk: Ironic then leaves the machine on if it uses fast track, and off if not.
func GuessesPower(forecast core.Forecast) bool {
	for _, taken := range slices.Backward(forecast.Steps) {
		switch w := taken.Action.(type) {
		case step.SetPower:
			return false
		case step.SetState:
			if w.Verb == node.Deploy || w.Verb == node.Rebuild || w.Verb == node.Service {
				return false
			} else if w.Verb.BootsRamdisk() && (w.Verb != node.Provide || forecast.Effect() != step.NoEffect) {
				return true
			}
		}
	}
	return false
}
