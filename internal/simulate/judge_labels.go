package simulate

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/kubernetes"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges label sync, by the clusters' Nodes and the configurations. A plan that writes to a cluster fails in
// judge.requested, as one that writes to Ironic does.

const hostnameOrphaned Exception = "a Node has only a hostname, and Ironic no longer ties that to the machine which runs it"

// checkLabelWrites holds each label that an operation has written to its prefixes, and to the Node's own host.
func (j *judge) checkLabelWrites(op *operation) {
	j.model.clusters.each(func(cluster *kubernetes.Cluster) {
		for _, write := range cluster.LabelWrites(op.label) {
			n, onlyNamed := write.Node, j.model.clusters.match == byHostname
			switch {
			case !isUnder(op.labelPrefixes(), write.Key):
				j.broken(op, NoSurpriseWipe, "a label outside the prefixes is changed", "%s on Node %s", write.Key, n.NodeName)
			case write.Value == "", hostOfLabel(write.Value) == n.Machine:
			case onlyNamed && !n.Runs: // the Node is on no machine, and its next kubelet may be on any
			case onlyNamed && !n.JoinsAt.Before(op.plan.at) && j.excuses(podsCameLate):
			case onlyNamed && j.runsUnclaimed(j.machine(n.Machine)) && j.excuses(hostnameOrphaned):
			default:
				j.broken(op, ReportsAreTrue, "a Node gets another host's label", "Node %s on %s gets %s=%s", n.NodeName, n.Machine, write.Key, write.Value)
			}
		}
	})
}

// runsUnclaimed reports whether Ironic may have lost the claim of the system that a machine runs.
func (j *judge) runsUnclaimed(m *machineFacts) bool {
	t := m.tenure
	return j.rewound || m.misaddressed || t == nil || t.leaving || t.unbound || t.meddledWith
}

// labelPrefixes are those under which the operation may write. Most operations have none.
func (op *operation) labelPrefixes() []string {
	if config, isSync := op.Config.(terraform.LabelSync); isSync && op.Action != terraform.Destroy && !config.Paused {
		return config.Spec.Prefixes
	}
	if prior, isSync := op.Prior.(terraform.LabelSyncState); isSync && op.Action == terraform.Destroy && prior.RemoveOnDestroy && !prior.Paused {
		return prior.Spec.Prefixes
	}
	return nil
}

func isUnder(prefixes []string, key string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix+"/") })
}

func labelsUnder(prefixes []string, labels map[string]string) map[string]string {
	picked := maps.Clone(labels)
	maps.DeleteFunc(picked, func(key, _ string) bool { return !isUnder(prefixes, key) })
	return picked
}

// labelsLag reports whether a sync may have run too early: the same apply has changed a host or a claim, or a Node has
// joined since the plan. The simulator's sync has no triggers.
func (j *judge) labelsLag(a *actor, applied *savedPlan) bool {
	return slices.ContainsFunc(applied.Changes, func(made *terraform.Change) bool {
		return kindOf(made.Address) == "host" || kindOf(made.Address) == "claim"
	}) || slices.ContainsFunc(j.model.clusters.nodesOf(a), func(n kubernetes.NodeView) bool { return !n.JoinsAt.Before(applied.at) })
}

// awaitKubelets lets the systems that have booted join, if the actor has a sync whose plan should see them.
func (e *ending) awaitKubelets(a *actor) {
	if len(a.declared.addresses("labels")) > 0 {
		time.Sleep(startUp)
	}
}

// checkLabels holds the running Nodes of each cluster that has a sync to their hosts' labels.
func (e *ending) checkLabels() {
	for _, name := range actorOrder {
		a := e.actors[name]
		for _, address := range a.declared.addresses("labels") {
			prefixes := labelSyncOf(a.declared[address]).Spec.Prefixes
			for _, n := range e.model.clusters.nodesOf(a) {
				want, found := labelsUnder(prefixes, e.declaredLabels(n.Machine)), labelsUnder(prefixes, n.Labels)
				if e.isMatched(a, n) && !maps.Equal(found, want) {
					e.judge.broken(a.subject(address), Converges, "a Node ends without its host's labels",
						"Node %s on %s has %v, and not %v", n.NodeName, n.Machine, found, want)
				}
			}
		}
	}
}

// declaredLabels are those that the host's last manager declares.
func (e *ending) declaredLabels(host string) map[string]string {
	address := terraform.Address("host." + host)
	if attributes := e.actors[successor].declared[address]; attributes != nil {
		return hostLabels(host, attributes)
	}
	return hostLabels(host, e.actors[operator].declared[address])
}

// isMatched reports whether a Node of the actor's cluster runs, and can be told to be its host's. By hostname that takes
// a claim on that host, and none elsewhere that gives the same hostname.
func (e *ending) isMatched(a *actor, n kubernetes.NodeView) bool {
	if !n.Runs || e.nodeMatch == bySystemUUID {
		return n.Runs
	}
	matched := false
	for _, other := range e.actors {
		for _, object := range other.currentState().Objects {
			claim, isClaim := object.Instance.(terraform.ClaimState)
			if !isClaim || !strings.HasPrefix(n.NodeName, claim.Spec.Rollout.Hostname+".") {
				continue
			}
			if other.namespace != a.namespace || claim.Host.Name != n.Machine {
				return false
			}
			matched = true
		}
	}
	return matched
}
