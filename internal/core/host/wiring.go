package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// wantedWiring keeps what was declared before, until Ironic has the change.
func (d decision) wantedWiring() node.WiringRecord {
	record := d.record.Wiring
	if !spec.Same(record.Declared, d.want.Wiring) {
		record.Former, record.Declared = record.Declared.Over(record.Former), d.want.Wiring
	}
	return record
}

// syncWiring makes the ports and port groups as declared. Ironic changes a port's connection only on a node that is
// enrolled, manageable or in maintenance, so on a host that is in use such a change waits.
func (d decision) syncWiring() step.Step {
	n, record := d.Node, d.record.Wiring
	switch {
	case record.IsZero():
		return step.Step{}
	case d.Ports == nil:
		return step.Ask("list the ports", step.ListPorts{})
	case d.PortGroups == nil && record.HasGroups():
		return step.Ask("list the port groups", step.ListPortGroups{})
	}
	changes := d.rewiring().changes()
	if len(changes) == 0 {
		if d.record.Wiring = (node.WiringRecord{Declared: record.Declared}); spec.Same(record, d.record.Wiring) {
			return step.Step{}
		}
		return d.save("record the ports")
	}

	free := !n.Custody().InUse() && !n.State.Deployed()
	if n.State == node.Enroll || !slices.ContainsFunc(changes, func(c change) bool { return c.needsFreeHost }) {
		return changes[0].Step
	} else if !record.Due {
		d.record.Wiring.Due = true // a claim that binds from now on lets go again
		return d.save("record the change of ports")
	}
	switch independent := slices.IndexFunc(changes, func(c change) bool { return c.independent }); {
	case free && (n.State == node.Manageable || n.Maintenance):
		return changes[0].Step
	case free && n.State == node.Available && !n.Detached():
		return step.LeavePool()
	case independent >= 0:
		return changes[independent].Step
	}
	return step.Step{}
}

func (d decision) rewiring() rewiring {
	r := rewiring{node: d.Node, WiringRecord: d.record.Wiring, ports: *d.Ports}
	if d.PortGroups != nil {
		r.groups = *d.PortGroups
	}
	return r
}
