package datacenter

import (
	"cmp"
	"fmt"
	"strings"
)

// The targets of a power request.
const (
	powerOn      = "power on"
	powerOff     = "power off"
	reboot       = "rebooting"
	softPowerOff = "soft power off"
	softReboot   = "soft rebooting"
)

const (
	powerFault     = "power failure"
	maxSyncRetries = 3
)

func (m *Machine) powerState() string {
	if m.on {
		return powerOn
	}
	return powerOff
}

func outcomeOf(action string) string {
	if strings.HasSuffix(action, powerOff) {
		return powerOff
	}
	return powerOn
}

func (c *call) setPower(n *node) (reply, error) {
	var body struct{ Target string }
	if err := c.decode(&body); err != nil {
		return reply{}, err
	}
	action, takes := body.Target, c.takes.Conductor
	switch action {
	case softPowerOff, softReboot:
		takes += c.takes.Shutdown
	case powerOn, powerOff, reboot:
	default:
		return reply{}, n.errWrongState(action)
	}
	if n.in(cleaning.working, cleaning.waiting) {
		return reply{}, n.errWrongState(action)
	} else if outcomeOf(action) == powerOff && n.disablePowerOff {
		return reply{}, errKeptOn(action)
	}
	if err := cmp.Or(c.loadDriver(n), n.checkDriverInfo()); err != nil {
		return reply{}, err
	}
	n.targetPower = outcomeOf(action)
	t := c.newTask(n, c.caller)
	t.briefly(takes, func() { _ = t.changePower(action) }) // a failure is in last_error
	return accepted(nil)
}

func errKeptOn(action string) error { return conflict("Failed to set node power state to %s.", action) }

// changePower skips a power-on or power-off that is not needed, and then leaves last_power_state_change alone.
func (t *task) changePower(action string) error {
	n, outcome, restarts := t.n, outcomeOf(action), strings.HasSuffix(action, reboot)
	if n.targetPower = ""; outcome == powerOff && n.disablePowerOff {
		return errKeptOn(action)
	}
	m, err := t.reach(n)
	if err != nil && !restarts {
		t.recordError("UNKNOWN", fmt.Sprintf("Failed to change power state to '%s': %v", action, err))
		return err
	}
	if action != powerOn {
		n.forget(agentURL)
	}
	if !restarts && m.powerState() == outcome {
		n.power, n.lastError = outcome, ""
		return nil
	}
	if !n.failed() {
		n.lastError = ""
	}
	n.internal["last_power_state_change"] = t.stampText()
	if err != nil {
		t.recordError("UNKNOWN", fmt.Sprintf("Failed to change power state to '%s' by '%s': %v", outcome, action, err))
		return err
	}
	if action != powerOn {
		m.powerOff(t.caller, strings.HasPrefix(action, "soft"))
	}
	if outcome == powerOn {
		m.powerOn(t.caller)
	}
	n.power = outcome
	return nil
}

// switchOff and switchOn surround a change of boot device. A node with disable_power_off is reset in place of both.
func (t *task) switchOff() error {
	if t.n.disablePowerOff {
		return nil
	}
	return t.changePower(powerOff)
}

func (t *task) switchOn() error {
	if t.n.disablePowerOff {
		return t.changePower(reboot)
	}
	return t.changePower(powerOn)
}

// syncPower is Ironic's periodic comparison of each node's power with its machine's.
func (d *Datacenter) syncPower() {
	d.schedule(d.takes.PowerSync, d.syncPower)
	for _, n := range d.db.nodes {
		skipped := n.locked() || n.in(enroll, deploying.waiting, cleaning.waiting, adopting.failed)
		if !skipped && d.newTask(n, ByIronic).syncNode() {
			d.save(n)
		}
	}
}

func (t *task) syncNode() (changed bool) {
	n := t.n
	if n.maintenance && n.fault != powerFault {
		return false
	}
	m, err := t.reach(n)
	if err == nil && !n.maintenance && n.health != m.health {
		n.health = m.health
		t.save(n)
	}
	switch {
	case n.maintenance && err != nil:
		return false
	case n.maintenance:
		n.power, n.maintenance, n.maintenanceReason, n.fault = m.powerState(), false, "", ""
		return true
	case err == nil && (n.power == "" || n.power == m.powerState()):
		// Ironic counts on the history to keep the error, and so clears last_error only where there is one.
		changed = n.power == "" || n.lastError != "" && !t.profile.NoHistory
		if n.power, n.failedSyncs = m.powerState(), 0; !t.profile.NoHistory {
			n.lastError = ""
		}
		return changed
	}
	n.failedSyncs++
	switch {
	case n.failedSyncs > maxSyncRetries:
		t.giveUpSync(m, err)
	case err != nil:
		return false
	case t.profile.AcceptsPowerChanges || n.disablePowerOff:
		n.power = m.powerState()
	default:
		_ = t.changePower(n.power) // the BMC has just answered
	}
	return true
}

func (t *task) giveUpSync(m *Machine, err error) {
	n, actual, cause := t.n, "", ""
	if err == nil {
		actual = m.powerState()
	} else {
		cause = " Error: " + err.Error()
	}
	shown := cmp.Or(actual, "None")
	t.recordError("monitoring", fmt.Sprintf("During sync_power_state, max retries exceeded for node %s, node state %s does not match expected "+
		"state '%s'. Updating DB state to '%s' Switching node to maintenance mode.%s", n.uuid, shown, cmp.Or(n.power, "None"), shown, cause))
	n.power, n.maintenance, n.maintenanceReason, n.fault = actual, true, n.lastError, powerFault
}
