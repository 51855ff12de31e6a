package tfvalue

import (
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
)

var (
	frameworkValue = reflect.TypeFor[attr.Value]()
	// knownFields has the result of fieldsOf for each reflect.Type.
	knownFields sync.Map
)

// fieldsOf gives the index of each attribute's field, also through embedded structs.
func fieldsOf(model reflect.Type) map[string][]int {
	if known, found := knownFields.Load(model); found {
		return known.(map[string][]int)
	}
	fields := map[string][]int{}
	for field := range model.Fields() {
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			for name, index := range fieldsOf(field.Type) {
				fields[name] = append([]int{field.Index[0]}, index...)
			}
		} else if name := field.Tag.Get("tfsdk"); field.IsExported() && name != "-" {
			fields[name] = field.Index
		}
	}
	knownFields.Store(model, fields)
	return fields
}

// isFrameworkValue looks at the kind first, because Implements is slow.
func isFrameworkValue(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Implements(frameworkValue)
}
