package datacenter

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// What every BMC has.
const (
	Username   = "admin"
	Password   = "bmc-password"
	SystemPath = "/redfish/v1/Systems/1"
)

// Machine is a server with its BMC. Its exported fields never change.
type Machine struct {
	Name string
	// UUID is the system's, as the BMC reports it.
	UUID string
	// MACs has the card that boots first.
	MACs []string

	site    *Datacenter
	address string
	bmcDead bool
	health  string
	mishaps map[Work]mishap

	on      bool
	running Running
	// agent is nil unless one runs.
	agent *agent

	bootDevice string
	// bootOnce overrides bootDevice at the next boot.
	bootOnce    string
	cd, netboot medium
	// bootDisk is the serial number of the disk that was written last, which the firmware tries first.
	bootDisk string
	disks    []Disk

	bios, pendingBIOS, firmware map[string]string
}

// Disk is a disk, and what it holds.
type Disk struct {
	Serial string
	// Name is the device's name at the last boot.
	Name       string
	GiB        int64
	Rotational bool
	// Owners are those whose bytes can be read from the disk, in order. Only WriteData adds one.
	Owners []string
	// System is nil if the disk boots nothing.
	System *System
	// SoftwareRAID and HardwareRAID say that the disk is a member of such an array.
	SoftwareRAID, HardwareRAID bool

	wwn string
}

// System is an installed image, or a live one. Each write makes a new one, which never changes.
type System struct {
	// ImageURL has no fragment, since a server never sees one.
	ImageURL string
	// UserData, MetaData and NetworkData are from the config drive, if it has one.
	HasConfigDrive        bool
	UserData              string
	MetaData, NetworkData map[string]any
	// Caller is the label of the request that deployed it.
	Caller string
}

// Source is the kind of thing that a machine has booted.
type Source string

// What a machine can run.
const (
	// Nothing is a machine that is off, or that found nothing to boot.
	Nothing  Source = "nothing"
	Ramdisk  Source = "ramdisk"
	LiveISO  Source = "live-iso"
	FromDisk Source = "disk"
)

// Running is what a machine runs.
type Running struct {
	Source Source
	// System is nil unless Source is FromDisk or LiveISO.
	System *System
	// Since is when the power came on.
	Since time.Time
}

// State is a copy of what can change in a machine.
type State struct {
	On      bool
	Running Running
	Disks   []Disk
	// CD is the URL of the ISO in the virtual drive, "ramdisk", or empty.
	CD             string
	BMCDead        bool
	BIOS, Firmware map[string]string
}

// AddMachine adds a machine that is off. With no disks given, it has a solid-state disk of 240 GiB and a rotational one
// of 2000 GiB. A disk with no serial number gets one such as "NAME-disk0".
func (d *Datacenter) AddMachine(name string, disks ...Disk) *Machine {
	d.enter()
	defer d.leave()
	if len(disks) == 0 {
		disks = []Disk{{GiB: 240}, {GiB: 2000, Rotational: true}}
	}
	number := len(d.machines) + 1
	high, low := byte(number>>8), byte(number)
	m := &Machine{
		Name: name, UUID: d.newUUID(),
		MACs: []string{fmt.Sprintf("52:54:00:00:%02x:%02x", high, low), fmt.Sprintf("52:54:01:00:%02x:%02x", high, low)},
		// The range is reserved for tests of networks, and nothing dials it.
		site: d, address: fmt.Sprintf("198.18.%d.%d", high, low), health: Healthy, mishaps: map[Work]mishap{},
		running: Running{Source: Nothing}, bootDevice: diskDevice, disks: slices.Clone(disks),
		bios: defaultBIOS(), firmware: map[string]string{"bios": "1.4.2", "bmc": "2.0.1"},
	}
	for i := range m.disks {
		disk := &m.disks[i]
		if disk.Serial == "" {
			disk.Serial = fmt.Sprintf("%s-disk%d", name, i)
		}
		disk.Name, disk.wwn = deviceName(i), fmt.Sprintf("0x5000000%07x%02x", number, i)
	}
	d.machines = append(d.machines, m)
	return m
}

// Machines lists the machines in the order in which they were added.
func (d *Datacenter) Machines() []*Machine {
	d.enter()
	defer d.leave()
	return slices.Clone(d.machines)
}

// Address is the IP address that the machine's BMC has now.
func (m *Machine) Address() string {
	m.site.enter()
	defer m.site.leave()
	return m.address
}

// BMCAddress is Address in Metal3's form, for Redfish with virtual media.
func (m *Machine) BMCAddress() string {
	return "redfish-virtualmedia+http://" + m.Address() + SystemPath
}

// State tells how the machine is now.
func (m *Machine) State() State {
	m.site.enter()
	defer m.site.leave()
	return State{
		On: m.on, Running: m.running, Disks: slices.Clone(m.disks), CD: m.cd.name, BMCDead: m.bmcDead,
		BIOS: maps.Clone(m.bios), Firmware: maps.Clone(m.firmware),
	}
}
