package bridge

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// PlannedActionsName is the attribute in which a plan says what its apply does to a machine. Terraform drops warnings
// from a saved plan, and keeps this.
const PlannedActionsName = "planned_actions"

// PlannedActionsAttribute describes planned_actions.
func PlannedActionsAttribute() schema.ListAttribute {
	return schema.ListAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The most that this plan's create or update does to the machine, for a review or a policy to read. Its words are " +
			"`erase_full`, `erase_metadata`, `write_root_disk`, `build_raid`, `flash`, `set_bios`, `inspect`, `burn_in`, `drain`, `abort`, " +
			"`reboot`, `power_on` and `power_off`. It is null in a plan that leaves the machine alone, and unknown if it depends on " +
			"values that are known only during apply.",
	}
}

// SetActions plans planned_actions. certain must be false if Terraform could come to other actions when it plans again at
// apply, because it rejects a second plan that differs in a known value.
func (e *PlanEditor) SetActions(actions step.MachineActions, certain bool) {
	switch {
	case !certain:
		e.Unknown(PlannedActionsName)
	case actions == 0:
		e.Null(PlannedActionsName)
	default:
		var words []tftypes.Value
		for _, word := range actions.Words() {
			words = append(words, tftypes.NewValue(tftypes.String, word))
		}
		e.Planned[PlannedActionsName] = tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, words)
	}
}

// ActionsAreCertain reports whether the forecast of an update, which began at n, will be the same when Terraform plans
// again at apply. inert is as for IsUncertain.
func ActionsAreCertain(config *Reader, s Settings, forecast core.Forecast, n *node.Node, inert []string) bool {
	allKnown := !config.UnknownBesides() && s.Namespace != "" && s.Manager != ""
	return allKnown || !IsUncertain(config, s, forecast, n, inert)
}
