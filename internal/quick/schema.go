package quick

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// rules are what the framework does to an object's attributes by itself, by name.
type rules map[string]rule

type rule struct {
	required, readOnly, writeOnly bool
	// validated is for an attribute with validators. They may object to a null too.
	validated bool
	// fallback is nil without a default.
	fallback *tftypes.Value
	// nested is nil unless the attribute is an object, or a list or map of objects.
	nested rules
}

// rulesOf fails for whatever it does not know to be harmless, also for a field that a later framework adds.
func rulesOf(ctx context.Context, attributes map[string]schema.Attribute) (rules, error) {
	all := rules{}
	for name, attribute := range attributes {
		r := rule{required: attribute.IsRequired(), readOnly: attribute.IsComputed() && !attribute.IsOptional(), writeOnly: attribute.IsWriteOnly()}
		switch attribute.(type) {
		case schema.StringAttribute, schema.BoolAttribute, schema.Int64Attribute, schema.ListAttribute, schema.MapAttribute,
			schema.SetAttribute, schema.SingleNestedAttribute, schema.ListNestedAttribute, schema.MapNestedAttribute:
		default:
			return nil, fmt.Errorf("%s: is a %T", name, attribute)
		}
		if err := r.learn(ctx, reflect.ValueOf(attribute)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all[name] = r
	}
	return all, nil
}

func (r *rule) learn(ctx context.Context, definition reflect.Value) (err error) {
	for field, value := range definition.Fields() {
		if value.IsZero() {
			continue
		}
		switch field.Name {
		case "Required", "Optional", "Computed", "WriteOnly", "Sensitive", "Description", "MarkdownDescription":
		case "Validators":
			r.validated = true
		case "Default":
			r.fallback, err = staticDefault(ctx, value.Elem())
		case "Attributes":
			r.nested, err = rulesOf(ctx, value.Interface().(map[string]schema.Attribute))
		case "NestedObject":
			err = r.learn(ctx, value)
		case "ElementType", "CustomType":
			switch value.Interface().(type) {
			case timeouts.Type: // it only wraps an object
			default:
				if !isPrimitive(value.Interface().(attr.Type)) {
					err = fmt.Errorf("has the %s %T", field.Name, value.Interface())
				}
			}
		default:
			err = errors.New("has " + field.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isPrimitive(t attr.Type) bool {
	return types.StringType.Equal(t) || types.BoolType.Equal(t) || types.Int64Type.Equal(t)
}

// staticDefault takes only the framework's own defaults, which give the same value every time.
func staticDefault(ctx context.Context, definition reflect.Value) (*tftypes.Value, error) {
	var fallback attr.Value
	switch d := definition.Interface().(type) {
	case defaults.String:
		var resp defaults.StringResponse
		d.DefaultString(ctx, defaults.StringRequest{}, &resp)
		fallback = resp.PlanValue
	case defaults.Bool:
		var resp defaults.BoolResponse
		d.DefaultBool(ctx, defaults.BoolRequest{}, &resp)
		fallback = resp.PlanValue
	case defaults.Int64:
		var resp defaults.Int64Response
		d.DefaultInt64(ctx, defaults.Int64Request{}, &resp)
		fallback = resp.PlanValue
	}
	if fallback == nil || !strings.HasPrefix(definition.Type().PkgPath(), reflect.TypeFor[schema.Schema]().PkgPath()) {
		return nil, fmt.Errorf("has the Default %s", definition.Type())
	}
	value, err := fallback.ToTerraformValue(ctx)
	return &value, err
}
