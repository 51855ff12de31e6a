package datacenter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// agent is ironic-python-agent during one boot of the ramdisk.
type agent struct {
	machine *Machine
	// node is the UUID of the node to which it reports.
	node    string
	readyAt time.Time
	// stoppedAt is zero while it runs.
	stoppedAt time.Time
	// interrupted, if set, is what a power cut does to the work in progress.
	interrupted func()
	// impostor is set for a system that only poses as an agent.
	impostor bool
}

func (a *agent) alive() bool {
	return a != nil && a.machine.agent == a && !a.machine.site.now.Before(a.readyAt)
}

// stop ends the agent and its work. The ramdisk may run on.
func (a *agent) stop() {
	if a.interrupted != nil {
		a.interrupted()
	}
	a.machine.agent, a.stoppedAt = nil, a.machine.site.now
}

// command is a step that an agent has accepted. The agent carries it out whatever becomes of the node meanwhile.
type command struct {
	work  Work
	takes time.Duration
	// ruins are the serial numbers of the disks that boot nothing if the power is cut meanwhile.
	ruins []string
	run   func() error

	done bool
	err  error
}

func (a *agent) start(caller string, c *command) {
	m := a.machine
	if a.impostor {
		c.done = true
		m.log(caller, Event{Kind: FakedStep})
		return
	}
	switch m.takeMishap(c.work) {
	case stalls:
		return
	case fails:
		c.ruins, c.run = nil, func() error { return fmt.Errorf("simulated %s failure", c.work) }
	}
	if len(c.ruins) > 0 {
		a.interrupted = func() { m.changeDisks(caller, Event{Kind: Damaged}, c.ruins, dropSystem) }
	}
	m.site.schedule(c.takes, func() {
		if a.alive() {
			a.interrupted, c.done, c.err = nil, true, c.run()
		}
	})
}

// changeDisks applies a change to the disks with these serial numbers, and logs the event with them.
func (m *Machine) changeDisks(caller string, event Event, serials []string, change func(*Disk)) {
	for i, disk := range m.disks {
		if slices.Contains(serials, disk.Serial) {
			event.Disks = append(event.Disks, disk)
			change(&m.disks[i])
		}
	}
	m.log(caller, event)
}

func dropSystem(disk *Disk) { disk.System = nil }

func serialsOf(disks []Disk, wanted func(Disk) bool) (serials []string) {
	for _, disk := range disks {
		if wanted(disk) {
			serials = append(serials, disk.Serial)
		}
	}
	return serials
}

// usableDisks leaves out the disks that the node's skip_block_devices matches.
func (m *Machine) usableDisks(n *node) ([]Disk, error) {
	skips := n.properties["skip_block_devices"]
	hints, isList := skips.([]any)
	if !isList && skips != nil && skips != "" {
		return nil, errors.New("'str' object has no attribute 'items'") // the agent takes each letter for a hint
	}
	var usable []Disk
	for bay, disk := range m.disks {
		skipped := false
		for _, entry := range hints {
			hint, _ := entry.(object)
			if _, namesVolume := hint["volume_name"]; namesVolume {
				continue
			}
			matched, err := matches(disk, bay, hint)
			if err != nil {
				return nil, err
			}
			skipped = skipped || matched
		}
		if !skipped {
			usable = append(usable, disk)
		}
	}
	return usable, nil
}

// erase overwrites no disk that has a member of a software RAID on it, and says nothing of that, as the real agent does.
// A wipe reaches such a disk's file systems all the same, through its other partitions and the array.
func (t *task) erase(m *Machine, full bool) *command {
	usable, err := m.usableDisks(t.n)
	serials := serialsOf(usable, func(disk Disk) bool { return !disk.SoftwareRAID || !full })
	c := &command{work: Erase, takes: t.takes.Step}
	event, change := Event{Kind: ErasedMetadata, Automated: t.flow == cleaning && !t.manual()}, dropSystem
	if full {
		if t.profile.NoShredPasses {
			serials = nil
		}
		c.takes, c.ruins = t.takes.FullErase, serials
		event.Kind, change = ErasedFully, func(disk *Disk) { disk.System, disk.Owners = nil, nil }
	}
	c.run = func() error {
		if err == nil {
			m.changeDisks(t.caller, event, serials, change)
		}
		return err
	}
	return c
}

// writeImage writes the node's image, or the system of a custom step if one is named.
func (t *task) writeImage(m *Machine, customStep string) *command {
	c := &command{work: Deploy, takes: t.takes.Write}
	system := t.system(customStep)
	root, err := m.rootDisk(t.n)
	var image file
	if customStep == "" && err == nil {
		system.ImageURL, _, _ = strings.Cut(text(t.n.instanceInfo["image_source"]), "#")
		image, err = t.download(system.ImageURL)
	}
	if err != nil {
		c.run = func() error { return err }
		return c
	}
	if customStep == "" {
		err = t.verify(image, system.ImageURL, t.n.instanceInfo)
	}
	// The agent streams a raw image to the disk, and so learns of a wrong digest only when the old system is gone.
	if err == nil || !image.qcow2() {
		c.ruins = []string{root}
	}
	c.run = func() error {
		if err == nil {
			m.bootDisk = root
			m.changeDisks(t.caller, Event{Kind: WroteImage, Detail: system.ImageURL, System: system}, c.ruins, func(disk *Disk) { disk.System = system })
		} else if c.ruins != nil {
			m.changeDisks(t.caller, Event{Kind: Damaged}, c.ruins, dropSystem)
		}
		return err
	}
	return c
}

// system is the image with the node's config drive.
func (t *task) system(imageURL string) *System {
	drive, _ := t.n.instanceInfo["configdrive"].(object)
	system := &System{ImageURL: imageURL, Caller: t.caller, HasConfigDrive: drive != nil, UserData: text(drive["user_data"])}
	system.MetaData, _ = drive["meta_data"].(object)
	system.NetworkData, _ = drive["network_data"].(object)
	return system
}

// rootDisk is the serial number of the first disk by name that the hints match. With no hints it is that of the
// smallest disk of at least 4 GiB.
func (m *Machine) rootDisk(n *node) (string, error) {
	usable, err := m.usableDisks(n)
	if err != nil {
		return "", err
	}
	slices.SortFunc(usable, func(a, b Disk) int { return strings.Compare(a.Name, b.Name) })
	hints, _ := n.instanceInfo["root_device"].(object)
	if len(hints) == 0 {
		hints, _ = n.properties["root_device"].(object)
	}
	if len(hints) == 0 {
		slices.SortStableFunc(usable, func(a, b Disk) int { return int(a.GiB - b.GiB) })
		hints = object{"size": ">= 4"}
	}
	for _, disk := range usable {
		bay := slices.IndexFunc(m.disks, func(other Disk) bool { return other.Serial == disk.Serial })
		if matched, err := matches(disk, bay, hints); matched || err != nil {
			return disk.Serial, err
		}
	}
	return "", fmt.Errorf("No suitable device was found for deployment using these hints %s", python(hints)) //nolint:staticcheck // the agent's words
}
