package bridge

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

// Backend is what one configured provider shares between its resources.
type Backend struct {
	Settings
	App *app.App
	// Client is nil while the connection is unknown.
	Client *ironic.Client

	// SupplyChanges is set once this plan changes a policy or namespace, or frees a host. After that, the
	// fleet as it stands no longer tells whether a claim will find one.
	SupplyChanges atomic.Bool
	// Supply counts this plan's new claims against the hosts.
	Supply claim.Supply
	// QuotaDemand counts them against their quotas.
	QuotaDemand claim.QuotaDemand
	// ReleasedHosts has the UUID of each host whose claim this plan destroys.
	ReleasedHosts sync.Map
	// PlannedClaims has the spec.ID of each claim that this process has planned.
	PlannedClaims sync.Map
	// PlannedHosts has the spec.ID of each host in state that this process has planned. A replacement is planned as new next.
	PlannedHosts sync.Map
	// RefreshedMachines has the machine of each host that this process has refreshed.
	RefreshedMachines node.Machines
}

// ResourceBase gives a resource its name and backend.
type ResourceBase struct {
	*Backend
	name string
}

func NewResourceBase(name string) ResourceBase { return ResourceBase{&Backend{}, name} }

func (r *ResourceBase) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.name
}

func (r *ResourceBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.Backend = BackendOf(req.ProviderData)
}

// DataSourceBase gives a data source its name and backend.
type DataSourceBase struct {
	*Backend
	name string
}

func NewDataSourceBase(name string) DataSourceBase { return DataSourceBase{&Backend{}, name} }

func (d *DataSourceBase) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.name
}

func (d *DataSourceBase) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.Backend = BackendOf(req.ProviderData)
}

// BackendOf gives validation, which runs before the provider is configured, a backend that knows nothing.
func BackendOf(providerData any) *Backend {
	if b, ok := providerData.(*Backend); ok {
		return b
	}
	return &Backend{App: app.New(app.Config{})}
}

// Begin limits an operation's time and waits for Ironic. It reports false after adding an error.
func (b *Backend) Begin(ctx context.Context, object string, limit app.Limit, diags *diag.Diagnostics) (context.Context, context.CancelFunc, bool) {
	var report app.Report
	ctx, cancel, ok := b.App.Begin(ctx, object, limit, &report)
	Show(diags, report)
	return ctx, cancel, ok
}

// Version is Ironic's API version, or zero if Ironic does not answer. That is no error, because a plan must work
// while Ironic is still to be installed.
func (b *Backend) Version(ctx context.Context, diags *diag.Diagnostics) ironic.Version {
	var report app.Report
	version := b.App.Version(ctx, &report)
	Show(diags, report)
	return version
}
