package datacenter

import "strings"

// offer makes the machine boot a medium, by virtual CD or over the network as the node's boot interface does.
func (t *task) offer(boot medium, persistent bool) error {
	m, err := t.reach(t.n)
	if err != nil {
		return err
	}
	persistent = persistent || t.n.driverInfo["force_persistent_boot_device"] == "Always"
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

// cutPowerForCD comes before a ramdisk's CD goes in or out. It fails for a node with disable_power_off.
func (t *task) cutPowerForCD() error {
	if t.n.uses("boot") != "redfish-virtual-media" {
		return nil
	}
	return t.changePower(powerOff)
}

// bootAgent restarts the machine into the ramdisk, and goes on when the agent has called back.
func (t *task) bootAgent(resume func() error) error {
	if err := t.cutPowerForCD(); err != nil {
		return err
	}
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

// cleanUpRamdisk does nothing under fast track. Otherwise it cuts the power of a machine that boots by virtual media,
// even after a failure or in a rescue.
func (t *task) cleanUpRamdisk() error {
	switch {
	case t.n.uses("boot") != "redfish-virtual-media":
		return t.removeBootMedium()
	case t.fastTrack():
		return nil
	}
	return inOrder(t.cutPowerForCD, t.removeBootMedium)
}

// agentAnswers reports whether an agent runs at agent_url. It is on the machine that booted it, even if the node's BMC
// address now leads to another.
func (t *task) agentAnswers() bool { return t.n.internal[agentURL] != nil && t.n.agent.alive() }

// awaitTimeout waits for an agent that will not call.
func (t *task) awaitTimeout() { t.await(t.takes.Heartbeat, func() bool { return false }, nil) }

func (n *node) errNoAgent() error {
	return failure("Connection to agent failed: Failed to connect to the agent running on node %s", n.uuid)
}

// refreshSteps notes that the agent has listed its steps. Ironic does so before any of them runs.
func (t *task) refreshSteps() {
	t.booted = t.n.agent
	t.n.internal["agent_cached_"+t.flow.stepKind+"_steps_refreshed"] = t.stampText()
	if t.flow == deploying {
		t.n.internal[stepsValidated] = true
	}
}

// prepareInstance makes the machine's next boots those of the deployed system.
func (t *task) prepareInstance() error {
	if t.n.uses("deploy") == "ramdisk" {
		iso, _, _ := strings.Cut(text(t.n.instanceInfo["boot_iso"]), "#")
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
