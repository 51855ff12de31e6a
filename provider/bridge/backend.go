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

// Backend is what one configured provider shares between its resources. Terraform starts a new provider process for
// each plan and each apply, so the notes in a Backend are always those of one run.
type Backend struct {
	Settings
	App *app.App
	// Client is nil while the connection is unknown.
	Client *ironic.Client

	// SupplyChanges is set once this plan changes a policy or namespace, or frees a host. The fleet as it stands then
	// no longer tells whether a claim will find a host, so the plan stops warning of shortages.
	SupplyChanges atomic.Bool
	// Supply counts this plan's new claims against the free hosts, to warn if there are too few.
	Supply claim.Supply
	// QuotaDemand counts this plan's new claims against their quotas, to warn if they exceed one.
	QuotaDemand claim.QuotaDemand
	// ReleasedHosts has the UUID of each host whose claim this plan destroys. Destroying such a host gets no warning
	// that it is claimed.
	ReleasedHosts sync.Map
	// PlannedClaims has the spec.ID of each claim that this process has planned. An unfinished claim that is not among
	// them may be in no state, and gets a warning.
	PlannedClaims sync.Map
	// PlannedHosts has the spec.ID of each existing host that this process has planned. Terraform plans a replaced host
	// a second time, as a new one, which must get no warning that its name is taken.
	PlannedHosts sync.Map
	// RefreshedMachines has the machine of each host that this process has refreshed, to warn if two hosts have the
	// same one.
	RefreshedMachines node.Machines
}

// ResourceBase gives a resource its name and backend.
type ResourceBase struct {
	*Backend
	name string
}

// NewResourceBase takes the resource's type name, without the provider's.
func NewResourceBase(name string) ResourceBase { return ResourceBase{&Backend{}, name} }

// Metadata implements resource.Resource.
func (r *ResourceBase) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + r.name
}

// Configure implements resource.ResourceWithConfigure.
func (r *ResourceBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.Backend = BackendOf(req.ProviderData)
}

// DataSourceBase gives a data source its name and backend.
type DataSourceBase struct {
	*Backend
	name string
}

// NewDataSourceBase takes the data source's type name, without the provider's.
func NewDataSourceBase(name string) DataSourceBase { return DataSourceBase{&Backend{}, name} }

// Metadata implements datasource.DataSource.
func (d *DataSourceBase) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.name
}

// Configure implements datasource.DataSourceWithConfigure.
func (d *DataSourceBase) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.Backend = BackendOf(req.ProviderData)
}

// BackendOf returns the configured provider's backend. Validation runs before the provider is configured, and gets a
// backend with no settings and no connection.
func BackendOf(providerData any) *Backend {
	if b, ok := providerData.(*Backend); ok {
		return b
	}
	return &Backend{App: app.New(app.Config{})}
}

// Begin limits an operation's time, and waits for Ironic to answer. If Ironic does not, Begin adds an error and returns
// false.
func (b *Backend) Begin(ctx context.Context, object string, limit app.Limit, diags *diag.Diagnostics) (context.Context, context.CancelFunc, bool) {
	var report app.Report
	ctx, cancel, ok := b.App.Begin(ctx, object, limit, &report)
	Show(diags, report)
	return ctx, cancel, ok
}

// Version is Ironic's API version, or zero if Ironic does not answer. A missing answer is no error, because a plan must
// work while Ironic is still to be installed.
func (b *Backend) Version(ctx context.Context, diags *diag.Diagnostics) ironic.Version {
	var report app.Report
	version := b.App.Version(ctx, &report)
	Show(diags, report)
	return version
}
