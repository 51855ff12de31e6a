package datacenter

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Event is something that physically happened to a machine.
type Event struct {
	At time.Time
	// Machine is the machine's name.
	Machine string
	// Caller is the label of the request that caused the event, however much later it came, or ByIronic or ByHand.
	Caller string
	Kind   EventKind
	// Detail depends on Kind.
	Detail string
	// Automated says that an erase is a step of the site's automated cleaning, and not one that a request has named.
	Automated bool
	// Disks are those that the event changed, as they were before it.
	Disks []Disk
	// System is what was written or booted, if anything.
	System *System
}

// Callers of events that no request caused.
const (
	// ByIronic is Ironic's power sync.
	ByIronic = "ironic"
	// ByHand is a method of Machine.
	ByHand = "hand"
)

// EventKind says what happened.
type EventKind string

// The kinds of event.
const (
	PoweredOn EventKind = "power on"
	// PoweredOff has the Detail "soft" or "hard". A reset is a power-off and a power-on.
	PoweredOff EventKind = "power off"
	// Booted has a Source as its Detail.
	Booted EventKind = "boot"
	// ErasedMetadata and ErasedFully leave out of Disks those that the agent skipped, which may be all.
	ErasedMetadata EventKind = "erase metadata"
	ErasedFully    EventKind = "erase fully"
	// WroteImage has the image's URL as its Detail.
	WroteImage EventKind = "write image"
	// Damaged is a full erase, a write or a test of the disks that began and did not end well. The disks boot nothing, and keep their bytes.
	Damaged EventKind = "damage"
	// BuiltRAID and DeletedRAID have the Detail "software" or "hardware".
	BuiltRAID   EventKind = "build RAID"
	DeletedRAID EventKind = "delete RAID"
	// Flashed has a Detail such as "bios 2.0", and ChangedBIOS one such as "AssetTag=r1 BootDelaySeconds=9".
	Flashed     EventKind = "flash"
	ChangedBIOS EventKind = "change BIOS"
	// PassedTest and FailedTest have the burn-in step as their Detail. TestedDisks comes before either, for that of the disks.
	PassedTest  EventKind = "pass test"
	FailedTest  EventKind = "fail test"
	TestedDisks EventKind = "test disks"
	// FakedStep is a step that has gone to a system which poses as the agent, and was reported as done.
	FakedStep EventKind = "fake a step"
	// InsertedCD and EjectedCD have the ISO's URL as their Detail, or "ramdisk".
	InsertedCD EventKind = "insert CD"
	EjectedCD  EventKind = "eject CD"
)

func (e Event) String() string {
	words := []string{string(e.Kind)}
	if e.Detail != "" {
		words = append(words, e.Detail)
	}
	for _, disk := range e.Disks {
		words = append(words, disk.Serial)
	}
	return fmt.Sprintf("%s: %s (%s)", e.Machine, strings.Join(words, " "), e.Caller)
}

// Events lists what has happened, oldest first, leaving out the first skip events. Do not change the result.
func (d *Datacenter) Events(skip int) []Event {
	d.enter()
	defer d.leave()
	return slices.Clip(d.events[skip:])
}

func (m *Machine) log(caller string, event Event) {
	event.At, event.Machine, event.Caller = m.site.now, m.Name, caller
	m.site.events = append(m.site.events, event)
}
