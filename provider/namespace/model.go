package namespace

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Model is the configuration, plan or state of a namespace.
type Model struct {
	bridge.EntryStatusModel
	ID     *string          `tfsdk:"id"`
	Name   *string          `tfsdk:"name"`
	Labels bridge.StringMap `tfsdk:"labels"`
}

// Entry is what the configuration asks for.
func (m Model) Entry(reader *bridge.Reader, _ bridge.Settings) registry.Entry {
	name := bridge.Parse(reader, path.Root("name"), m.Name, bridge.Checked(spec.CheckNamespace))
	return registry.Entry{ID: name, Namespace: &spec.Namespace{Name: name, Labels: reader.Labels(path.Root("labels"), m.Labels)}}
}

// Refreshed returns the model with what Ironic has.
func (m Model) Refreshed(found registry.Entry) Model {
	return Model{ID: &found.ID, Name: &found.ID, Labels: m.Labels.Refreshed(bridge.Value(found.Namespace).Labels)}
}
