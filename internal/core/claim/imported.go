package claim

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// noteFirstTriggers records the triggers that an imported claim is given for the first time. They describe the system
// as it is, as they do in a create.
func (d decision) noteFirstTriggers() step.Step {
	if !d.want.JustImported {
		return step.Step{}
	}
	before := d.record
	d.record.Power.Trigger = cmp.Or(before.Power.Trigger, d.want.Power.RebootTrigger)
	if hasSystemToDescribe(d.Node, before) {
		install := *before.Installed
		install.Trigger = cmp.Or(install.Trigger, d.want.ReprovisionTrigger)
		d.record.Installed = &install
	}
	if spec.Same(before, d.record) {
		return step.Step{}
	}
	return d.save("record its triggers")
}

// hasSystemToDescribe reports whether the host has a system that an import's first reprovision_trigger can stand for. After a
// failed deploy it has none, so that trigger fires and installs one.
func hasSystemToDescribe(n *node.Node, record node.ClaimRecord) bool {
	return record.Installed != nil && record.Pending == nil && (n == nil || n.State != node.DeployFailed)
}

// FirstTriggers names the triggers that an apply only records, because the claim has just been imported.
func (c Spec) FirstTriggers(n *node.Node) (names []string) {
	record := c.Record(n)
	if !c.JustImported || record == nil {
		return nil
	}
	if record.Power.Trigger == "" && c.Power.RebootTrigger != "" {
		names = append(names, "reboot_trigger")
	}
	if hasSystemToDescribe(n, *record) && record.Installed.Trigger == "" && c.ReprovisionTrigger != "" {
		names = append(names, "reprovision_trigger")
	}
	return names
}
