package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func rebootModeAttribute() schema.StringAttribute {
	return stringWithDefault(spec.Soft, "How the machine is powered off: `soft` asks its system to shut down, and cuts the power "+
		"if that is refused or takes 3 minutes; `hard` cuts it at once. A change by itself reboots nothing.")
}

var parseRebootMode = spec.OneOf(spec.Soft, spec.Hard)

func (r *configReader) power(online *bool, trigger, mode *string) spec.Power {
	return spec.Power{
		Online: online, RebootTrigger: r.shortText(path.Root("reboot_trigger"), trigger),
		RebootMode: cmp.Or(parse(r, path.Root("reboot_mode"), mode, parseRebootMode), spec.Soft),
	}
}
