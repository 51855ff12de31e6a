package tfvalue

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Set is state.Set(ctx, model). It leaves every error, and every type that it does not know, to that function.
func Set[M any](ctx context.Context, state *tfsdk.State, model M) diag.Diagnostics {
	if value, ok := encode(ctx, reflect.ValueOf(model), state.Raw.Type()); ok && !value.IsNull() {
		state.Raw = value
		return nil
	}
	return state.Set(ctx, model)
}

func encode(ctx context.Context, source reflect.Value, as tftypes.Type) (tftypes.Value, bool) {
	switch kind := source.Kind(); {
	case as == nil:
	case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && source.IsNil():
		return tftypes.NewValue(as, nil), true
	case kind == reflect.Pointer:
		return encode(ctx, source.Elem(), as)
	case kind == reflect.String && as.Is(tftypes.String):
		return tftypes.NewValue(as, source.String()), true
	case kind == reflect.Bool && as.Is(tftypes.Bool):
		return tftypes.NewValue(as, source.Bool()), true
	case kind == reflect.Int64 && as.Is(tftypes.Number):
		return tftypes.NewValue(as, source.Int()), true
	case kind == reflect.Slice && as.Is(tftypes.List{}):
		return encodeList(ctx, source, as.(tftypes.List))
	case kind == reflect.Map && as.Is(tftypes.Map{}):
		return encodeMap(ctx, source, as.(tftypes.Map))
	case kind == reflect.Struct && isFrameworkValue(source.Type()):
		value, err := source.Interface().(attr.Value).ToTerraformValue(ctx)
		return value, err == nil && value.Type().Equal(as)
	case kind == reflect.Struct && as.Is(tftypes.Object{}):
		return encodeObject(ctx, source, as.(tftypes.Object))
	}
	return tftypes.Value{}, false
}

func encodeList(ctx context.Context, source reflect.Value, as tftypes.List) (_ tftypes.Value, ok bool) {
	elements := make([]tftypes.Value, source.Len())
	for i := range elements {
		if elements[i], ok = encode(ctx, source.Index(i), as.ElementType); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(as, elements), true
}

func encodeMap(ctx context.Context, source reflect.Value, as tftypes.Map) (_ tftypes.Value, ok bool) {
	elements := make(map[string]tftypes.Value, source.Len())
	for key, element := range source.Seq2() {
		if elements[key.String()], ok = encode(ctx, element, as.ElementType); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(as, elements), true
}

func encodeObject(ctx context.Context, source reflect.Value, as tftypes.Object) (_ tftypes.Value, ok bool) {
	fields := fieldsOf(source.Type())
	if len(fields) != len(as.AttributeTypes) {
		return tftypes.Value{}, false
	}
	attributes := make(map[string]tftypes.Value, len(fields))
	for name, index := range fields {
		if attributes[name], ok = encode(ctx, source.FieldByIndex(index), as.AttributeTypes[name]); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(as, attributes), true
}
