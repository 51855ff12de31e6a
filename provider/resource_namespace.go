package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func newNamespaceResource() resource.Resource {
	return &entryResource[namespaceModel]{resourceBase{&backend{}, "namespace"}, registry.Namespace, schema.Schema{
		MarkdownDescription: "Gives a namespace labels, for a deploy policy's `has_labels` to match. A namespace needs no " +
			"resource otherwise. Changing or destroying it touches no host and evicts no claim.",
		Attributes: attributes{
			"id":     computedString("The name."),
			"exists": existsAttribute(),
			"name":   requiredString("A lower-case DNS label. A change replaces the resource."),
			"labels": optionalMap("Labels for policies to match, by Kubernetes' rules. Defaults to none. A change never evicts a claim."),
		},
	}}
}

type namespaceModel struct {
	entryStatusModel
	ID     *string   `tfsdk:"id"`
	Name   *string   `tfsdk:"name"`
	Labels stringMap `tfsdk:"labels"`
}

func (m namespaceModel) entry(reader *configReader, _ settings) registry.Entry {
	name := parse(reader, path.Root("name"), m.Name, checked(spec.CheckNamespace))
	return registry.Entry{ID: name, Namespace: &spec.Namespace{Name: name, Labels: reader.labels(path.Root("labels"), m.Labels)}}
}

func (m namespaceModel) refreshed(found registry.Entry) namespaceModel {
	return namespaceModel{ID: &found.ID, Name: &found.ID, Labels: m.Labels.refreshed(value(found.Namespace).Labels)}
}
