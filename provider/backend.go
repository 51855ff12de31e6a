package provider

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// backend is what one configured provider shares between its resources.
type backend struct {
	settings
	app *app.App
	// client is nil while the connection is unknown.
	client *ironic.Client

	// supplyChanges is set once this plan changes a policy or namespace, or frees a host. After that, the
	// fleet as it stands no longer tells whether a claim will find one.
	supplyChanges atomic.Bool
	// supply counts this plan's new claims against the hosts.
	supply claim.Supply
	// quotaDemand counts them against their quotas.
	quotaDemand claim.QuotaDemand
	// releasedHosts has the UUID of each host whose claim this plan destroys.
	releasedHosts sync.Map
	// plannedClaims has the spec.ID of each claim that this process has planned.
	plannedClaims sync.Map
	// plannedHosts has the spec.ID of each host in state that this process has planned. A replacement is planned as new next.
	plannedHosts sync.Map
	// refreshedMachines has the machine of each host that this process has refreshed.
	refreshedMachines node.Machines
}

// resourceBase gives a resource its name and backend.
type resourceBase struct {
	*backend
	name string
}

func (r *resourceBase) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.name
}

func (r *resourceBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.backend = backendOf(req.ProviderData)
}

// dataSourceBase gives a data source its name and backend.
type dataSourceBase struct {
	*backend
	name string
}

func (d *dataSourceBase) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.name
}

func (d *dataSourceBase) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.backend = backendOf(req.ProviderData)
}

// backendOf gives validation, which runs before the provider is configured, a backend that knows nothing.
func backendOf(providerData any) *backend {
	if b, ok := providerData.(*backend); ok {
		return b
	}
	return &backend{app: app.New(app.Config{})}
}

// begin limits an operation's time and waits for Ironic. It reports false after adding an error.
func (b *backend) begin(ctx context.Context, object string, limit app.Limit, diags *diag.Diagnostics) (context.Context, context.CancelFunc, bool) {
	var report app.Report
	ctx, cancel, ok := b.app.Begin(ctx, object, limit, &report)
	show(diags, report)
	return ctx, cancel, ok
}

// version is Ironic's API version, or zero if Ironic does not answer. That is no error, because a plan must work
// while Ironic is still to be installed.
func (b *backend) version(ctx context.Context, diags *diag.Diagnostics) ironic.Version {
	var report app.Report
	version := b.app.Version(ctx, &report)
	show(diags, report)
	return version
}
