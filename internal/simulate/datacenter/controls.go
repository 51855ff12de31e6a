package datacenter

import "slices"

// This file is what the world does to machines, behind Ironic's back.

// Work is something that can be made to go wrong on a machine.
type Work string

// The kinds of work.
const (
	// Erase is either kind of erase, and Deploy the writing of an image.
	Erase      Work = "erase"
	Deploy     Work = "deploy"
	Inspection Work = "inspection"
	RAID       Work = "RAID"
	Flash      Work = "flash"
	BurnIn     Work = "burn-in"
)

type mishap int

const (
	fails mishap = iota + 1
	stalls
)

func (m *Machine) control(change func()) {
	m.site.enter()
	defer m.site.leave()
	change()
}

// FailNext makes the next such work fail before it has changed anything.
func (m *Machine) FailNext(work Work) { m.control(func() { m.mishaps[work] = fails }) }

// StallNext makes the agent's next such work hang until the power is cut, with nothing changed. The agent still sends
// heartbeats, so Ironic never gives up. Work that the BMC does is not held up.
func (m *Machine) StallNext(work Work) { m.control(func() { m.mishaps[work] = stalls }) }

// Mend revives the BMC, makes the machine healthy, and forgets FailNext and StallNext.
func (m *Machine) Mend() {
	m.control(func() { m.bmcDead, m.health = false, Healthy; clear(m.mishaps) })
}

// What a BMC says of its machine's health.
const (
	Healthy  = "OK"
	Critical = "Critical"
)

// SetHealth changes what the BMC says of the machine. Ironic learns of it at its next power sync.
func (m *Machine) SetHealth(health string) { m.control(func() { m.health = health }) }

func (m *Machine) takeMishap(work Work) mishap {
	next := m.mishaps[work]
	delete(m.mishaps, work)
	return next
}

// KillBMC makes the BMC stop answering. The machine runs on.
func (m *Machine) KillBMC() { m.control(func() { m.bmcDead = true }) }

// ReviveBMC undoes KillBMC.
func (m *Machine) ReviveBMC() { m.control(func() { m.bmcDead = false }) }

// SetPower presses the machine's power button. The next power sync puts the power back, unless the profile accepts the change.
func (m *Machine) SetPower(on bool) {
	m.control(func() {
		if on {
			m.powerOn(ByHand)
		} else {
			m.powerOff(ByHand, false)
		}
	})
}

// SetBIOS changes a BIOS setting, as a running system can.
func (m *Machine) SetBIOS(name, value string) {
	m.control(func() {
		m.bios[name] = value
		m.log(ByHand, Event{Kind: ChangedBIOS, Detail: name + "=" + value})
	})
}

// SetFirmware changes the version of a component, as a running system can.
func (m *Machine) SetFirmware(component, version string) {
	m.control(func() { m.firmware[component] = version })
}

// WriteData puts the owner's bytes on every disk, as a running system does.
func (m *Machine) WriteData(owner string) {
	m.control(func() {
		for i, disk := range m.disks {
			if place, found := slices.BinarySearch(disk.Owners, owner); !found {
				// Clipping makes Insert copy the list, which earlier events and states share.
				m.disks[i].Owners = slices.Insert(slices.Clip(disk.Owners), place, owner)
			}
		}
	})
}

// BuildSoftwareRAID puts a member of an array on the disks with these indexes in State.Disks, or on all if none is
// given, as a running system can. The agent's erases then skip those disks.
func (m *Machine) BuildSoftwareRAID(disks ...int) {
	m.control(func() {
		for i := range m.disks {
			if len(disks) == 0 || slices.Contains(disks, i) {
				m.disks[i].SoftwareRAID = true
			}
		}
	})
}

// SwapAddresses gives each machine's BMC the other's address, so a node that had one machine now drives the other.
func (d *Datacenter) SwapAddresses(a, b *Machine) {
	a.control(func() { a.address, b.address = b.address, a.address })
}

// SwapDisks exchanges two disks, given by their indexes in State.Disks, with all that they hold.
func (d *Datacenter) SwapDisks(a *Machine, i int, b *Machine, j int) {
	a.control(func() {
		first, second := &a.disks[i], &b.disks[j]
		*first, *second = *second, *first
		first.Name, second.Name = second.Name, first.Name
	})
}
