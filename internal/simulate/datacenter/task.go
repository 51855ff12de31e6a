package datacenter

import "time"

// Keys of driver_internal_info.
const (
	agentURL       = "agent_url"
	originalDeploy = "original_deploy_interface"
)

// task is the conductor's work on one node for one caller. Each of its stages does what Ironic does in one stretch
// under the lock, and schedules the next.
type task struct {
	*Datacenter
	n      *node
	caller string
	flow   flow

	steps []step
	// next is the index of the step after the current one.
	next int
	// noRamdisk runs the steps without booting the agent.
	noRamdisk      bool
	abortAfterStep bool
	// booted is the agent that the task has booted last.
	booted *agent
	// over drops the task's pending stages.
	over bool
}

func (d *Datacenter) newTask(n *node, caller string) *task {
	return &task{Datacenter: d, n: n, caller: caller}
}

func (t *task) after(delay time.Duration, stage func()) {
	t.schedule(delay, func() {
		if !t.over && !t.n.gone {
			stage()
			t.save(t.n)
		}
	})
}

// briefly holds the lock for work that leaves the provision state alone.
func (t *task) briefly(takes time.Duration, work func()) {
	t.n.reservation, t.n.lastError = conductorHost, ""
	t.after(takes, func() {
		work()
		t.n.reservation = ""
	})
}

// takeOver locks the node, and drops the task that was waiting on it.
func (t *task) takeOver() {
	if former := t.n.task; former != nil && former != t {
		former.over = true
	}
	t.n.task, t.n.reservation = t, conductorHost
}

func (t *task) begin(f flow, target string, first func() error) {
	t.takeOver()
	t.flow, t.n.targetState, t.n.lastError = f, target, ""
	t.setState(t.n, f.working)
	t.then(first)
}

// then runs a stage after a stretch under the lock. An error fails the task.
func (t *task) then(stage func() error) {
	t.after(t.takes.Conductor, func() {
		if err := stage(); err != nil {
			t.fail(err.Error())
		}
	})
}

func (t *task) release() { t.over, t.n.task, t.n.reservation = true, nil, "" }

func (t *task) end(state string) {
	t.setState(t.n, state)
	t.release()
}

// await releases the lock until ready is true, which it expects after a delay. In maintenance Ironic ignores
// heartbeats and timeouts, so the work stands still.
func (t *task) await(expected time.Duration, ready func() bool, resume func() error) {
	n, deadline := t.n, t.now.Add(expected+t.takes.Timeout)
	if n.reservation = ""; n.state != t.flow.waiting {
		t.setState(n, t.flow.waiting)
	}
	var look func()
	look = func() {
		switch {
		case n.locked() || n.maintenance && t.flow != inspecting:
		case ready():
			n.reservation = conductorHost
			t.setState(n, t.flow.working)
			t.then(resume)
			return
		case t.booted.alive() && t.flow != inspecting:
			deadline = t.now.Add(t.takes.Timeout)
		case !t.now.Before(deadline):
			t.setState(n, t.flow.failed)
			t.fail(t.flow.timedOut)
			return
		}
		t.after(t.takes.Heartbeat, look)
	}
	t.after(expected, look)
}

// fail is the flow's error handler.
func (t *task) fail(reason string) {
	n, kind := t.n, t.flow.working
	switch t.flow {
	case cleaning, servicing:
		t.failSteps(reason)
		return
	case deploying:
		t.failDeploy(reason)
		return
	case inspecting:
		_ = t.tearDownInspection()
		kind = "introspection"
	case rescuing, unrescuing:
		n.forgetRescuePassword()
		kind = "rescue"
	case verifying:
		kind = "verify"
	case deleting:
		kind = "unprovision"
	case adopting:
		kind = "adoption"
	}
	t.recordError(kind, reason)
	t.end(t.flow.failed)
}

// failSteps ends a cleaning or a servicing. If a step had begun, the node goes into maintenance.
// The list of steps stays in driver_internal_info.
func (t *task) failSteps(reason string) {
	n := t.n
	if t.current() != nil {
		n.maintenance, n.fault = true, t.flow.stepKind+" failure"
		if n.maintenanceReason == "" {
			n.maintenanceReason = reason
		}
	}
	if t.flow == cleaning {
		_ = t.tearDownCleaning() // the BMC may be why the work failed
	} else if t.current() == nil {
		_ = t.bootInstance()
	} else {
		_ = t.cleanUpRamdisk()
	}
	*t.stepField() = nil
	n.forget(t.flow.stepKind+"_step_index", agentURL)
	t.recordError(t.flow.working, reason)
	t.restoreDeployInterface()
	t.end(t.flow.failed)
}

func (t *task) verifyBMC() error {
	m, err := t.reach(t.n)
	if err != nil {
		return failure("Failed to get power state for node %s. Error: %v", t.n.uuid, err)
	}
	t.n.power = m.powerState()
	t.cacheHardware()
	t.end(manageable)
	return nil
}
