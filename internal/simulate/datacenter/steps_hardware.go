package datacenter

import (
	"maps"
	"slices"
	"strings"
)

func (s step) settings() (entries []object) {
	items, _ := s.Args["settings"].([]any)
	for _, item := range items {
		entry, _ := item.(object)
		entries = append(entries, entry)
	}
	return entries
}

// applyBIOS gives the BMC the settings, which the machine takes at the restart that follows.
func (t *task) applyBIOS(s step) error {
	m, err := t.reach(t.n)
	if err != nil {
		return err
	}
	pending, differs := map[string]string{}, false
	for _, setting := range s.settings() {
		name := text(setting["name"])
		if _, known := m.bios[name]; !known || biosRegistry(name)["read_only"] == true {
			return failure("Redfish exception occurred. Error: Redfish BIOS apply configuration failed for node %s. Error: %s cannot be set", t.n.uuid, name)
		}
		pending[name] = strings.Trim(python(setting["value"]), "'")
		differs = differs || pending[name] != m.bios[name]
	}
	if !differs {
		return t.proceed(nil)
	}
	m.pendingBIOS = pending
	if !t.noRamdisk {
		return t.bootAgent(t.nextStep)
	}
	return t.restartAndGoOn()
}

// restartAndGoOn restarts the machine with no ramdisk prepared, so it boots whatever its disks hold.
func (t *task) restartAndGoOn() error {
	err := t.changePower(reboot)
	if err == nil {
		t.await(t.takes.Boot, func() bool { return true }, t.nextStep)
	}
	return err
}

func (t *task) flash(s step) error {
	m, err := t.reach(t.n)
	if err != nil {
		return err
	}
	var images [][]string
	for _, setting := range s.settings() {
		image, err := t.download(text(setting["url"]))
		if err != nil {
			return err
		}
		images = append(images, strings.Fields(string(image)))
	}
	t.await(t.takes.Step, func() bool { return true }, func() error {
		for _, words := range images {
			if m.takeMishap(Flash) == fails || len(words) != 3 || words[0] != "firmware" {
				return failure("Firmware update failed for node %s, firmware %s. Error: the BMC refused the image", t.n.uuid, python(s.Args))
			}
			m.firmware[words[1]] = words[2]
			m.log(t.caller, Event{Kind: Flashed, Detail: words[1] + " " + words[2]})
		}
		return t.restartAndGoOn()
	})
	return nil
}

// runRAIDStep builds an array from all disks, or deletes all arrays. Neither removes anybody's bytes.
func (t *task) runRAIDStep(s step) error {
	n, builds, software := t.n, s.Step == "create_configuration", t.inAgent(s)
	volumes, _ := n.raidTarget["logical_disks"].([]any)
	if builds && len(volumes) == 0 {
		return invalid("Node %s has no target RAID configuration.", n.uuid)
	}
	note := func() {
		switch {
		case builds:
			n.raidConfig = maps.Clone(n.raidTarget)
			n.raidConfig["last_updated"] = strings.Replace(t.stampText(), "T", " ", 1)
		case software:
			n.raidConfig = nil
			delete(n.properties, "root_device")
		default:
			n.raidConfig = object{"logical_disks": []any{}, "last_updated": strings.Replace(t.stampText(), "T", " ", 1)}
		}
	}
	if software {
		return t.delegate(s, note, func(m *Machine) *command {
			return &command{work: RAID, takes: t.takes.Step, run: func() error { return m.changeRAID(t.caller, builds, true) }}
		})
	}
	m, err := t.reach(n)
	if err != nil {
		return err
	} else if m.takeMishap(RAID) == fails {
		return failure("Redfish exception occurred. Error: simulated RAID failure")
	}
	for _, entry := range volumes {
		if volume, _ := entry.(object); builds && volume["size_gb"] == "MAX" && volume["physical_disks"] == nil {
			return invalid("'physical_disks' is missing from logical_disk while 'size_gb'='MAX' was requested")
		}
	}
	if err = m.changeRAID(t.caller, builds, false); err == nil {
		note()
	}
	return t.proceed(err)
}

func (m *Machine) changeRAID(caller string, builds, software bool) error {
	event, membership := Event{Kind: DeletedRAID, Detail: "hardware"}, func(disk *Disk) *bool { return &disk.HardwareRAID }
	if software {
		event.Detail, membership = "software", func(disk *Disk) *bool { return &disk.SoftwareRAID }
	}
	if builds {
		event.Kind = BuiltRAID
		if software && slices.ContainsFunc(m.disks, func(disk Disk) bool { return disk.System != nil || disk.SoftwareRAID }) {
			return failure("Software RAID caused unknown error: Partitions detected during RAID config")
		}
	}
	if serials := serialsOf(m.disks, func(disk Disk) bool { return builds || *membership(&disk) }); len(serials) > 0 {
		m.changeDisks(caller, event, serials, func(disk *Disk) { disk.System, *membership(disk) = nil, builds })
	}
	return nil
}
