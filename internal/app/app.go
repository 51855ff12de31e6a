package app

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/imageserver"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/probe"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/rollout"
)

// defaultConcurrency is Ironic's own default limit on cleanings.
const defaultConcurrency = 50

// Config is all that an App needs.
type Config struct {
	// Namespace and Manager are empty while unknown.
	Namespace, Manager string
	AdoptExisting      bool
	// Ironic is nil while the connection is unknown. Only plans work then.
	Ironic *ironic.Config
	// MaxConcurrent limits the installs, cleanings and inspections that are under way at once. Zero means 50.
	MaxConcurrent int
	// OpenCluster reaches Kubernetes, for drains, readiness checks and label sync. It is nil while that connection is unknown.
	OpenCluster func() (Cluster, error)
	// ProbeTCP and ProbeHTTP return nil for an address that answers. They default to the real network.
	ProbeTCP, ProbeHTTP func(ctx context.Context, address string) error
	// NewID makes the UUID of a new object, install or RAID change. It defaults to a random one.
	NewID func() string
	// Log, if set, is told each step that a run takes.
	Log func(ctx context.Context, object, step string)
}

// Cluster is what the operations need of Kubernetes. It is an interface so that the command links no Kubernetes client.
type Cluster interface {
	rollout.Cluster
	// Address is the API server's URL, fit for a message.
	Address() string
	// Patch changes the Nodes' labels. The result has an entry for each change, which is nil unless that patch has failed.
	Patch(ctx context.Context, changes []labelsync.NodeSync) []error
}

// App is what the operations of one process share. It is safe for concurrent use.
type App struct {
	config Config
	// client and reconciler are nil while the connection is unknown.
	client     *ironic.Client
	reconciler *core.Reconciler
	// images answers ImageDigest.
	images imageserver.Checker
	// rollouts knows the members of groups that this process has refreshed, planned or applied.
	rollouts *rollout.Rollouts

	// managerArrives is set once this process has planned a new manager, for the hosts that depend on it.
	managerArrives atomic.Bool
	// planned has what this process has planned for hosts and policies.
	planned plannedChanges
	// successors shares out the hosts among the replacements that this process has begun.
	successors claim.Supply
	// created has what the creates of this process have made or taken over.
	created createdObjects
	// driveLocks has a *semaphore.Weighted for the spec.ID of each host that a data image has worked on.
	driveLocks sync.Map

	firstTry     sync.Once
	firstTriedAt time.Time
	probe        sync.Once
	probed       ironic.Version
}

// New makes an App. It contacts Ironic only when an operation needs to.
func New(config Config) *App {
	if config.NewID == nil {
		config.NewID = uuid.NewString
	}
	a := &App{config: config, rollouts: newRollouts(config)}
	if config.Ironic != nil {
		a.client = ironic.New(*config.Ironic)
		a.rollouts.Fleet = a.client
		a.reconciler = &core.Reconciler{
			Ironic: a.client, Errands: a.rollouts.Begin, Backoff: core.DefaultBackoff(), Log: config.Log,
			Slots: make(chan struct{}, max(cmp.Or(config.MaxConcurrent, defaultConcurrency), 1)),
		}
	}
	return a
}

func newRollouts(config Config) *rollout.Rollouts {
	rollouts := &rollout.Rollouts{TCP: config.ProbeTCP, HTTP: config.ProbeHTTP}
	rollouts.OpenCluster = func() (rollout.Cluster, error) {
		if config.OpenCluster == nil {
			return nil, errors.New("the provider's kubernetes attribute is not known yet")
		}
		return config.OpenCluster()
	}
	if rollouts.TCP == nil {
		rollouts.TCP = probe.TCP
	}
	if rollouts.HTTP == nil {
		rollouts.HTTP = probe.HTTP
	}
	return rollouts
}

// Client is for reads that no operation covers, such as listings. It is nil while the connection is unknown.
func (a *App) Client() *ironic.Client { return a.client }

// Begin limits an operation's time and waits for Ironic. It returns false after adding an error to the report.
func (a *App) Begin(ctx context.Context, object string, limit Limit, report *Report) (context.Context, context.CancelFunc, bool) {
	ctx, cancel := limit.apply(ctx)
	if a.client == nil {
		report.refuse("The connection to Ironic is not known yet",
			spec.Capitalise(object)+" must be read during the plan, but the provider's endpoint or credentials are known only "+
				"after apply. Make a data source depend on the resource that provides them, or apply that one first with -target.")
		return ctx, cancel, false
	}
	// All resources share one deadline for the first answer. Terraform works on ten at a time, and with a wrong
	// endpoint each batch would otherwise wait anew.
	a.firstTry.Do(func() { a.firstTriedAt = time.Now() })
	connecting, stop := context.WithTimeout(ctx, max(time.Until(a.firstTriedAt.Add(limit.FirstAnswer)), 2*time.Second))
	defer stop()
	if _, err := a.client.Connect(connecting); err != nil {
		report.Explain(ctx, object, "connect", err)
		return ctx, cancel, false
	}
	return ctx, cancel, true
}

// Version is Ironic's API version, or zero if Ironic does not answer. That is only a warning, given once, because a
// plan must work while Ironic is still to be installed.
func (a *App) Version(ctx context.Context, report *Report) ironic.Version {
	if a.client == nil {
		return 0
	}
	a.probe.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		var err error
		if a.probed, err = a.client.Probe(ctx); err != nil {
			report.warn("The plan could not connect to Ironic", core.Explain(context.WithoutCancel(ctx), "", err).Detail())
		}
	})
	return a.probed
}
