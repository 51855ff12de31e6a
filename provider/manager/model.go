package manager

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Model is the configuration, plan or state of a manager.
type Model struct {
	bridge.EntryStatusModel
	ID *string `tfsdk:"id"`
}

// Entry is the entry of the provider's own manager.
func (Model) Entry(_ *bridge.Reader, s bridge.Settings) registry.Entry {
	return registry.Entry{ID: s.Manager}
}

// Refreshed returns the model with what Ironic has.
func (Model) Refreshed(found registry.Entry) Model { return Model{ID: &found.ID} }
