package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type hostDataSource struct{ dataSourceBase }

func newHostDataSource() datasource.DataSource {
	return &hostDataSource{dataSourceBase{&backend{}, "host"}}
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
	hostStatusModel
}

func hostViewAttributes() attributes {
	all := attributes{
		"id":                     idAttribute(),
		"uuid":                   computedString("The UUID of the host's node in Ironic."),
		"namespace":              computedString("The host's namespace."),
		"name":                   computedString("The host's name."),
		"description":            computedString("Its description."),
		"labels":                 computedMap("Its labels."),
		"boot_mac_address":       computedString("MAC address of the interface that it boots from, if one is configured."),
		"boot_mode":              computedString("`UEFI`, `UEFISecureBoot` or `legacy`."),
		"architecture":           computedString("CPU architecture, as configured or inspected."),
		"externally_provisioned": computedBool("Whether it runs a system installed by other means."),
		"detached":               computedBool("Whether its operator or its claim has detached it."),
		"paused":                 computedBool("Whether its operator or its claim has paused it."),
		"cordoned":               computedBool("Whether its operator keeps new claims off it."),
		"last_erase":             lastEraseAttribute(""),
	}
	maps.Copy(all, hostStatusAttributes())
	return all
}

func (b *backend) hostView(ctx context.Context, node *node.Node) hostView {
	record := node.HostRecord()
	view := hostView{
		ID: node.Label(), UUID: node.UUID, Name: orNull(node.Name), Description: orNull(node.Description),
		Labels: map[string]string{}, BootMAC: orNull(record.BootMAC), BootMode: string(node.BootMode()),
		Architecture: orNull(node.Properties[spec.ArchitectureProperty]),
		External:     record.External, Detached: node.Detached(), Paused: node.Paused(), Cordoned: record.Cordoned,
		LastErase:       newLastEraseModel(node),
		hostStatusModel: b.hostStatus(ctx, node, node.TenantView()),
	}
	maps.Copy(view.Labels, record.Labels)
	b.showFlashedBIOS(ctx, node, view.Hardware)
	if id, named := node.ID(); named {
		view.Namespace, view.Name = &id.Namespace, &id.Name
	}
	return view
}

func (*hostDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := hostViewAttributes()
	maps.Copy(all, firmwareViewAttributes())
	all["id"] = requiredString("The host's id, `namespace/name`, or the name or UUID of its node.")
	resp.Schema = schema.Schema{Attributes: forDataSource(all), MarkdownDescription: "One host, without its BMC details."}
}

func (d *hostDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	var id string
	if diags.Append(req.Config.GetAttribute(ctx, path.Root("id"), &id)...); diags.HasError() {
		return
	}
	ctx, cancel, ok := d.begin(ctx, "host "+id, app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	if node, hardware := d.findHostAndHardware(ctx, id, diags); node != nil {
		view := d.hostView(ctx, node)
		if view.ID = id; view.Hardware == nil {
			view.Hardware = newHardwareModel(hardware)
		}
		firmware, err := d.firmwareView(ctx, node)
		if err != nil {
			reportError(ctx, diags, "host "+id, "read the firmware", err)
			return
		}
		diags.Append(resp.State.Set(ctx, struct {
			hostView
			firmwareView
		}{view, firmware})...)
	}
}
