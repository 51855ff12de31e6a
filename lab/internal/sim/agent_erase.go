package sim

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

const (
	stepEraseFull     = "erase_devices"
	stepEraseMetadata = "erase_devices_metadata"
	stepEraseExpress  = "erase_devices_express"
)

// The express step counts as a metadata erase, because it overwrites only NVMe disks.
var eraseKinds = map[string]EraseKind{stepEraseFull: EraseFull, stepEraseMetadata: EraseMetadata, stepEraseExpress: EraseMetadata}

// errCannotErase is all that the real agent tells Ironic when a disk refuses a secure erase. The cause is only in its log.
const errCannotErase = agentError("Could not find method: erase_block_device")

// cleaning is Ironic's progress through the steps of one cleaning, and its settings for erasing.
// A boot is no measure of progress: with fast track, one boot can serve several cleanings.
type cleaning struct {
	Steps   []requestedStep `json:"clean_steps"`
	Current int             `json:"clean_step_index"`

	ShredPasses             int  `json:"agent_erase_devices_iterations"`
	ShredWithZeros          bool `json:"agent_erase_devices_zeroize"`
	ATASecureErase          bool `json:"agent_enable_ata_secure_erase"`
	NVMeSecureErase         bool `json:"agent_enable_nvme_secure_erase"`
	ShredIfSecureEraseFails bool `json:"agent_continue_if_secure_erase_failed"`
}

func (c cleaning) hasErased() bool {
	done := c.Steps[:min(c.Current, len(c.Steps))]
	return slices.ContainsFunc(done, func(step requestedStep) bool { return eraseKinds[step.Step] != "" })
}

// erasure is what an erase step does to the devices.
type erasure struct {
	wiped, overwritten []blockDevice
	// failure ends the step after the other devices have been erased.
	failure error
}

// planErasure applies the real agent's rules. A device that it passes over causes no error, even if none is left.
func planErasure(step string, devices []blockDevice, skip skipList, settings cleaning) erasure {
	var planned erasure
	for _, device := range devices {
		formats := device.kind == nvmeDisk && settings.NVMeSecureErase
		switch {
		case device.holdsArrayMember:
		case skip.sparesFromErase(device.Disk):
			if step != stepEraseFull && !skip.sparesPartitions(device.Disk) {
				planned.wiped = append(planned.wiped, device)
			}
		case step == stepEraseMetadata, step == stepEraseExpress && !formats:
			planned.wiped = append(planned.wiped, device)
		case device.kind == frozenDisk && settings.ATASecureErase && !settings.ShredIfSecureEraseFails:
			planned.failure = errCannotErase
		case formats, settings.ShredPasses > 0, settings.ShredWithZeros:
			planned.overwritten = append(planned.overwritten, device)
		}
	}
	return planned
}

func (s *Server) erase(ctx context.Context, step string, target node) error {
	if s.waitWhile(ctx, func(f Faults) bool { return f.StallErase }).FailErase || s.takeFailNextErase() {
		return errors.New("simulated erase failure")
	}
	devices := s.blockDevices()
	skip, err := target.skipListFor(devices)
	if err != nil {
		return unexpectedIn("clean", step, err)
	}
	planned := planErasure(step, devices, skip, target.Cleaning)
	if len(planned.overwritten) > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(s.options.Hardware.OverwriteTime):
		}
	}
	err = s.changeDisks(ctx, func() {
		for _, device := range planned.wiped {
			s.wipeLocked(device)
		}
		s.overwriteLocked(planned.overwritten)
		if planned.failure == nil {
			s.recordEraseLocked(eraseKinds[step], target.Cleaning)
		}
	})
	return cmp.Or(err, planned.failure)
}

func (s *Server) recordEraseLocked(kind EraseKind, progress cleaning) {
	switch {
	case !progress.hasErased() || s.record.Erases == 0:
		s.record.Erases++
		s.record.EraseKinds = append(s.record.EraseKinds, kind)
	case kind == EraseFull:
		s.record.EraseKinds[s.record.Erases-1] = EraseFull
	}
}

func (s *Server) takeFailNextErase() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	fail := s.faults.FailNextErase
	s.faults.FailNextErase = false
	return fail
}
