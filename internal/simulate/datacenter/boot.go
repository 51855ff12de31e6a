package datacenter

import (
	"maps"
	"slices"
	"strings"
)

// Boot devices, by Ironic's names.
const (
	diskDevice    = "disk"
	cdDevice      = "cdrom"
	networkDevice = "pxe"
)

// medium is what a virtual CD holds, or what the network offers to boot. The zero value is none.
type medium struct {
	// name is the URL of the ISO, or "ramdisk". served is where the BMC was told to get Ironic's copy.
	name, served string
	// agentFor is the UUID of the node to which a ramdisk's agent reports.
	agentFor string
	system   *System
}

func deviceName(position int) string {
	if position < 26 {
		return "/dev/sd" + string(rune('a'+position))
	}
	return deviceName(position/26-1) + string(rune('a'+position%26))
}

func (m *Machine) powerOff(caller string, soft bool) {
	if !m.on {
		return
	}
	how := "hard"
	if soft {
		how = "soft"
	}
	m.log(caller, Event{Kind: PoweredOff, Detail: how})
	if m.agent != nil {
		m.agent.stop()
	}
	m.on, m.running = false, Running{Source: Nothing}
}

func (m *Machine) powerOn(caller string) {
	if m.on {
		return
	}
	m.on = true
	m.log(caller, Event{Kind: PoweredOn})
	m.applyPendingBIOS(caller)
	for i, position := range m.site.config.Rand.Perm(len(m.disks)) {
		m.disks[i].Name = deviceName(position)
	}
	m.running = Running{Source: Nothing, Since: m.site.now}
	switch offered := m.takeBootMedium(); {
	case offered.agentFor != "":
		m.running.Source = Ramdisk
		m.agent = &agent{machine: m, node: offered.agentFor, readyAt: m.site.now.Add(m.site.takes.Boot)}
		m.site.schedule(m.site.takes.Boot, m.agent.callIn)
	case offered.system != nil:
		m.running.Source, m.running.System = LiveISO, offered.system
	default:
		if m.running.System = m.installedSystem(); m.running.System != nil {
			m.running.Source = FromDisk
		}
	}
	m.log(caller, Event{Kind: Booted, Detail: string(m.running.Source), System: m.running.System})
}

// takeBootMedium is what this boot tries before the disks. It uses up a one-time boot device.
func (m *Machine) takeBootMedium() medium {
	device := m.bootDevice
	if m.bootOnce != "" {
		device, m.bootOnce = m.bootOnce, ""
	}
	switch device {
	case cdDevice:
		return m.cd
	case networkDevice:
		return m.netboot
	}
	return medium{}
}

// installedSystem is the one that was written last, or else any that a disk holds.
func (m *Machine) installedSystem() (found *System) {
	for _, disk := range m.disks {
		if disk.System != nil && (found == nil || disk.Serial == m.bootDisk) {
			found = disk.System
		}
	}
	return found
}

func (m *Machine) setBootDevice(device string, persistent bool) {
	if persistent {
		m.bootDevice, m.bootOnce = device, ""
	} else {
		m.bootDevice, m.bootOnce = diskDevice, device
	}
}

func (m *Machine) insert(caller string, cd medium) {
	m.cd = cd
	m.log(caller, Event{Kind: InsertedCD, Detail: cd.name})
}

func (m *Machine) eject(caller string) {
	if m.cd.name != "" {
		m.log(caller, Event{Kind: EjectedCD, Detail: m.cd.name})
		m.cd = medium{}
	}
}

func (m *Machine) applyPendingBIOS(caller string) {
	if len(m.pendingBIOS) == 0 {
		return
	}
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(m.pendingBIOS)) {
		m.bios[name] = m.pendingBIOS[name]
		changes = append(changes, name+"="+m.bios[name])
	}
	m.pendingBIOS = nil
	m.log(caller, Event{Kind: ChangedBIOS, Detail: strings.Join(changes, " ")})
}

func defaultBIOS() map[string]string {
	return map[string]string{"AssetTag": "", "BoardRevision": "A1", "BootDelaySeconds": "5", "Hyperthreading": "Enabled", "SriovEnabled": "False"}
}

// biosRegistry describes a setting of defaultBIOS, with the keys of Ironic's API.
func biosRegistry(name string) object {
	switch name {
	case "BoardRevision":
		return object{"attribute_type": "String", "read_only": true}
	case "BootDelaySeconds":
		return object{"attribute_type": "Integer", "lower_bound": 0, "upper_bound": 60}
	case "Hyperthreading":
		return object{"attribute_type": "Enumeration", "allowable_values": []string{"Enabled", "Disabled"}}
	case "SriovEnabled":
		return object{"attribute_type": "Boolean"}
	}
	return object{"attribute_type": "String", "max_length": 16}
}
