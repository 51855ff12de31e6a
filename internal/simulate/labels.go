package simulate

import (
	"cmp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/kubernetes"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file has the labels of hosts and Nodes, and the resource that syncs them.

// The prefixes of the hosts' labels. One ends in the other, and a sync of either must leave the other alone.
const (
	rackPrefix = "example.com"
	zonePrefix = "sub.example.com"

	rackLabel = rackPrefix + "/rack"
	zoneLabel = zonePrefix + "/zone"
)

// hostLabels begins each value with the host's name, so that the judge can tell whose label a Node has.
func hostLabels(host string, attributes Arguments) map[string]string {
	labels := map[string]string{}
	for key, value := range map[string]string{rackLabel: attributes["rack"], zoneLabel: attributes["zone"]} {
		if value != "" {
			labels[key] = host + "-" + value
		}
	}
	if len(labels) == 0 {
		return nil // as a record with no labels has it
	}
	return labels
}

func hostOfLabel(value string) string {
	host, _, _ := strings.Cut(value, "-")
	return host
}

func labelSyncOf(attributes Arguments) terraform.LabelSync {
	return terraform.LabelSync{LabelSync: app.LabelSync{
		Spec:   labelsync.Spec{Prefixes: strings.Split(cmp.Or(attributes["prefixes"], rackPrefix), "+")},
		Paused: attributes.yes("paused"), RemoveOnDestroy: attributes.yes("withdraw"),
	}}
}

func labelByHand(m *model, _ *datacenter.Machine, s Step) {
	m.clusters.each(func(cluster *kubernetes.Cluster) {
		cluster.Label(s.Target, cmp.Or(s.Arguments["key"], rackLabel), s.Arguments["value"])
	})
}

// nodesOf lists the Nodes of an actor's cluster as they are now.
func (c *clusters) nodesOf(a *actor) []kubernetes.NodeView {
	if c.catchUp(); c.byNamespace[a.namespace] == nil {
		return nil
	}
	return c.byNamespace[a.namespace].Nodes()
}
