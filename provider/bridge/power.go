package bridge

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// RebootModeAttribute describes how a machine is powered off.
func RebootModeAttribute() schema.StringAttribute {
	return StringWithDefault(spec.Soft, "How the machine is powered off: `soft` asks its system to shut down, and cuts the power "+
		"if that is refused or takes 3 minutes; `hard` cuts it at once. A change by itself reboots nothing.")
}

// ParseRebootMode parses the value of a RebootModeAttribute.
var ParseRebootMode = spec.OneOf(spec.Soft, spec.Hard)

// Power reads online, reboot_trigger and reboot_mode.
func (r *Reader) Power(online *bool, trigger, mode *string) spec.Power {
	return spec.Power{
		Online: online, RebootTrigger: r.ShortText(path.Root("reboot_trigger"), trigger),
		RebootMode: cmp.Or(Parse(r, path.Root("reboot_mode"), mode, ParseRebootMode), spec.Soft),
	}
}
