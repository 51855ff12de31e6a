package spec

import (
	"strings"
)

// DriverSteps are what one cleaning or servicing does, in this order. Ironic's Redfish driver goes on to the next step
// after BIOS settings have failed, so nothing may follow those in one request.
type DriverSteps struct {
	// DissolveRAID takes software RAID apart before the erase, and RebuildRAID builds the declared arrays again after it.
	DissolveRAID, RebuildRAID bool

	Erase    CleaningMode
	RAID     *RAID
	Flash    []Component
	Settings []BIOSChange
}

// Empty reports whether there is no step.
func (t DriverSteps) Empty() bool {
	return !t.LosesData() && len(t.Flash) == 0 && len(t.Settings) == 0
}

// Name is the step's: "flash the bios firmware and apply the BIOS settings".
func (t DriverSteps) Name() string {
	var parts []string
	if t.RAID != nil {
		parts = append(parts, t.RAID.StepName())
	}
	for _, component := range t.Flash {
		parts = append(parts, "flash the "+component.Name+" firmware")
	}
	if len(t.Settings) > 0 {
		parts = append(parts, "apply the BIOS settings")
	}
	if len(parts) == 0 {
		return "return to service"
	}
	return strings.Join(parts, " and ")
}

// LosesData reports whether a step writes to the disks.
func (t DriverSteps) LosesData() bool {
	return t.Erase != "" || t.RAID != nil || t.DissolveRAID || t.RebuildRAID
}
