package quick

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// accept reports whether the framework's own checks are sure to pass a known configuration.
func (all rules) accept(config tftypes.Value, writeOnlyAllowed bool) bool {
	if config.IsNull() {
		return false // The framework asks a null element of a list for its required attributes too.
	}
	for name, value := range tfvalue.Attributes(config) {
		r := all[name]
		if r.validated || r.required && value.IsNull() || !value.IsNull() && (r.readOnly || r.writeOnly && !writeOnlyAllowed) {
			return false
		}
		for _, object := range r.objectsOf(value) {
			if !r.nested.accept(object, writeOnlyAllowed) {
				return false
			}
		}
	}
	return true
}

// leaveAsItWas reports whether the proposal equals the prior state once the framework has filled in the defaults and
// dropped the write-only values. Only then does it leave the computed attributes known.
func (all rules) leaveAsItWas(config, proposed, prior tftypes.Value) bool {
	if proposed.IsNull() || prior.IsNull() {
		return proposed.IsNull() == prior.IsNull()
	}
	configured, priors := tfvalue.Attributes(config), tfvalue.Attributes(prior)
	for name, value := range tfvalue.Attributes(proposed) {
		if !all[name].leavesAsItWas(configured[name], value, priors[name]) {
			return false
		}
	}
	return true
}

func (r rule) leavesAsItWas(config, proposed, prior tftypes.Value) bool {
	switch {
	case r.writeOnly:
		return prior.IsNull()
	case r.fallback != nil && config.IsNull():
		return tfvalue.Equal(*r.fallback, prior)
	case r.nested == nil || proposed.IsNull() || prior.IsNull():
		return tfvalue.Equal(proposed, prior)
	}
	configured, objects, priors := r.objectsOf(config), r.objectsOf(proposed), r.objectsOf(prior)
	for place, object := range objects {
		if before, present := priors[place]; !present || !r.nested.leaveAsItWas(configured[place], object, before) {
			return false
		}
	}
	return len(objects) == len(priors)
}

// lackWriteOnlyValues reports whether the framework would drop nothing from a state.
func (all rules) lackWriteOnlyValues(state tftypes.Value) bool {
	for name, value := range tfvalue.Attributes(state) {
		r := all[name]
		if r.writeOnly && !value.IsNull() {
			return false
		}
		for _, object := range r.objectsOf(value) {
			if !r.nested.lackWriteOnlyValues(object) {
				return false
			}
		}
	}
	return true
}

// place is an object's key in a map, or its index in a list.
type place struct {
	key   string
	index int
}

// objectsOf gives the objects that the nested rules apply to.
func (r rule) objectsOf(value tftypes.Value) map[place]tftypes.Value {
	if r.nested == nil || value.IsNull() {
		return nil
	} else if value.Type().Is(tftypes.Object{}) {
		return map[place]tftypes.Value{{}: value}
	}
	objects := map[place]tftypes.Value{}
	if value.Type().Is(tftypes.List{}) {
		for index, object := range tfvalue.Elements(value) {
			objects[place{index: index}] = object
		}
		return objects
	}
	for key, object := range tfvalue.Attributes(value) {
		objects[place{key: key}] = object
	}
	return objects
}
