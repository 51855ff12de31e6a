package bridge

import (
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The framework takes a resource's attributes in a data source's or provider's schema too, so these serve all three.

type Attributes = map[string]schema.Attribute

func RequiredString(description string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func OptionalString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func ComputedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func StringWithDefault[T ~string](fallback T, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(string(fallback)),
		MarkdownDescription: description + " Defaults to `" + string(fallback) + "`.",
	}
}

func SecretString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, MarkdownDescription: description}
}

func OptionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func ComputedBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func BoolWithDefault(fallback bool, description string) schema.BoolAttribute {
	suffix := " Defaults to `false`."
	if fallback {
		suffix = " Defaults to `true`."
	}
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(fallback), MarkdownDescription: description + suffix}
}

func OptionalNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description}
}

func computedNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func OptionalMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func ComputedMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func OptionalStrings(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func OptionalObject(description string, nested Attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Optional: true, Attributes: nested, MarkdownDescription: description}
}

func ComputedObject(description string, nested Attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Computed: true, Attributes: nested, MarkdownDescription: description}
}

func OptionalObjects(description string, nested Attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

func ComputedObjects(description string, nested Attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

func IDAttribute() schema.StringAttribute { return ComputedString("`namespace/name`.") }

func NamespaceAttribute(onChange string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "A lower-case DNS label. Defaults to the provider's `namespace`. " + onChange,
	}
}

// ForDataSource changes only the type of the map.
func ForDataSource(all Attributes) map[string]datasourceschema.Attribute {
	converted := map[string]datasourceschema.Attribute{}
	for name, attribute := range all {
		converted[name] = attribute
	}
	return converted
}
