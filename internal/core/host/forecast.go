package host

import (
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Foresee says what an apply would do, were it allowed to erase.
func (h Spec) Foresee(seen step.Observed) core.Forecast {
	h.Permit = step.Permit{Loss: step.ErasesAllDisks, Requested: h.EraseMode}
	return core.Foresee(h.goal(Next), seen)
}

// MayChangeRAID reports whether an apply could get as far as erasing. It leaves the firmware out, so that the answer
// is the same whatever turns out to be known of that.
func (h Spec) MayChangeRAID(seen step.Observed) bool {
	return h.RAID != nil && h.mayRequest(seen, raidKey, func(steps spec.DriverSteps) bool { return steps.RAID != nil })
}

// mayRequest reports whether the forecast, without the firmware, requests such steps or ends in the refusal with this key.
func (h Spec) mayRequest(seen step.Observed, refusal step.Key, such func(spec.DriverSteps) bool) bool {
	h.Firmware = spec.FirmwareConfig{}
	forecast := h.Foresee(seen)
	return slices.ContainsFunc(RequestedSteps(forecast), such) || forecast.Failure != nil && forecast.Failure.Key == refusal
}

// RequestedSteps has the steps of each cleaning and servicing in the forecast.
func RequestedSteps(f core.Forecast) (requested []spec.DriverSteps) {
	for _, taken := range f.Steps {
		if request, _ := taken.Action.(step.SetState); !request.Steps.Empty() {
			requested = append(requested, request.Steps)
		}
	}
	return requested
}

// Assumes reports whether the run newly records a RAID layout, a firmware image or a test as done without applying it. That
// happens to a host that is imported, taken over or registered again.
func Assumes(f core.Forecast, before *node.Node) bool {
	if f.Seen.Node == nil {
		return false
	}
	p := f.Seen.Node.HostRecord().Preparation
	known := append(slices.Collect(maps.Values(p.Flashed)), p.Built)
	for _, result := range p.BurnInResults {
		known = append(known, result.Digest)
	}
	if before != nil {
		known = append(known, before.HostRecord().Preparation.Assumed...)
	}
	return slices.ContainsFunc(p.Assumed, func(assumed string) bool { return !slices.Contains(known, assumed) })
}

// FullestRecord is the largest record that the configuration leads to, without what only the machine can tell: its
// hardware, its ports and the reasons for failures.
func (h Spec) FullestRecord() node.HostRecord {
	d := decide(h, step.Observed{Node: &node.Node{}})
	d.record = d.firstRecord()
	record := d.wantedRecord()
	flash := &node.Job{Kind: node.JobFirmware, Flash: spec.RedactComponents(h.Firmware.Components)}
	record.Preparation.Job, record.Servicing.Job = flash, flash
	record.Erase.Due, record.Erase.Job = h.EraseTrigger, &node.EraseJob{Trigger: h.EraseTrigger}
	return record
}
