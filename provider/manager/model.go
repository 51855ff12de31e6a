package manager

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type Model struct {
	bridge.EntryStatusModel
	ID *string `tfsdk:"id"`
}

func (Model) Entry(_ *bridge.Reader, s bridge.Settings) registry.Entry {
	return registry.Entry{ID: s.Manager}
}

func (Model) Refreshed(found registry.Entry) Model { return Model{ID: &found.ID} }
