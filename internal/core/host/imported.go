package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// withFirstTriggers is the record with the triggers that a host which has just been imported is given for the first
// time, and their names. They describe the machine as it is, as they do in a create.
func (h Spec) withFirstTriggers(record node.HostRecord) (node.HostRecord, []string) {
	var names []string
	note := func(name string, recorded *string, wanted string) {
		if h.JustImported && *recorded == "" && wanted != "" {
			names = append(names, name)
			*recorded = wanted
		}
	}
	note("reboot_trigger", &record.Power.Trigger, h.Power.RebootTrigger)
	note("inspect_trigger", &record.Inspection.Trigger, h.InspectTrigger)
	note("unpark_trigger", &record.UnparkTrigger, h.UnparkTrigger)
	return record, names
}

// FirstTriggers names the triggers that an apply only records, because the host has just been imported.
func (h Spec) FirstTriggers(n *node.Node) []string {
	if n == nil || n.Host == nil {
		return nil
	}
	_, names := h.withFirstTriggers(*n.Host)
	return names
}

func (d decision) noteFirstTriggers() step.Step {
	var names []string
	if d.record, names = d.want.withFirstTriggers(d.record); len(names) == 0 {
		return step.Step{}
	}
	return d.save("record its triggers")
}
