package simulate

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/kubernetes"
)

// This file gives each namespace a Kubernetes cluster, which the systems of its claims join.

// nodeMatch is the site's setting "kubernetes": what ties a Node to its host. With the zero value no system runs a kubelet.
type nodeMatch string

const (
	// bySystemUUID has Nodes that are named after their hosts, and report their machines' UUIDs.
	bySystemUUID nodeMatch = "uuid"
	// byHostname has Nodes with only a name: the claim's hostname, with a domain. Such a Node moves with its claim.
	byHostname nodeMatch = "hostname"
)

const (
	// clusterDomain follows a namespace in the address of that namespace's API server.
	clusterDomain = ".kubernetes.invalid"
	drainTimeout  = 15 * time.Second
)

// configure adds to a claim what the site's Kubernetes needs, and its drain.
func (match nodeMatch) configure(want *claim.Spec, attributes Arguments) {
	if match == byHostname {
		want.Rollout.Hostname = "node-" + want.ID.Name
		want.ConfigDrive.MetaData = spec.Document{"local-hostname": spec.Encode(want.Rollout.Hostname)}
	}
	if match != "" && attributes.yes("drain") {
		want.Rollout.Drain.Timeout = drainTimeout
	}
}

// openCluster gives the provider's own client. Its requests go through the process, so they suffer the run's mishaps.
func (r *process) openCluster() (app.Cluster, error) {
	return kube.Open(kube.Config{Host: "http://" + r.actor.namespace + clusterDomain, Transport: r})
}

// clusters keeps the clusters in step with the machines.
type clusters struct {
	site  *datacenter.Datacenter
	match nodeMatch

	mu          sync.Mutex
	byNamespace map[string]*kubernetes.Cluster
	// events counts those that the clusters have been told of.
	events  int
	outages map[shutdown]kubernetes.Outage
}

type shutdown struct {
	machine string
	at      time.Time
}

func newClusters(site *datacenter.Datacenter, match nodeMatch) *clusters {
	c := &clusters{site: site, match: match, byNamespace: map[string]*kubernetes.Cluster{}, outages: map[shutdown]kubernetes.Outage{}}
	if match != "" {
		for _, part := range cast {
			c.byNamespace[part.namespace] = &kubernetes.Cluster{}
		}
	}
	return c
}

// catchUp starts and stops kubelets for what has happened to the machines since the last call.
func (c *clusters) catchUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, event := range c.site.Events(c.events) {
		c.events++
		if event.Kind == datacenter.Booted && event.System != nil && imageName(event.System.ImageURL) != HangingImage {
			c.startKubelet(event)
		} else if event.Kind == datacenter.PoweredOff {
			for cluster := range maps.Values(c.byNamespace) {
				if outage := cluster.Stop(event.Machine, event.At); len(outage.Undrained) > 0 {
					c.outages[shutdown{event.Machine, event.At}] = outage
				}
			}
		}
	}
}

func (c *clusters) startKubelet(boot datacenter.Event) {
	cluster := c.byNamespace[namespaceOf(OwnerOf(boot.System.UserData))]
	if cluster == nil {
		return // a person's system, or a live one
	}
	kubelet := kubernetes.Kubelet{Machine: boot.Machine, JoinsAt: boot.At.Add(startUp - durations.Boot)}
	kubelet.NodeName, _ = boot.System.MetaData["hostname"].(string)
	if c.match == byHostname {
		kubelet.NodeName += ".example.com"
	}
	for _, machine := range c.site.Machines() {
		if machine.Name == boot.Machine && c.match == bySystemUUID {
			kubelet.SystemUUID = machine.UUID
		}
	}
	cluster.Start(kubelet, boot.At)
}

// each visits the clusters as they are now, in no order.
func (c *clusters) each(visit func(*kubernetes.Cluster)) {
	c.catchUp()
	for cluster := range maps.Values(c.byNamespace) {
		visit(cluster)
	}
}

// addressedBy is the cluster that a request is for, or nil.
func (c *clusters) addressedBy(request *http.Request) *kubernetes.Cluster {
	namespace, isCluster := strings.CutSuffix(request.URL.Host, clusterDomain)
	if !isCluster {
		return nil
	}
	c.catchUp()
	return c.byNamespace[namespace]
}

// outageOf is what a power-off has taken down with it.
func (c *clusters) outageOf(powerOff datacenter.Event) kubernetes.Outage {
	c.catchUp()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.outages[shutdown{powerOff.Machine, powerOff.At}]
}

// inClusters makes a verb of the world's that acts on every cluster. Only the one that the machine is in heeds a machine's name.
func inClusters(act func(cluster *kubernetes.Cluster, machine string, duration time.Duration)) func(*model, *datacenter.Machine, Step) {
	return func(m *model, _ *datacenter.Machine, s Step) {
		m.clusters.each(func(cluster *kubernetes.Cluster) { act(cluster, s.Target, s.duration("for", time.Hour)) })
	}
}

// The world's verbs for Kubernetes.
var (
	refuseEvictions = inClusters((*kubernetes.Cluster).RefuseEvictions)
	holdVolume      = inClusters((*kubernetes.Cluster).HoldVolume)
	addBarePod      = inClusters(func(c *kubernetes.Cluster, machine string, _ time.Duration) { c.AddBarePod(machine) })
	uncordon        = inClusters(func(c *kubernetes.Cluster, machine string, _ time.Duration) { c.Uncordon(machine) })
	cutOffClusters  = inClusters(func(c *kubernetes.Cluster, _ string, duration time.Duration) { c.CutOff(duration) })
)
