package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (d decision) service() step.Step {
	s := job.Servicer{
		Engine: d.jobs(), Want: d.want.Power, Power: d.record.Power, Work: d.record.Servicing,
		Save: func(name string, work node.JobStatus) step.Step {
			d.record.Servicing = work
			return d.save(name)
		},
		Advice: "No disk was touched. Apply again to retry, or withdraw the change, which returns the host to service.",
	}
	switch {
	case d.Node.Custody().InUse():
		return d.withdrawFromClaim()
	case !d.record.External:
		s.Power = node.PowerRecord{} // nothing new is begun
	}
	return s.Next()
}

// withdrawFromClaim restarts a claim's machine that a failed firmware change has left down, once the operator has
// removed that change from the host. So the operator need not wait for the tenant. It does nothing while the system
// runs, or before the claim has recorded the failure.
func (d decision) withdrawFromClaim() step.Step {
	n := d.Node
	s := job.Servicer{Engine: d.jobs(), Work: n.BoundClaim().Servicing}
	if !s.Broken() || !s.Work.Failed.Down || s.Work.Job != nil || len(n.PowerHolds()) > 0 || n.Custody().InRelease() || n.IsKept() || !s.DueSteps().Empty() {
		return step.Step{}
	}
	return step.FirstOf(s.LeaveMaintenance, func() step.Step {
		return d.NoRetry(step.Do(spec.DriverSteps{}.Name(), step.SetState{Verb: node.Service}), "No disk was touched. Correct the cause, then apply again.")
	})
}
