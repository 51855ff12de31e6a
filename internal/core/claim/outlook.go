package claim

import (
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Outlook is what the rest of a plan does to hosts and policies. Terraform releases a replaced claim before it updates
// what the claim depends on, so Ironic does not show these changes when the release begins. It is stored in a plan as JSON.
type Outlook struct {
	// Open says that the plan changes hosts or policies in a way that is not known, so any host may turn up.
	Open bool `json:"open,omitempty"`
	// Hosts are those that the plan creates, changes or destroys, by node name.
	Hosts map[string]PlannedHost `json:"hosts,omitempty"`
	// Policies and Namespaces are those that the plan creates or changes, by id. Nil stands for one that it destroys.
	Policies   map[string]*spec.Policy    `json:"policies,omitempty"`
	Namespaces map[string]*spec.Namespace `json:"namespaces,omitempty"`
	// Released has the UUID of each host whose release this apply has begun. Ironic shows a release only after its drain.
	Released []string `json:"released,omitempty"`
}

// PlannedHost is a host as a plan will leave it.
type PlannedHost struct {
	// Record has no hardware. It is nil for a host that the plan destroys.
	Record *node.HostRecord `json:"record,omitempty"`
	// Free says that a claim can take the host once the plan is applied.
	Free bool `json:"free,omitempty"`
}

// Clone returns a copy that later changes of the outlook do not reach.
func (o Outlook) Clone() Outlook {
	o.Hosts, o.Policies, o.Namespaces = maps.Clone(o.Hosts), maps.Clone(o.Policies), maps.Clone(o.Namespaces)
	o.Released = slices.Clone(o.Released)
	return o
}

// Summary keeps only whether the plan changes anything, and so stays small in a plan of any size.
func (o Outlook) Summary() Outlook {
	return Outlook{Open: o.Open || len(o.Hosts)+len(o.Policies)+len(o.Namespaces) > 0}
}

// registryAfter applies the plan's policies and namespaces to those in Ironic.
func (o Outlook) registryAfter(now *spec.Registry) *spec.Registry {
	return &spec.Registry{
		Policies:   withChanges(now.Policies, o.Policies, func(p spec.Policy) string { return p.ID.String() }),
		Namespaces: withChanges(now.Namespaces, o.Namespaces, func(n spec.Namespace) string { return n.Name }),
	}
}

func withChanges[T spec.Policy | spec.Namespace](now []T, changes map[string]*T, idOf func(T) string) []T {
	after := slices.DeleteFunc(slices.Clone(now), func(entry T) bool { _, changed := changes[idOf(entry)]; return changed })
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		if changes[id] != nil {
			after = append(after, *changes[id])
		}
	}
	return after
}

// fleetAfter applies the plan to the nodes. arriving has the UUIDs of the hosts that the plan has yet to make ready.
func (o Outlook) fleetAfter(nodes []*node.Node) (after []*node.Node, arriving map[string]bool) {
	arriving, missing := map[string]bool{}, maps.Clone(o.Hosts)
	for _, n := range nodes {
		delete(missing, n.Name)
		if n.Custody().InRelease() && n.Busy() || slices.Contains(o.Released, n.UUID) && isLeavingOrHeld(n) {
			n = asReleased(n)
		}
		switch planned, changed := o.Hosts[n.Name]; {
		case !changed || n.Host == nil:
		case planned.Record == nil:
			continue
		case planned.Free && !n.Custody().InUse() && n.Availability().Reason != "":
			n, arriving[n.UUID] = planned.onItsWay(n.UUID, n.Name), true
		default:
			n = planned.applyTo(n)
		}
		after = append(after, n)
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if planned := missing[name]; planned.Free {
			after, arriving[name] = append(after, planned.onItsWay(name, name)), true
		}
	}
	return after, arriving
}

// isLeavingOrHeld is false for a host that a new claim is taking, since the planned release is then over.
func isLeavingOrHeld(n *node.Node) bool { return n.Custody().InUse() && !n.BoundClaim().Tentative }

// asReleased is another claim's host once that claim has let go of it. What the operator has declared stays.
func asReleased(n *node.Node) *node.Node {
	after := *n
	after.State, after.TargetState, after.InstanceUUID, after.Claim = node.Manageable, "", "", nil
	if n.MaintainedBy(node.ForErase) {
		after.Maintenance, after.Maintainer = false, ""
	}
	if mark, found := n.ReleaseMark(); found {
		after.Traits = spec.Without(n.Traits, mark)
	}
	return &after
}

// onItsWay stands for a host of which only the labels are known yet.
func (p PlannedHost) onItsWay(uuid, name string) *node.Node {
	return &node.Node{UUID: uuid, Name: name, State: node.Enroll, Host: &node.HostRecord{Unfinished: true, Labels: p.Record.Labels, Addresses: p.Record.Addresses}}
}

// applyTo changes those parts of the node's record that decide whether a claim can take it.
func (p PlannedHost) applyTo(n *node.Node) *node.Node {
	after, record, planned := *n, *n.Host, p.Record
	record.Labels, record.RootDeviceHints, record.Cordoned = planned.Labels, planned.RootDeviceHints, planned.Cordoned
	record.Addresses = planned.Addresses
	record.Paused, record.Detached, record.External = planned.Paused, planned.Detached, planned.External
	record.Expect = planned.Expect
	if !p.Free {
		record.Erase, record.Preparation, record.Wiring = planned.Erase, planned.Preparation, planned.Wiring
	}
	after.Host = &record
	return &after
}
