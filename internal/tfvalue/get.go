package tfvalue

import (
	"context"
	"math/big"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Get is source.Get(ctx, model). It leaves every error, and every type that it does not know, to that function.
func Get[M any](ctx context.Context, source tfsdk.Config, model *M) diag.Diagnostics {
	fromFramework := func(name string, field reflect.Value) bool {
		return len(source.GetAttribute(ctx, path.Root(name), field.Addr().Interface())) == 0
	}
	if target := reflect.ValueOf(model).Elem(); target.Kind() == reflect.Struct && decodeObject(source.Raw, target, fromFramework) {
		return nil
	}
	*model = *new(M)
	return source.Get(ctx, model)
}

// Decode fills a model of plain Go types from a part of a value, and reports whether it could.
func Decode[M any](value tftypes.Value, model *M) bool {
	return decode(value, reflect.ValueOf(model).Elem())
}

func decode(value tftypes.Value, target reflect.Value) bool {
	kind := target.Kind()
	if !value.IsKnown() {
		return false
	} else if value.IsNull() {
		return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map
	}
	switch kind {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decode(value, target.Elem())
	case reflect.String, reflect.Bool:
		return value.As(target.Addr().Interface()) == nil
	case reflect.Int64:
		var number big.Float
		err := value.As(&number)
		whole, accuracy := number.Int64()
		target.SetInt(whole)
		return err == nil && accuracy == big.Exact
	case reflect.Struct:
		return decodeObject(value, target, nil)
	case reflect.Slice:
		elements := Elements(value)
		target.Set(reflect.MakeSlice(target.Type(), len(elements), len(elements)))
		for i, element := range elements {
			if !decode(element, target.Index(i)) {
				return false
			}
		}
		return value.Type().Is(tftypes.List{})
	case reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for key, element := range Attributes(value) {
			entry := reflect.New(target.Type().Elem()).Elem()
			if !decode(element, entry) {
				return false
			}
			target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), entry)
		}
		return value.Type().Is(tftypes.Map{})
	}
	return false
}

// decodeObject has fromFramework fill the fields that have one of the framework's own types. It may be nil.
func decodeObject(value tftypes.Value, target reflect.Value, fromFramework func(name string, field reflect.Value) bool) bool {
	attributes, fields := Attributes(value), fieldsOf(target.Type())
	if len(fields) == 0 || len(attributes) != len(fields) || !value.Type().Is(tftypes.Object{}) {
		return false
	}
	for name, index := range fields {
		attribute, present := attributes[name]
		switch field := target.FieldByIndex(index); {
		case !present:
			return false
		case fromFramework != nil && isFrameworkValue(field.Type()):
			if !fromFramework(name, field) {
				return false
			}
		case !decode(attribute, field):
			return false
		}
	}
	return true
}
