package sim

import (
	"context"
	"errors"
	"slices"
)

const (
	stepEraseFull     = "erase_devices"
	stepEraseMetadata = "erase_devices_metadata"
	stepEraseExpress  = "erase_devices_express"
)

// The express step wipes only the metadata of a disk that is not NVMe.
var eraseKinds = map[string]EraseKind{stepEraseFull: EraseFull, stepEraseMetadata: EraseMetadata, stepEraseExpress: EraseMetadata}

// cleaning is Ironic's progress through the steps of one cleaning. A boot is no
// measure of that: with fast track, one boot can serve several cleanings.
type cleaning struct {
	Steps   []requestedStep `json:"clean_steps"`
	Current int             `json:"clean_step_index"`
}

func (c cleaning) hasErased() bool {
	done := c.Steps[:min(c.Current, len(c.Steps))]
	return slices.ContainsFunc(done, func(step requestedStep) bool { return eraseKinds[step.Step] != "" })
}

func (s *Server) erase(ctx context.Context, kind EraseKind, progress cleaning) error {
	if s.waitWhile(ctx, func(f Faults) bool { return f.StallErase }).FailErase || s.takeFailNextErase() {
		return errors.New("simulated erase failure")
	}
	return s.changeDisks(ctx, func() {
		for i := range s.disks {
			s.disks[i].Content = ""
		}
		switch {
		case !progress.hasErased() || s.record.Erases == 0:
			s.record.Erases++
			s.record.EraseKinds = append(s.record.EraseKinds, kind)
		case kind == EraseFull:
			s.record.EraseKinds[s.record.Erases-1] = EraseFull
		}
	})
}

func (s *Server) takeFailNextErase() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	fail := s.faults.FailNextErase
	s.faults.FailNextErase = false
	return fail
}
