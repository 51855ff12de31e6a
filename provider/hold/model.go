package hold

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// maxKeyLength keeps the hold's trait within Ironic's 255 characters.
const maxKeyLength = 63

// Model is the configuration, plan or state of a power hold.
type Model struct {
	ID             *string           `tfsdk:"id"`
	Host           *string           `tfsdk:"host"`
	Key            *string           `tfsdk:"key"`
	Mode           *string           `tfsdk:"mode"`
	HostUUID       *string           `tfsdk:"host_uuid"`
	PoweredOn      *bool             `tfsdk:"powered_on"`
	Timeouts       timeouts.Value    `tfsdk:"timeouts"`
	PlannedActions bridge.StringList `tfsdk:"planned_actions"`
}

func (m Model) spec(reader *bridge.Reader, s bridge.Settings) hold.Spec {
	key := bridge.Parse(reader, path.Root("key"), m.Key, bridge.Checked(spec.CheckName))
	return hold.Spec{
		Host: reader.HostID(m.Host, s), Manager: s.Manager, AdoptExisting: s.AdoptExisting,
		Key:  bridge.Parse(reader, path.Root("key"), &key, bridge.AtMost(maxKeyLength)),
		Mode: cmp.Or(bridge.Parse(reader, path.Root("mode"), m.Mode, bridge.ParseRebootMode), spec.Soft),
	}
}

// saved is the hold that this state and private state describe.
func (m Model) saved(s bridge.Settings, private bridge.PrivateState) app.Hold {
	return app.Hold{Spec: m.spec(bridge.StateReader(), s), HostUUID: bridge.Value(m.HostUUID), PoweredOn: m.PoweredOn, Memory: private.Memory}
}
