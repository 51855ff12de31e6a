package host

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type dataSource struct{ bridge.DataSourceBase }

// NewDataSource returns the data source baremetal_host.
func NewDataSource() datasource.DataSource {
	return &dataSource{bridge.NewDataSourceBase("host")}
}

// hostView is a host without its BMC details, so that tenants may read it.
type hostView struct {
	ID           string            `tfsdk:"id"`
	UUID         string            `tfsdk:"uuid"`
	Namespace    *string           `tfsdk:"namespace"`
	Name         *string           `tfsdk:"name"`
	Description  *string           `tfsdk:"description"`
	Labels       map[string]string `tfsdk:"labels"`
	BootMAC      *string           `tfsdk:"boot_mac_address"`
	BootMode     string            `tfsdk:"boot_mode"`
	Architecture *string           `tfsdk:"architecture"`
	External     bool              `tfsdk:"externally_provisioned"`
	Detached     bool              `tfsdk:"detached"`
	Paused       bool              `tfsdk:"paused"`
	Cordoned     bool              `tfsdk:"cordoned"`
	LastErase    *lastEraseModel   `tfsdk:"last_erase"`
	StatusModel
}

func hostViewAttributes() bridge.Attributes {
	all := bridge.Attributes{
		"id":                     bridge.IDAttribute(),
		"uuid":                   bridge.ComputedString("The UUID of the host's node in Ironic."),
		"namespace":              bridge.ComputedString("The host's namespace."),
		"name":                   bridge.ComputedString("The host's name."),
		"description":            bridge.ComputedString("Its description."),
		"labels":                 bridge.ComputedMap("Its labels."),
		"boot_mac_address":       bridge.ComputedString("MAC address of the interface that it boots from, if one is configured."),
		"boot_mode":              bridge.ComputedString("`UEFI`, `UEFISecureBoot` or `legacy`."),
		"architecture":           bridge.ComputedString("CPU architecture, as configured or inspected."),
		"externally_provisioned": bridge.ComputedBool("Whether it runs a system installed by other means."),
		"detached":               bridge.ComputedBool("Whether its operator or its claim has detached it."),
		"paused":                 bridge.ComputedBool("Whether its operator or its claim has paused it."),
		"cordoned":               bridge.ComputedBool("Whether its operator keeps new claims off it."),
		"last_erase":             lastEraseAttribute(""),
	}
	maps.Copy(all, statusAttributes())
	return all
}

func newHostView(ctx context.Context, b *bridge.Backend, node *node.Node) hostView {
	record := node.HostRecord()
	view := hostView{
		ID: node.Label(), UUID: node.UUID, Name: bridge.OrNull(node.Name), Description: bridge.OrNull(node.Description),
		Labels: map[string]string{}, BootMAC: bridge.OrNull(record.BootMAC), BootMode: string(node.BootMode()),
		Architecture: bridge.OrNull(node.Properties[spec.ArchitectureProperty]),
		External:     record.External, Detached: node.Detached(), Paused: node.Paused(), Cordoned: record.Cordoned,
		LastErase:   newLastEraseModel(node),
		StatusModel: readStatus(ctx, b, node, node.TenantView()),
	}
	maps.Copy(view.Labels, record.Labels)
	showFlashedBIOS(ctx, b, node, view.Hardware)
	if id, named := node.ID(); named {
		view.Namespace, view.Name = &id.Namespace, &id.Name
	}
	return view
}

func (*dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := hostViewAttributes()
	maps.Copy(all, firmwareViewAttributes())
	all["id"] = bridge.RequiredString("The host's id, `namespace/name`, or the name or UUID of its node.")
	resp.Schema = schema.Schema{Attributes: bridge.ForDataSource(all), MarkdownDescription: "One host, without its BMC details."}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	var id string
	if diags.Append(req.Config.GetAttribute(ctx, path.Root("id"), &id)...); diags.HasError() {
		return
	}
	ctx, cancel, ok := d.Begin(ctx, "host "+id, app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	if node, hardware := findHostAndHardware(ctx, d.Backend, id, diags); node != nil {
		view := newHostView(ctx, d.Backend, node)
		if view.ID = id; view.Hardware == nil {
			view.Hardware = bridge.NewHardwareModel(hardware)
		}
		firmware, err := readFirmware(ctx, d.Backend, node)
		if err != nil {
			bridge.ReportError(ctx, diags, "host "+id, "read the firmware", err)
			return
		}
		diags.Append(resp.State.Set(ctx, struct {
			hostView
			firmwareView
		}{view, firmware})...)
	}
}

// findHostAndHardware looks a host up by any of its ids. For a node without a record of ours, it also asks Ironic for
// the inventory.
func findHostAndHardware(ctx context.Context, b *bridge.Backend, text string, diags *diag.Diagnostics) (*node.Node, *spec.Hardware) {
	var report app.Report
	n, hardware := b.App.FindHostAndHardware(ctx, text, &report)
	bridge.Show(diags, report)
	return n, hardware
}

// firmwareView has the attributes that cost requests of their own. So only the data source for one host has them.
type firmwareView struct {
	Settings spec.Settings         `tfsdk:"firmware_settings"`
	Versions spec.FirmwareVersions `tfsdk:"firmware_versions"`
}

func firmwareViewAttributes() bridge.Attributes {
	const age = " as Ironic saw them when it last registered, cleaned or serviced the host."
	return bridge.Attributes{
		"firmware_settings": bridge.ComputedMap("The BIOS settings, without passwords," + age),
		"firmware_versions": bridge.ComputedMap("The firmware versions by component, such as `bios` and `bmc`," + age + " Empty before Ironic API 1.86."),
	}
}

func readFirmware(ctx context.Context, b *bridge.Backend, node *node.Node) (view firmwareView, err error) {
	view.Settings = spec.Settings{}
	if node.Interfaces["bios"] != "no-bios" {
		bios, err := b.Client.BIOS(ctx, node)
		if err != nil {
			return view, err
		}
		view.Settings = bios.Values()
	}
	view.Versions, err = b.Client.FirmwareVersions(ctx, node)
	return view, err
}

// showFlashedBIOS replaces the inspected BIOS version with the one that Ironic has seen since. No inspection follows a
// flash, so the inspected version is outdated after one. Only a host whose BIOS the provider has flashed costs a
// request.
func showFlashedBIOS(ctx context.Context, b *bridge.Backend, n *node.Node, hardware *bridge.HardwareModel) {
	const bios = "bios"
	if hardware == nil || n.HostRecord().Preparation.Flashed[bios] == "" && n.FirmwareMark(bios) == "" {
		return
	}
	versions, err := b.Client.FirmwareVersions(ctx, n)
	if err != nil {
		tflog.Warn(ctx, "Cannot read the BIOS version of host "+n.Label()+": "+err.Error())
	}
	if shown := &hardware.Firmware.BIOS; versions[bios] != shown.Version {
		shown.Version, shown.Date = versions[bios], "" // the build date is that of the old version
	}
}
