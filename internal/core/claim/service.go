package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (d decision) servicing() job.Servicer {
	return job.Servicer{
		Engine: d.jobs(), Want: d.want.Power, Power: d.record.Power, Work: d.record.Servicing,
		Save: func(name string, work node.JobStatus) step.Step {
			d.record.Servicing = work.TenantView(d.Node)
			return d.save(name)
		},
		Advice: "The host's operator declared this change, to be made at a reboot. No disk was touched. Apply again to retry, or " +
			"have the operator withdraw the change, which returns the host to service with no reinstall.",
	}
}

// service applies the firmware changes that wait for a reboot. If a reinstall is due, it only records the last result and
// lets the reinstall go ahead, since that also gets a host out of a failed servicing.
func (d decision) service() step.Step {
	if d.record.Installed == nil || !d.isWanted(d.record.Installed) {
		return d.servicing().RecordResult()
	}
	return d.servicing().Next()
}
