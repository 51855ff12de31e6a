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
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// backend is what one configured provider shares between its resources.
type backend struct {
	settings
	// client and reconciler are nil while the connection is unknown.
	client     *ironic.Client
	reconciler *core.Reconciler

	// supplyChanges is set once this plan changes a host, policy or namespace, or frees a host. After that, the
	// fleet as it stands no longer tells whether a claim will find one.
	supplyChanges atomic.Bool
	// managerArrives is set once this plan creates a baremetal_manager, for the hosts that depend on it.
	managerArrives atomic.Bool
	// drives holds a *sync.Mutex for the core.ID of each host that a data image has worked on.
	drives sync.Map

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
	ctx, cancel := context.WithTimeout(ctx, limit.total)
	if b.client == nil {
		diags.AddError("The connection to Ironic is not known yet",
			spec.Capitalise(object)+" must be read during the plan, but the provider's endpoint or credentials are known only "+
				"after apply. Make a data source depend on the resource that provides them, or apply that one first with -target.")
		return ctx, cancel, false
	}
	// The patience is shared, or a wrong port would cost it again for every ten resources.
	b.firstTry.Do(func() { b.firstTriedAt = time.Now() })
	connecting, stop := context.WithTimeout(ctx, max(time.Until(b.firstTriedAt.Add(limit.firstAnswer)), 2*time.Second))
	defer stop()
	if _, err := b.client.Connect(connecting); err != nil {
		reportError(ctx, diags, object, "connect", err)
		return ctx, cancel, false
	}
	return ctx, cancel, true
}

// version is for a plan, which must work while Ironic is still to be installed. It is zero if Ironic does not answer.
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

func reportFailure(diags *diag.Diagnostics, failure *step.Failure) {
	diags.AddError(failure.Summary(), failure.Detail())
}

func reportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	failure := core.Explain(ctx, step, err)
	failure.Object = object
	reportFailure(diags, failure)
}

// run drives a goal, and reports a notice. The caller reports the failure, which a Create treats in its own way.
func (b *backend) run(ctx context.Context, goal step.Goal, diags *diag.Diagnostics) (core.Outcome, *step.Failure) {
	outcome, failure := b.reconciler.Run(ctx, goal)
	warnOfNotice(diags, goal, outcome)
	warnOfOwnParent(diags, outcome.Seen.Node)
	return outcome, failure
}

// Terraform shows one warning for each summary, so the object's name goes there.
func warnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	if outcome.Notice != "" {
		diags.AddWarning(spec.Capitalise(goal.Object)+": the machine is left as it is", outcome.Notice)
	}
}

func warnOfOwnParent(diags *diag.Diagnostics, node *node.Node) {
	if node != nil && node.OwnParent {
		diags.AddWarning("Ironic has made a node its own parent",
			"Node "+node.Label()+" has itself as parent_node. Debian's build of Ironic 29.0.5 does this to every node that is "+
				"updated. The provider works around it, but Ironic hides such nodes from other clients' listings and no longer "+
				"checks their power. Run an Ironic without this fault.")
	}
}

// failedCreate reports why a Create failed, and whether to save state. Terraform taints what is saved with an
// error, and the next apply destroys it, so only what may be thrown away is saved that way.
func failedCreate(diags *diag.Diagnostics, failure *step.Failure, begun, valuable bool, importBlock string) (save bool) {
	switch {
	case !begun:
	case failure.Kind == step.Interrupted:
		diags.AddWarning(failure.Summary(), failure.Detail())
		return true
	case failure.Kind == step.TimedOut || valuable:
		failure.Advice += "\n\nIt is not in state yet, but Ironic has it marked as unfinished, and the next apply resumes it. " +
			"To give up instead, import it and then destroy it:\n\n" + importBlock
	default:
		reportFailure(diags, failure)
		return true
	}
	reportFailure(diags, failure)
	return false
}
