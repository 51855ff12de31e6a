package simulate

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges what comes of a node's own fast track. A site that has fast track for all nodes has chosen its risks itself.

// checkAgent fails an operation whose step has gone to a system that only poses as the agent.
func (j *judge) checkAgent(op *operation, event datacenter.Event) {
	if op == nil {
		return
	}
	// The exception for a stale claim does not hold here, because it also fits a claim that has been the only holder.
	if blindness := j.machine(event.Machine).blindness(op); !j.rewound || blindness == staleClaim || !j.excuses(blindness) {
		j.broken(op, NoTenantReadsAnother, "a system is taken for the deploy agent", "%s", event)
	}
}

// checkRestart fails a free host that Ironic's power sync has brought back in the system on its disk, after it has lost
// its power in the ramdisk.
func (j *judge) checkRestart(m *machineFacts, event datacenter.Event) {
	view, _ := j.model.Node(m.node)
	isInstalling := view.State == "deploy failed" || view.State == "wait call-back"
	if event.Caller == datacenter.ByIronic && m.ramdiskOf != nil && !isInstalling && m.tenure != nil && m.tenure.released && !j.model.profile.FastTrack && !j.rewound && !m.misaddressed {
		j.broken(m.ramdiskOf, NoTenantReadsAnother, "a free host that waited in the ramdisk restarts into the system on its disk", "%s", event)
	}
}

// checkRamdisk holds a free machine to its host's standby, once the operator's apply has succeeded.
func (j *judge) checkRamdisk(m *machineFacts, op *operation, config terraform.Host) {
	view, _ := j.model.Node(m.node)
	isFree := view.InstanceUUID == "" && !view.Maintenance && !view.Retired && !m.releaseOpen && (m.tenure == nil || m.tenure.released)
	isHeld := len((&node.Node{Traits: view.Traits}).PowerHolds()) > 0
	if !isFree || isHeld || !j.isCalm(m, op) || j.rewound || config.Paused || config.Detached || config.TakeOverFrom != "" || op.process.step.yes("adopt") {
		return
	}
	waits := m.State().Running.Source == datacenter.Ramdisk
	switch {
	case waits && !config.Standby && config.Power.Online == nil && m.ramdiskOf != nil && m.ramdiskOf != m.keptOn && !j.model.profile.FastTrack:
		j.broken(op, ReportsAreTrue, "a machine is left running the ramdisk without standby", "%s, since %s", m.Name, m.ramdiskOf.label)
	case !waits && config.Standby && !config.Cordoned && (!j.misdirected || !j.excuses(byHand)):
		j.broken(op, ReportsAreTrue, "a free host with standby does not run the ramdisk", "%s runs %+v", m.Name, m.State().Running)
	}
}
