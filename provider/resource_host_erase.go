package provider

import (
	"cmp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// eraseModel is the part of a host about erasing it on request.
type eraseModel struct {
	EraseTrigger *string         `tfsdk:"erase_trigger"`
	EraseMode    *string         `tfsdk:"erase_mode"`
	LastErase    *lastEraseModel `tfsdk:"last_erase"`
}

type lastEraseModel struct {
	Mode string `tfsdk:"mode"`
	Time string `tfsdk:"time"`
}

var parseEraseMode = spec.OneOf(spec.CleanFull, spec.CleanMetadata)

func eraseAttributes() attributes {
	return attributes{
		"erase_trigger": optionalString("Any text. **A new value erases all disks** of a free or parked host, and ends its parking. " +
			"On a claimed host it waits for the first apply that finds the host free, and no new claim takes the host until then. " +
			"Putting the old value back withdraws it. A value that is given when the host is created, imported or taken over is only recorded."),
		"erase_mode": optionalString("How `erase_trigger` erases: `full` overwrites every disk or has it erase itself securely, and " +
			"`metadata` leaves the data readable on the raw disks. Defaults to `full`. A change by itself erases nothing."),
		"last_erase": lastEraseAttribute(" It is unknown in a plan exactly when `erase_trigger` may erase the host. A claim's erase shows at the next refresh."),
	}
}

func lastEraseAttribute(more string) schema.SingleNestedAttribute {
	return computedObject("The last erase of all disks that Ironic has confirmed, by `erase_trigger` or by a claim, or null. "+
		"A system may have been installed since."+more, attributes{
		"mode": computedString("`full` or `metadata`."),
		"time": computedString("When it ended, by Ironic's clock, in RFC 3339."),
	})
}

func (m eraseModel) declareErase(reader *configReader, want *host.Spec) {
	want.EraseTrigger = reader.shortText(path.Root("erase_trigger"), m.EraseTrigger)
	want.EraseMode = cmp.Or(parse(reader, path.Root("erase_mode"), m.EraseMode, parseEraseMode), spec.CleanFull)
}

func newLastEraseModel(n *node.Node) *lastEraseModel {
	erasure := n.LastErase()
	if erasure == nil {
		return nil
	}
	return &lastEraseModel{Mode: string(erasure.Mode), Time: erasure.Time.Format(time.RFC3339)}
}

// observeErase keeps what state knows if the node does not tell, as after the loss of Ironic's database.
func (m *eraseModel) observeErase(n *node.Node) {
	if n != nil {
		m.LastErase = cmp.Or(newLastEraseModel(n), m.LastErase)
	}
}

// planErase leaves last_erase unknown exactly when apply may erase, and says what becomes of a request.
func planErase(plan *planEditor, reader *configReader, planned app.HostPlan, n *node.Node) {
	want, forecast := planned.Spec, planned.Forecast
	subject, after := "Host "+want.ID.String(), forecast.Seen.Node
	loss := eraseMeaning(want.EraseMode)
	switch {
	case reader.unknown("erase_mode"):
		loss = "Everything on all of its disks is lost. Whether the data is overwritten is known only during apply."
	case n != nil && n.LeftWithData():
		loss += " The host is parked, so that may be somebody's data, or a running system. Once it is erased it is no longer parked."
	}
	switch erases := planned.Permit.Erase; {
	case erases && (forecast.Failure != nil || reader.unknown("erase_trigger", "unpark_trigger", "detached", "paused", "externally_provisioned")):
		plan.unknown("last_erase")
		reader.diags.AddWarning(subject+" may have all its disks erased", "That depends on what is known only during apply. "+
			"If erase_trigger is new and the host can be erased, it is. "+loss)
	case erases:
		plan.unknown("last_erase")
		reader.diags.AddWarning(subject+" will have all its disks erased", "Its erase_trigger has changed. "+loss)
	case n == nil || after == nil || reader.unknown("erase_trigger"):
	case after.EraseWaiting() != "" && want.EraseTrigger != "":
		reader.diags.AddWarning(subject+" is not erased yet", after.EraseWaiting()+" The plan of that apply will announce it. No new claim "+
			"can take the host until then. To withdraw the erase, put erase_trigger back.")
	case want.JustImported && spec.Fires(want.EraseTrigger, n.HostRecord().Erase.Trigger):
		reader.diags.AddWarning(subject+" keeps its data", "This is the first apply since it was imported, so erase_trigger is only "+
			"recorded. To erase the host, change erase_trigger again afterwards.")
	}
}

// warnOfDroppedErase is for a host that is destroyed, as when it is decommissioned.
func warnOfDroppedErase(diags *diag.Diagnostics, n *node.Node) {
	if n != nil && n.EraseWaiting() != "" {
		diags.AddWarning("Host "+n.Label()+" keeps its data", "Its erase_trigger has not been carried out, and a destroy does not do that. "+
			"Apply the host first, while it is free.")
	}
}
