package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	// hostsAge is how old the listing of the hosts may be. An old one does to tell hosts with the same name apart.
	hostsAge time.Duration
}

func (r *Rollouts) look(ctx context.Context, patience time.Duration) *look {
	l := &look{hostsAge: time.Hour}
	l.list = sync.OnceValue(func() (err error) {
		if l.cluster, err = r.OpenCluster(); err != nil {
			return err
		}
		if l.nodes, err = l.cluster.Nodes(ctx, patience); err != nil {
			return err
		}
		l.hosts, err = r.Fleet.Nodes(ctx, l.hostsAge)
		return err
	})
	return l
}

// find looks for the Kubernetes Node that the host runs. Several are an error.
func (l *look) find(host *node.Node, hostname string) (labelsync.Finding, error) {
	if err := l.list(); err != nil {
		return labelsync.Finding{}, err
	}
	found := labelsync.Find(host, hostname, l.hosts, l.nodes)
	if len(found.Nodes) > 1 {
		return found, fmt.Errorf("the Nodes %s and %s both match host %s, so one of them is stale and must be deleted",
			found.Nodes[0].Name, found.Nodes[1].Name, host.Label())
	}
	return found, nil
}

// nodeOf is the Kubernetes Node that the host runs, or nil if there is none.
func (l *look) nodeOf(host *node.Node, hostname string) (*labelsync.KubeNode, error) {
	found, err := l.find(host, hostname)
	if err != nil || len(found.Nodes) == 0 {
		return nil, err
	}
	return &found.Nodes[0], nil
}

func (x *runner) drain(ctx context.Context, e step.Drain, n *node.Node) error {
	patience := min(clusterPatience, e.Drain.Timeout)
	if e.SeemsDown {
		patience = 0
	}
	look := x.look(ctx, patience)
	look.hostsAge = 0 // whether a Node is another host's decides here whether a machine goes down with no drain
	switch found, err := look.find(n, e.Hostname); {
	case e.SeemsDown && !slices.ContainsFunc(found.Nodes, func(n labelsync.KubeNode) bool { return !n.Silent }):
		return ctx.Err() // nothing contradicts Ironic, and the whole cluster may be off
	case len(found.Nodes) == 0 && e.Unproven && x.failsCheck(ctx, look, e.Member, n):
		// The member is new, or was drained before it went down. It may never have joined, or be the one that serves the API.
		return nil
	case err != nil:
		return err
	case len(found.Nodes) == 1:
		x.cordoned = true
		return look.cluster.Drain(ctx, found.Nodes[0].Name, e.ID.String(), e.Drain)
	case found.SurelyAbsent():
		return nil // the system has left the cluster, or has never joined it
	default:
		return refuseUndrained(n, found)
	}
}

// failsCheck reports whether the member has a check, and is not known to pass it.
func (x *runner) failsCheck(ctx context.Context, look *look, member step.Member, n *node.Node) bool {
	problem, unknown := x.check(ctx, look, member.Rollout, n, false)
	return problem != "" || unknown != nil
}

// refuseUndrained stops a machine from going down that matches no Node, and may run one all the same.
func refuseUndrained(n *node.Node, found labelsync.Finding) *step.Failure {
	const maxNamed = 5
	doubt := "none of its Nodes runs on a claim of this configuration, so it may be the wrong cluster"
	if strays := found.Strays; len(strays) > 0 {
		if len(strays) > maxNamed {
			strays = append(strays[:maxNamed:maxNamed], fmt.Sprintf("and %d more", len(strays)-maxNamed))
		}
		doubt = "the machine may be one of the Nodes that match no host: " + strings.Join(strays, ", ")
	}
	return &step.Failure{
		Kind: step.Refused, Step: "drain its Kubernetes Node", Reason: "no Node of the cluster matches host " + n.Label() + ", and " + doubt,
		Advice: "The machine was not touched. Check the provider's kubernetes attribute. If the machine has a Node there, give that the " +
			"label metal3.io/uuid=" + n.UUID + ". If it has none, remove drain; before a destroy or a replacement, apply that first.",
	}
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
	case e.IfReady && x.failsCheck(ctx, look, e.Member, n):
		return ctx.Err()
	}
	return look.cluster.Uncordon(ctx, *found)
}
