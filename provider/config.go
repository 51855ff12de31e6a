package provider

import (
	"cmp"
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type providerModel struct {
	connectionModel
	Namespace     *string `tfsdk:"namespace"`
	Manager       *string `tfsdk:"manager"`
	AdoptExisting *bool   `tfsdk:"adopt_existing"`
	MaxConcurrent *int64  `tfsdk:"max_concurrent_operations"`
	DeployISO     *string `tfsdk:"deploy_iso"`
	DeployKernel  *string `tfsdk:"deploy_kernel"`
	DeployRamdisk *string `tfsdk:"deploy_ramdisk"`

	Kubernetes *kubernetesModel `tfsdk:"kubernetes"`
}

func (baremetalProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Enrols, claims and installs bare metal hosts through Ironic's API, version 1.82 or later.",
		Attributes: map[string]schema.Attribute{
			"namespace": bridge.OptionalString("Namespace of the objects that name none. Defaults to `default`."),
			"manager": bridge.OptionalString("A name for this Terraform state. It is stored in Ironic with each host and claim, so " +
				"that no other state changes those hosts or resumes an interrupted create. Give each state its own name, and never change it. " +
				"Defaults to `default`."),
			"adopt_existing": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Set this after a state was lost. A create then takes over the host or claim that Ironic already " +
					"has with the same name, manager and settings, and does not touch the machine. Defaults to `false`.",
			},
			"max_concurrent_operations": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "How many installs, cleanings and inspections one apply has under way at once. Defaults to 50.",
			},
			"deploy_iso": bridge.OptionalString("URL of the deploy ramdisk as an ISO, for hosts that boot from virtual media or UEFI HTTP. " +
				"Defaults to Ironic's own setting. A change updates hosts in place, with no reboot."),
			"deploy_kernel": bridge.OptionalString("URL of the deploy ramdisk's kernel, for hosts that `deploy_iso` does not serve. Needs " +
				"`deploy_ramdisk`. Defaults to Ironic's own setting."),
			"deploy_ramdisk": bridge.OptionalString("URL of the deploy ramdisk's initramfs. Needs `deploy_kernel`. Defaults to Ironic's own setting."),
			"kubernetes":     kubernetesAttribute(),
		},
	}
	maps.Copy(resp.Schema.Attributes, connectionAttributes())
}

func (baremetalProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[providerModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.settings(reader)
		config.checkConnection(reader)
	}
}

func (p baremetalProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config, reader := bridge.ReadConfig[providerModel](ctx, req.Config, &resp.Diagnostics)
	if !reader.OK() {
		return
	}
	b := &bridge.Backend{Settings: config.settings(reader)}
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData, resp.ActionData = b, b, b, b
	appConfig := app.Config{
		Namespace: b.Namespace, Manager: b.Manager, AdoptExisting: b.AdoptExisting,
		MaxConcurrent: int(bridge.Value(config.MaxConcurrent)), OpenCluster: clusterOpener(b.Kubernetes),
		Log: func(ctx context.Context, object, step string) { tflog.Info(ctx, object+": "+step) },
	}
	// A plan can do without Ironic, and apply configures the provider again.
	if !connectionUnknown(reader) {
		appConfig.Ironic = config.connection(reader, "terraform-provider-baremetal/"+p.version)
	}
	b.App = app.New(appConfig)
	b.Client = b.App.Client()
}

func (m providerModel) settings(reader *bridge.Reader) bridge.Settings {
	ramdiskURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https", "file") }
	s := bridge.Settings{
		Namespace:     cmp.Or(bridge.Parse(reader, path.Root("namespace"), m.Namespace, bridge.Checked(spec.CheckNamespace)), bridge.DefaultName),
		Manager:       cmp.Or(bridge.Parse(reader, path.Root("manager"), m.Manager, bridge.Checked(spec.CheckName)), bridge.DefaultName),
		AdoptExisting: bridge.Value(m.AdoptExisting),
		DeployISO:     bridge.Parse(reader, path.Root("deploy_iso"), m.DeployISO, ramdiskURL),
		DeployKernel:  bridge.Parse(reader, path.Root("deploy_kernel"), m.DeployKernel, ramdiskURL),
		DeployRamdisk: bridge.Parse(reader, path.Root("deploy_ramdisk"), m.DeployRamdisk, ramdiskURL),
		Kubernetes:    m.Kubernetes.connection(reader),
	}
	if reader.Unknown("namespace") {
		s.Namespace = ""
	}
	if reader.Unknown("manager") {
		s.Manager = ""
	}
	if (m.DeployKernel == nil) != (m.DeployRamdisk == nil) && !reader.Unknown("deploy_kernel", "deploy_ramdisk") {
		reader.Reject(path.Root("deploy_kernel"), "deploy_kernel and deploy_ramdisk go together: set both or neither")
	}
	if m.MaxConcurrent != nil && (*m.MaxConcurrent < 1 || *m.MaxConcurrent > 10000) {
		reader.Reject(path.Root("max_concurrent_operations"), "the limit must be between 1 and 10000")
	}
	return s
}
