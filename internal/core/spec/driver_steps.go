package spec

import (
	"reflect"
	"strings"
)

// DriverSteps are what one cleaning or servicing does, in this order. Ironic's Redfish driver goes on to the next step
// after BIOS settings have failed, so nothing may follow those in one request.
type DriverSteps struct {
	// DissolveRAID takes software RAID apart before the erase, and RebuildRAID builds the declared arrays again after it.
	DissolveRAID, RebuildRAID bool
	// StandBy asks only for the ramdisk's boot.
	StandBy bool

	Erase    CleaningMode
	RAID     *RAID
	Flash    []Component
	Settings []BIOSChange
	// BurnIn is a request of its own.
	BurnIn BurnInTest
}

// Empty reports whether there is no step.
func (t DriverSteps) Empty() bool {
	return !t.LosesData() && !t.StandBy && len(t.Flash) == 0 && len(t.Settings) == 0 && t.BurnIn.Part == ""
}

// TestsDisks reports whether the steps write a test pattern to every disk.
func (t DriverSteps) TestsDisks() bool { return t.BurnIn.Part == DiskPart }

// Name is the step's: "flash the bios firmware and apply the BIOS settings".
func (t DriverSteps) Name() string {
	var parts []string
	if t.StandBy {
		parts = append(parts, "wait there for a claim")
	}
	if t.RAID != nil {
		parts = append(parts, t.RAID.StepName())
	}
	for _, component := range t.Flash {
		parts = append(parts, "flash the "+component.Name+" firmware")
	}
	if len(t.Settings) > 0 {
		parts = append(parts, "apply the BIOS settings")
	}
	if t.BurnIn.Part != "" {
		parts = append(parts, t.BurnIn.StepName())
	}
	if len(parts) == 0 {
		return "return to service"
	}
	return strings.Join(parts, " and ")
}

// LosesData reports whether any step is not listed here as harmless. A new kind of step therefore counts as an erase
// until somebody adds it to the list.
func (t DriverSteps) LosesData() bool {
	t.Flash, t.Settings = nil, nil
	if t.BurnIn.Part == CPUPart || t.BurnIn.Part == MemoryPart {
		t.BurnIn = BurnInTest{}
	}
	t.StandBy = false
	return !reflect.ValueOf(t).IsZero()
}
