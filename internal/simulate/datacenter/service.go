package datacenter

import "slices"

// service boots the ramdisk only for a step that the conductor does not know by itself.
func (t *task) service() error {
	t.switchDeployInterface()
	t.wipeSteps()
	t.publishSteps()
	t.cacheHardware()
	t.recordStart()
	first := func() error {
		if err := t.checkSteps(); err != nil {
			return explain("Node failed to start the first service step", err)
		}
		return t.nextStep()
	}
	if t.noRamdisk || !slices.ContainsFunc(t.steps, func(s step) bool { return t.inAgent(s) || !t.offers(s) }) {
		t.noRamdisk = true
		return first()
	}
	return explain("Failed to prepare node "+t.n.uuid+" for service", t.bootAgent(func() error {
		t.refreshSteps()
		return first()
	}))
}

// finishServicing records success before it boots the system again, which can still fail.
func (t *task) finishServicing() error {
	t.wipeSteps()
	t.recordEnd()
	if t.next = 0; !t.noRamdisk {
		if err := t.bootInstance(); err != nil {
			return failure("Failed to tear down from service for node %s, reason: %v", t.n.uuid, err)
		}
	}
	t.cacheHardware()
	t.restoreDeployInterface()
	t.end(active)
	return nil
}

func (t *task) rescue() error {
	return explain("Failed to rescue", inOrder(t.switchOff, func() error {
		return t.bootAgent(func() error {
			if t.booted.alive() {
				t.booted.stop() // its API must not be open to the tenant's network
			}
			t.n.forgetRescuePassword()
			err := t.cleanUpRamdisk()
			if err == nil {
				t.end(rescued)
			}
			return err
		})
	}))
}

func (t *task) unrescue() error {
	t.n.forgetRescuePassword()
	if err := t.bootInstance(); err != nil {
		return explain("Failed to unrescue", err)
	}
	t.end(active)
	return nil
}

func (n *node) forgetRescuePassword() {
	delete(n.instanceInfo, "rescue_password")
	delete(n.instanceInfo, "hashed_rescue_password")
}
