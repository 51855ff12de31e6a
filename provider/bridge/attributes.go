package bridge

import (
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The framework takes a resource's attributes in a data source's or provider's schema too, so these serve all three.

// Attributes are a schema's attributes by name. The framework accepts a resource's attributes in the schema of a data
// source or provider too, so the constructors in this file serve all three.
type Attributes = map[string]schema.Attribute

// RequiredString describes a string that the user must set.
func RequiredString(description string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

// OptionalString describes a string that the user may set.
func OptionalString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

// ComputedString describes a string that only the provider sets.
func ComputedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

// StringWithDefault describes an optional string, and adds its default to the description.
func StringWithDefault[T ~string](fallback T, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(string(fallback)),
		MarkdownDescription: description + " Defaults to `" + string(fallback) + "`.",
	}
}

// SecretString describes an optional string that is write-only, and so is in neither plan nor state.
func SecretString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, MarkdownDescription: description}
}

// OptionalBool describes a bool that the user may set.
func OptionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

// ComputedBool describes a bool that only the provider sets.
func ComputedBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

// BoolWithDefault describes an optional bool, and adds its default to the description.
func BoolWithDefault(fallback bool, description string) schema.BoolAttribute {
	suffix := " Defaults to `false`."
	if fallback {
		suffix = " Defaults to `true`."
	}
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(fallback), MarkdownDescription: description + suffix}
}

// OptionalNumber describes a whole number that the user may set.
func OptionalNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description}
}

func computedNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

// OptionalMap describes a map of strings that the user may set.
func OptionalMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

// ComputedMap describes a map of strings that only the provider sets.
func ComputedMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

// OptionalStrings describes a list of strings that the user may set.
func OptionalStrings(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

// OptionalObject describes an object that the user may set.
func OptionalObject(description string, nested Attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Optional: true, Attributes: nested, MarkdownDescription: description}
}

// ComputedObject describes an object that only the provider sets.
func ComputedObject(description string, nested Attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Computed: true, Attributes: nested, MarkdownDescription: description}
}

// OptionalObjects describes a list of objects that the user may set.
func OptionalObjects(description string, nested Attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

// ComputedObjects describes a list of objects that only the provider sets.
func ComputedObjects(description string, nested Attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

// IDAttribute describes the id of an object that has a namespace and a name.
func IDAttribute() schema.StringAttribute { return ComputedString("`namespace/name`.") }

// NamespaceAttribute describes an object's namespace. onChange is a sentence on what a change of the namespace does.
func NamespaceAttribute(onChange string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "A lower-case DNS label. Defaults to the provider's `namespace`. " + onChange,
	}
}

// ForDataSource converts attributes to the map type that a data source's schema needs.
func ForDataSource(all Attributes) map[string]datasourceschema.Attribute {
	converted := map[string]datasourceschema.Attribute{}
	for name, attribute := range all {
		converted[name] = attribute
	}
	return converted
}
