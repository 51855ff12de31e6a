package provider

import (
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The framework takes a resource's attributes in a data source's or provider's schema too, so these serve all three.

type attributes = map[string]schema.Attribute

func requiredString(description string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func optionalString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func computedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func stringWithDefault[T ~string](fallback T, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(string(fallback)),
		MarkdownDescription: description + " Defaults to `" + string(fallback) + "`.",
	}
}

func secretString(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, MarkdownDescription: description}
}

func optionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func computedBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func boolWithDefault(fallback bool, description string) schema.BoolAttribute {
	suffix := " Defaults to `false`."
	if fallback {
		suffix = " Defaults to `true`."
	}
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(fallback), MarkdownDescription: description + suffix}
}

func optionalNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description}
}

func computedNumber(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func optionalMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func computedMap(description string) schema.MapAttribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalStrings(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalObject(description string, nested attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Optional: true, Attributes: nested, MarkdownDescription: description}
}

func computedObject(description string, nested attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Computed: true, Attributes: nested, MarkdownDescription: description}
}

func optionalObjects(description string, nested attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

func computedObjects(description string, nested attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
}

func idAttribute() schema.StringAttribute { return computedString("`namespace/name`.") }

func namespaceAttribute(onChange string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "A lower-case DNS label. Defaults to the provider's `namespace`. " + onChange,
	}
}

// forDataSource changes only the type of the map.
func forDataSource(all attributes) map[string]datasourceschema.Attribute {
	converted := map[string]datasourceschema.Attribute{}
	for name, attribute := range all {
		converted[name] = attribute
	}
	return converted
}
