package datacenter

import "slices"

func (t *task) manual() bool { return t.n.targetState == manageable }

func (t *task) cleansAutomatically() bool {
	if own := t.n.automatedClean; own != nil {
		return *own
	}
	return !t.profile.NoAutomatedCleaning
}

// automatedSteps are the agent's steps to which the site gives a priority. The ramdisk interface cleans as direct does.
func (t *task) automatedSteps() []step {
	if t.profile.CleansMetadataOnly {
		return []step{{Interface: "deploy", Step: "erase_devices_metadata", Priority: 10}}
	}
	return []step{{Interface: "deploy", Step: "erase_devices_metadata", Priority: 99}, {Interface: "deploy", Step: "erase_devices", Priority: 10}}
}

func (t *task) clean() error {
	n := t.n
	if !t.manual() && !t.cleansAutomatically() {
		// A retired node becomes available too.
		t.restoreDeployInterface()
		t.end(available)
		return nil
	}
	t.switchDeployInterface()
	t.wipeSteps()
	if t.manual() {
		t.publishSteps()
		needsRamdisk := func(s step) bool { return s.Interface != "bios" && s.Interface != "power" || !t.offers(s) }
		t.noRamdisk = t.noRamdisk || !slices.ContainsFunc(t.steps, needsRamdisk)
	}
	t.cacheHardware()
	if !t.noRamdisk {
		n.internal["agent_erase_devices_iterations"], n.internal["agent_erase_devices_zeroize"] = 1, true
		if t.profile.NoShredPasses {
			n.internal["agent_erase_devices_iterations"], n.internal["agent_erase_devices_zeroize"] = 0, false
		}
		if !t.fastTrack() {
			// A cleaning that has to wait for the agent records no start.
			return explain("Failed to prepare node "+n.uuid+" for cleaning", t.bootAgent(func() error {
				t.refreshSteps()
				if err := t.settleCleanSteps(); err != nil {
					return explain("Node failed to start the first cleaning step", err)
				}
				return t.nextStep()
			}))
		} else if !t.agentAnswers() {
			t.awaitTimeout()
			return nil
		}
		t.refreshSteps()
	}
	if err := t.settleCleanSteps(); err != nil {
		return explain("Cannot clean node "+n.uuid, err)
	}
	t.recordStart()
	return t.nextStep()
}

// settleCleanSteps fixes the list of steps. Ironic silently drops a hold from a manual cleaning.
func (t *task) settleCleanSteps() error {
	if !t.manual() {
		t.steps = t.automatedSteps()
	}
	t.steps = slices.DeleteFunc(t.steps, func(s step) bool { return s.Step == "hold" })
	if err := t.checkSteps(); err != nil {
		return err
	}
	t.publishSteps()
	return nil
}

func (t *task) finishCleaning() error {
	t.wipeSteps()
	if t.next = 0; !t.noRamdisk {
		if err := t.tearDownCleaning(); err != nil {
			return failure("Failed to tear down from cleaning for node %s, reason: %v", t.n.uuid, err)
		}
	}
	t.cacheHardware()
	t.recordEnd()
	t.restoreDeployInterface()
	if t.manual() || t.n.retired {
		t.end(manageable)
	} else {
		t.end(available)
	}
	return nil
}

// tearDownCleaning means to leave the machine on for fast track, and after a step has failed.
func (t *task) tearDownCleaning() error {
	switch {
	case t.fastTrack() || t.n.fault == "clean failure":
		return t.cleanUpRamdisk()
	case t.n.disablePowerOff:
		return inOrder(t.cleanUpRamdisk, t.switchOn)
	}
	return inOrder(t.switchOff, t.cleanUpRamdisk)
}
