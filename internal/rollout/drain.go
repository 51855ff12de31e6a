package rollout

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// clusterPatience covers an API server that the last member's reboot has just restarted.
const clusterPatience = 30 * time.Second

// look is one listing of the cluster's Nodes, which is made when it is first needed.
type look struct {
	list    func() error
	cluster Cluster
	nodes   []labelsync.KubeNode
	hosts   []*node.Node
}

func (r *Rollouts) look(ctx context.Context, patience time.Duration) *look {
	l := &look{}
	l.list = sync.OnceValue(func() (err error) {
		if l.cluster, err = r.OpenCluster(); err != nil {
			return err
		}
		if l.nodes, err = l.cluster.Nodes(ctx, patience); err != nil {
			return err
		}
		l.hosts, err = r.Fleet.Nodes(ctx, time.Hour) // an old listing will do, to tell hosts with the same name apart
		return err
	})
	return l
}

// nodeOf finds the Kubernetes Node that the host runs. It is nil if there is none.
func (l *look) nodeOf(host *node.Node, hostname string) (*labelsync.KubeNode, error) {
	if err := l.list(); err != nil {
		return nil, err
	}
	switch found := labelsync.NodesOn(host, hostname, l.hosts, l.nodes); len(found) {
	case 0:
		return nil, nil
	case 1:
		return &found[0], nil
	default:
		return nil, fmt.Errorf("the Nodes %s and %s both match host %s, so one of them is stale and must be deleted", found[0].Name, found[1].Name, host.Label())
	}
}

func (x *runner) drain(ctx context.Context, e step.Drain, n *node.Node) error {
	look := x.look(ctx, min(clusterPatience, e.Drain.Timeout))
	found, err := look.nodeOf(n, e.Hostname)
	switch {
	case err != nil && e.Unproven:
		if problem, unknown := x.check(ctx, look, e.Rollout, n, false); problem == "" && unknown == nil {
			return err
		}
		// The member fails its check, and was drained before it went down or is new. It may be the one that serves the API.
		return nil
	case err != nil:
		return err
	case found == nil && (e.Leaving || e.Unproven):
		return nil
	case found == nil:
		return &step.Failure{
			Kind: step.Refused, Step: "drain its Kubernetes Node", Reason: "no Node of the cluster matches host " + n.Label(),
			Advice: "The machine was not touched. A Node matches by its provider ID, its label metal3.io/uuid, or its hostname. " +
				"Check the provider's kubernetes attribute or, if the machine is not in the cluster, remove drain.",
		}
	}
	x.cordoned = true
	if err := look.cluster.Cordon(ctx, *found, e.ID.String()); err != nil {
		return err
	}
	return look.cluster.Evict(ctx, *found, e.Drain)
}

func (x *runner) uncordon(ctx context.Context, e step.Uncordon, n *node.Node) error {
	patience, optional := e.Drain.Timeout, e.IfReachable && !x.cordoned
	if x.cordoned = false; optional {
		patience = 0
	}
	look := x.look(ctx, patience)
	found, err := look.nodeOf(n, e.Hostname)
	switch {
	case err != nil && optional && ctx.Err() == nil:
		return nil // There is no cluster yet, or the drain has failed for this very reason.
	case found == nil:
		return err
	}
	return look.cluster.Uncordon(ctx, *found)
}
