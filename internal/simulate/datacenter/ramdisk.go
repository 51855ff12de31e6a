package datacenter

// offer makes the machine boot a medium, by virtual CD or over the network as the node's boot interface does.
func (t *task) offer(boot medium, persistent bool) error {
	m, err := t.reach(t.n)
	if err != nil {
		return err
	}
	if t.n.uses("boot") != "redfish-virtual-media" {
		m.netboot = boot
		m.setBootDevice(networkDevice, persistent)
		return nil
	}
	boot.served = servedAs("boot", t.n)
	m.eject(t.caller)
	m.insert(t.caller, boot)
	m.setBootDevice(cdDevice, persistent)
	return nil
}

// removeBootMedium ejects whatever a virtual CD drive holds, be it somebody's data image.
func (t *task) removeBootMedium() error {
	m, err := t.reach(t.n)
	if err != nil {
		return err
	}
	if m.netboot = (medium{}); t.n.uses("boot") == "redfish-virtual-media" {
		m.eject(t.caller)
	}
	return nil
}

// bootAgent restarts the machine into the ramdisk, and goes on when the agent has called back.
func (t *task) bootAgent(resume func() error) error {
	if err := t.offer(medium{name: string(Ramdisk), agentFor: t.n.uuid}, false); err != nil {
		return err
	}
	if err := t.changePower(reboot); err != nil {
		return err
	}
	m, _ := t.reach(t.n) // it has just answered
	t.booted = m.agent
	t.await(t.takes.Boot, t.booted.alive, func() error {
		t.n.agent, t.n.internal[agentURL] = t.booted, "http://"+m.Name+".invalid:9999"
		return resume()
	})
	return nil
}

// fastTrack reports whether the node's agent still runs and may be used again. That agent is on the machine that
// booted it, even if the node's BMC address now leads to another.
func (t *task) fastTrack() bool {
	n := t.n
	if !t.profile.FastTrack || n.lastError != "" || t.flow == servicing || n.internal[agentURL] == nil || !n.agent.alive() {
		return false
	}
	m, err := t.reach(n)
	return err == nil && m.on
}

// refreshSteps notes that the agent has listed its steps. Ironic does so before any of them runs.
func (t *task) refreshSteps() {
	t.booted = t.n.agent
	t.n.internal["agent_cached_"+t.flow.stepKind+"_steps_refreshed"] = t.stampText()
}

// prepareInstance makes the machine's next boots those of the deployed system.
func (t *task) prepareInstance() error {
	if t.n.uses("deploy") == "ramdisk" {
		iso := text(t.n.instanceInfo["boot_iso"])
		if _, err := t.download(iso); err != nil {
			return err
		}
		return t.offer(medium{name: iso, system: t.system(iso)}, true)
	}
	if err := t.removeBootMedium(); err != nil {
		return err
	}
	m, _ := t.reach(t.n) // it has just answered
	m.setBootDevice(diskDevice, true)
	return nil
}

// bootInstance restarts the machine into the deployed system.
func (t *task) bootInstance() error { return inOrder(t.switchOff, t.prepareInstance, t.switchOn) }

// inOrder stops at the first error.
func inOrder(actions ...func() error) error {
	for _, action := range actions {
		if err := action(); err != nil {
			return err
		}
	}
	return nil
}

// explain puts words in front of an error, if there is one.
func explain(words string, err error) error {
	if err == nil {
		return nil
	}
	return failure("%s: %v", words, err)
}
