package app

import (
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// plannedChanges collects what this process has planned for hosts and policies, for the replacements that it plans later.
// A replacement can then stop before its erase if the same plan cordons its host, or narrows the policy that it needs.
type plannedChanges struct {
	mu  sync.Mutex
	all claim.Outlook
	// releasing has the UUID of each host that this process is releasing just now.
	releasing []string
}

func (p *plannedChanges) add(change func(*claim.Outlook)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all.Hosts == nil {
		p.all.Hosts, p.all.Policies, p.all.Namespaces = map[string]claim.PlannedHost{}, map[string]*spec.Policy{}, map[string]*spec.Namespace{}
	}
	change(&p.all)
}

func (p *plannedChanges) outlook(detailed bool) claim.Outlook {
	p.mu.Lock()
	defer p.mu.Unlock()
	if detailed {
		return p.all.Clone()
	}
	return p.all.Summary()
}

// declaresAll reports whether a host of the plan has an address for each of the names.
func (p *plannedChanges) declaresAll(names []string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, planned := range p.all.Hosts {
		if planned.Record != nil && planned.Record.Addresses.IPs().Lacking(names) == "" {
			return true
		}
	}
	return false
}

// beginRelease notes a release until end is called. Ironic shows one only after its drain.
func (p *plannedChanges) beginRelease(hostUUID string) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.releasing = append(p.releasing, hostUUID)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.releasing = spec.Without(p.releasing, hostUUID)
	}
}

func (p *plannedChanges) releasesUnderWay() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.releasing)
}

// ExpectUnknown tells later replacements that the plan changes a host or a policy in a way that is known only during apply.
func (a *App) ExpectUnknown() { a.planned.add(func(o *claim.Outlook) { o.Open = true }) }

// ExpectHost tells later replacements of a host's create or update. before is the node as the refresh saw it, or nil.
func (a *App) ExpectHost(plan HostPlan, before *node.Node) {
	want, after := plan.Spec, plan.Forecast.Seen.Node
	if !plan.Acts || after == nil {
		return
	}
	record := after.HostRecord()
	if plan.Forecast.Seen.Inventory != nil {
		// A forecast cannot say what an inspection finds, so the host may well turn out as expected.
		record.Expect = spec.Expectation{}
		after = new(*after)
		after.Host = new(record)
	}
	record.Hardware = nil
	planned := claim.PlannedHost{Record: &record, Free: after.Availability().Reason == ""}
	if want.UUID == "" {
		// The forecast of a new host may stop early, for want of answers that only its BMC can give.
		planned.Free = !want.Cordoned && !want.Paused && !want.Detached && !want.External
	}
	a.planned.add(func(o *claim.Outlook) {
		if before != nil && before.Name != want.ID.NodeName() {
			o.Open = true // Ironic may list the host under either name
		}
		o.Hosts[want.ID.NodeName()] = planned
	})
}

// ExpectHostRemoval tells later replacements of a host's destroy.
func (a *App) ExpectHostRemoval(id spec.ID) {
	a.planned.add(func(o *claim.Outlook) {
		if _, created := o.Hosts[id.NodeName()]; !created {
			o.Hosts[id.NodeName()] = claim.PlannedHost{}
		}
	})
}

// ExpectEntry tells later replacements of a policy's or a namespace's create or update.
func (a *App) ExpectEntry(entry registry.Entry) {
	a.planned.add(func(o *claim.Outlook) {
		if entry.Policy != nil {
			o.Policies[entry.ID] = entry.Policy
		} else if entry.Namespace != nil {
			o.Namespaces[entry.ID] = entry.Namespace
		}
	})
}

// ExpectEntryRemoval tells later replacements of an entry's destroy. A create of the same id in the plan counts instead.
func (a *App) ExpectEntryRemoval(kind registry.Kind, id string) {
	a.planned.add(func(o *claim.Outlook) {
		if kind == registry.Policy && o.Policies[id] == nil {
			o.Policies[id] = nil
		} else if kind == registry.Namespace && o.Namespaces[id] == nil {
			o.Namespaces[id] = nil
		}
	})
}
