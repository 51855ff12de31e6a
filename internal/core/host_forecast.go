package core

import (
	"maps"
	"slices"
)

// Foresee says what an apply would do, were it allowed to erase.
func (h Host) Foresee(seen Observed) Forecast {
	h.MayErase = true
	return Foresee(h.Goal(), seen)
}

// MayChangeRAID reports whether an apply could get as far as erasing. It leaves the firmware out, so that the answer
// is the same whatever turns out to be known of that.
func (h Host) MayChangeRAID(seen Observed) bool {
	if h.RAID == nil {
		return false
	}
	h.Firmware = FirmwareGoal{}
	forecast := h.Foresee(seen)
	return forecast.Effect().Erases() || forecast.Failure != nil && forecast.Failure.Step == h.RAID.stepName()
}

// Assumes reports whether the run takes a layout or an image for done that no record vouches for, and did not before.
func (f Forecast) Assumes(before *Node) bool {
	if f.Seen.Node == nil {
		return false
	}
	p := f.Seen.Node.HostRecord().Preparation
	known := append(slices.Collect(maps.Values(p.Flashed)), p.Built)
	if before != nil {
		known = append(known, before.HostRecord().Preparation.Assumed...)
	}
	return slices.ContainsFunc(p.Assumed, func(assumed string) bool { return !slices.Contains(known, assumed) })
}
