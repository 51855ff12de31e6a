package provider

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// backend is what one configured provider shares between its resources.
type backend struct {
	settings
	// client and reconciler are nil while the connection is unknown.
	client     *ironic.Client
	reconciler *core.Reconciler

	// supplyChanges is set once this plan changes a policy or namespace, or frees a host. After that, the
	// fleet as it stands no longer tells whether a claim will find one.
	supplyChanges atomic.Bool
	// supply counts this plan's new claims against the hosts.
	supply claim.Supply
	// quotaDemand counts them against their quotas.
	quotaDemand claim.QuotaDemand
	// releasedHosts has the UUID of each host whose claim this plan destroys.
	releasedHosts sync.Map
	// managerArrives is set once this plan creates a baremetal_manager, for the hosts that depend on it.
	managerArrives atomic.Bool
	// plannedClaims has the spec.ID of each claim that this process has planned.
	plannedClaims sync.Map
	// hostsAtStake has, by the id in its configuration, the label of the host that a claim in state would erase if it were
	// released. A claim that is then planned as new is being replaced.
	hostsAtStake sync.Map
	// plannedHosts has the spec.ID of each host in state that this process has planned. A replacement is planned as new next.
	plannedHosts sync.Map
	// refreshedMachines has the machine of each host that this process has refreshed.
	refreshedMachines node.Machines
	// driveLocks has a *semaphore.Weighted for the spec.ID of each host that a data image has worked on.
	driveLocks sync.Map

	firstTry     sync.Once
	firstTriedAt time.Time
	probe        sync.Once
	probed       ironic.Version
	probeErr     error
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
	return &backend{}
}

// begin limits an operation's time and waits for Ironic. It reports false after adding an error.
func (b *backend) begin(ctx context.Context, object string, limit timeLimit, diags *diag.Diagnostics) (context.Context, context.CancelFunc, bool) {
	ctx, cancel := core.WithTimeLimit(ctx, limit.total)
	if b.client == nil {
		diags.AddError("The connection to Ironic is not known yet",
			spec.Capitalise(object)+" must be read during the plan, but the provider's endpoint or credentials are known only "+
				"after apply. Make a data source depend on the resource that provides them, or apply that one first with -target.")
		return ctx, cancel, false
	}
	// All resources share one deadline for the first answer. Terraform works on ten at a time, and with a wrong
	// endpoint each batch would otherwise wait anew.
	b.firstTry.Do(func() { b.firstTriedAt = time.Now() })
	connecting, stop := context.WithTimeout(ctx, max(time.Until(b.firstTriedAt.Add(limit.firstAnswer)), 2*time.Second))
	defer stop()
	if _, err := b.client.Connect(connecting); err != nil {
		reportError(ctx, diags, object, "connect", err)
		return ctx, cancel, false
	}
	return ctx, cancel, true
}

// version is Ironic's API version, or zero if Ironic does not answer. That is no error, because a plan must work
// while Ironic is still to be installed.
func (b *backend) version(ctx context.Context, diags *diag.Diagnostics) ironic.Version {
	if b.client == nil {
		return 0
	}
	b.probe.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if b.probed, b.probeErr = b.client.Probe(ctx); b.probeErr != nil {
			diags.AddWarning("The plan could not connect to Ironic", core.Explain(context.WithoutCancel(ctx), "", b.probeErr).Detail())
		}
	})
	return b.probed
}
