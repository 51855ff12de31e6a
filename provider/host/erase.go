package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// eraseModel is the part of a host about erasing it.
type eraseModel struct {
	EraseTrigger *string              `tfsdk:"erase_trigger"`
	EraseMode    *string              `tfsdk:"erase_mode"`
	LastErase    *lastEraseModel      `tfsdk:"last_erase"`
	SkipDisks    []*bridge.HintsModel `tfsdk:"skip_disks"`
}

type lastEraseModel struct {
	Mode    string   `tfsdk:"mode"`
	Time    string   `tfsdk:"time"`
	Skipped []string `tfsdk:"skipped"`
}

var parseEraseMode = spec.OneOf(spec.CleanFull, spec.CleanMetadata)

func eraseAttributes() bridge.Attributes {
	return bridge.Attributes{
		"erase_trigger": bridge.OptionalString("Change this to any new text to **erase all disks** once. A parked host then returns to " +
			"the pool. If a claim holds the host, the erase waits for the first apply after its release, and no new claim takes the host " +
			"until then. To withdraw a waiting erase, put the old value back. A value that is given when the host is created, imported or " +
			"taken over is only recorded."),
		"erase_mode": bridge.OptionalString("How `erase_trigger` erases: `full` overwrites every disk or has it erase itself securely, and " +
			"`metadata` leaves the data readable on the raw disks. Defaults to `full`. A change by itself erases nothing."),
		"skip_disks": bridge.OptionalObjects("Disks that no erase or install touches, such as SAN volumes that other machines use. Each entry "+
			"names one by `serial_number`, `wwn` or `wwn_with_extension`, or by a `device_name` under `/dev/disk/by-path/`. A host on which "+
			"inspection has found a Fibre Channel or iSCSI volume is neither claimed nor erased until this is set, if only to `[]`. "+
			"It does not cover a change of `raid`, or a software RAID that is built on these disks. A change erases nothing.", bridge.HintAttributes()),
		"last_erase": lastEraseAttribute(" A plan in which `erase_trigger` may erase the host shows it as known after apply. A claim's " +
			"erase shows at the next refresh."),
	}
}

func lastEraseAttribute(more string) schema.SingleNestedAttribute {
	return bridge.ComputedObject("The last erase of all disks that Ironic has confirmed, by `erase_trigger` or by a claim, or null. "+
		"A system may have been installed since."+more, bridge.Attributes{
		"mode": bridge.ComputedString("`full` or `metadata`."),
		"time": bridge.ComputedString("When it ended, by Ironic's clock, in RFC 3339."),
		"skipped": schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The disks that it left out for `skip_disks`, or null if that is not known.",
		},
	})
}

func (m eraseModel) declareErase(reader *bridge.Reader, want *host.Spec) {
	want.EraseTrigger = reader.ShortText(path.Root("erase_trigger"), m.EraseTrigger)
	want.EraseMode = cmp.Or(bridge.Parse(reader, path.Root("erase_mode"), m.EraseMode, parseEraseMode), spec.CleanFull)
	if m.SkipDisks == nil {
		return
	}
	at := path.Root("skip_disks")
	if _, both := want.Properties[spec.SkipDisksProperty]; both {
		reader.Reject(at, "ironic.properties has "+spec.SkipDisksProperty+", which is the same setting; remove that one")
	}
	want.SkipDisks = spec.SkipDisks{}
	for i, entry := range m.SkipDisks {
		hints := entry.HintsAt(reader, at.AtListIndex(i))
		if err := spec.CheckSkipHints(hints); err != nil && !reader.Unknown("skip_disks") {
			reader.Reject(at.AtListIndex(i), err.Error())
		}
		want.SkipDisks = append(want.SkipDisks, hints)
	}
}

// refreshSkipDisks sets skip_disks to the node's own list if that differs from the declared one, so that the plan shows
// the drift.
func (m *eraseModel) refreshSkipDisks(declared spec.SkipDisks, n *node.Node) {
	property, present := n.Properties[spec.SkipDisksProperty]
	owned := declared != nil || slices.Contains(n.HostRecord().Owned.Properties, spec.SkipDisksProperty)
	if !owned || declared != nil && property == declared.Property() {
		return
	}
	m.SkipDisks = nil
	if found, ours := spec.ParseSkipDisks(property); present && ours {
		m.SkipDisks = []*bridge.HintsModel{}
		for _, hints := range found {
			m.SkipDisks = append(m.SkipDisks, bridge.NewHintsModel(hints))
		}
	}
}

func newLastEraseModel(n *node.Node) *lastEraseModel {
	erasure := n.LastErase()
	if erasure == nil {
		return nil
	}
	model := &lastEraseModel{Mode: string(erasure.Mode), Time: erasure.Time.Format(time.RFC3339)}
	if n.IsOfFormerMachine(node.Instant(model.Time)) {
		return nil
	}
	if skipped, known := n.SkippedBy(*erasure); known {
		model.Skipped = skipped
	}
	return model
}

// observeErase takes last_erase from the node, unless state knows of a later erase or knows more about the same one.
// State can know more after Ironic's database was lost or restored. An erase of the host's former machine is dropped.
func (m *eraseModel) observeErase(n *node.Node) {
	if n == nil {
		return
	}
	found, known := newLastEraseModel(n), m.LastErase
	if found != nil && (known == nil || found.Time > known.Time || found.Time == known.Time && found.Skipped != nil) {
		m.LastErase = found
	}
	if m.LastErase != nil && n.IsOfFormerMachine(node.Instant(m.LastErase.Time)) {
		m.LastErase = nil
	}
}

// planErase leaves last_erase unknown exactly when the apply may erase. It also warns of what becomes of a changed
// erase_trigger: whether the erase runs, waits or is only recorded.
func planErase(plan *bridge.PlanEditor, reader *bridge.Reader, planned app.HostPlan, n *node.Node) {
	want, forecast := planned.Spec, planned.Forecast
	subject, after := "Host "+want.ID.String(), forecast.Seen.Node
	loss, outcome := bridge.EraseMeaning(want.EraseMode, cmp.Or(after, n)), "all its disks erased in full"
	if want.EraseMode == spec.CleanMetadata {
		outcome = "the metadata of all its disks wiped"
	}
	switch {
	case reader.Unknown("erase_mode"):
		loss, outcome = "Everything on all of its disks is lost. Whether the data is overwritten is known only during apply.", "all its disks erased"
	case n != nil && n.Custody().LeftWithData():
		loss += " The host is parked, so that may be somebody's data, or a running system. Once it is erased it is no longer parked."
	}
	switch erases := planned.Permit.Erase; {
	case erases && (forecast.Failure != nil || reader.Unknown("erase_trigger", "unpark_trigger", "detached", "paused", "externally_provisioned")):
		plan.Unknown("last_erase")
		reader.Diags.AddWarning(subject+" may have "+outcome, "That depends on what is known only during apply. "+
			"If erase_trigger is new and the host can be erased, it is. "+loss)
	case erases:
		plan.Unknown("last_erase")
		reader.Diags.AddWarning(subject+" will have "+outcome, "A change of erase_trigger has asked for that. "+loss)
	case n == nil || after == nil || reader.Unknown("erase_trigger"):
	case after.HostRecord().Erase.Inherited:
		reader.Diags.AddWarning(subject+" is not erased yet", "Its former manager has asked for an erase. "+after.EraseWaiting()+
			" The plan of that apply will announce it. To withdraw the erase, apply a new erase_trigger, and then put the old value back.")
	case after.EraseWaiting() != "" && want.EraseTrigger != "":
		reader.Diags.AddWarning(subject+" is not erased yet", after.EraseWaiting()+" The plan of that apply will announce it. No new claim "+
			"can take the host until then. To withdraw the erase, put erase_trigger back.")
	case want.JustImported && spec.Fires(want.EraseTrigger, n.HostRecord().Erase.Trigger):
		reader.Diags.AddWarning(subject+" keeps its data", "This is its first update since it was imported, "+triggerOnlyRecorded)
	case takesBack(n, after) && spec.Fires(want.EraseTrigger, n.HostRecord().Erase.Trigger):
		reader.Diags.AddWarning(subject+" keeps its data", "This update takes it back from another manager, "+triggerOnlyRecorded)
	}
}

const triggerOnlyRecorded = "so erase_trigger is only recorded. To erase the host, change erase_trigger again afterwards."

// takesBack reports whether an apply returns the host to the manager from which it was taken over.
func takesBack(before, after *node.Node) bool {
	return before.HostRecord().TakenFrom != "" && before.HostRecord().TakenFrom == after.HostRecord().Manager
}

// warnOfDisks warns of SAN volumes, of skip_disks entries that match nothing, and of a root device that was set in
// Ironic. No attribute in the plan would show these. n is the node as the apply will leave it.
func warnOfDisks(diags *diag.Diagnostics, n *node.Node) {
	if n == nil {
		return
	}
	subject := "Host " + n.Label()
	if problem := n.SANProblem(); problem != "" {
		diags.AddWarning(subject+" is neither claimed nor erased until skip_disks is set", spec.Capitalise(problem)+". "+node.SANAdvice)
	}
	if idle := n.IdleSkipHints(); len(idle) > 0 {
		diags.AddWarning(subject+" has no disk for an entry of skip_disks", "No inspected disk matches "+string(spec.Encode(idle))+
			". If that is a mistake, the disk that it should name is erased with the others.")
	}
	if property := n.UnmanagedRootDevice(); property != "" {
		diags.AddWarning(subject+" has a setting in Ironic that chooses its root disk", node.RootDeviceWarning(property))
	}
}

// keepFormerDefault keeps automated_cleaning_mode as it is in a state of version 0.2.0 that has not been refreshed.
// Such a state has that version's default, metadata, while the node's record has no mode. Planning the present default
// would show a change that the user has not made.
func keepFormerDefault(plan *bridge.PlanEditor, config, state Model, n *node.Node) {
	hasFormerDefault := config.CleaningMode == nil && bridge.Value(state.CleaningMode) == string(spec.CleanMetadata)
	recordHasNoMode := n != nil && n.HostRecord().Cleaning == "" && n.Cleans()
	if hasFormerDefault && recordHasNoMode {
		plan.Keep("automated_cleaning_mode")
	}
}
