package datacenter

import (
	"slices"
	"strings"
)

// step is a clean, deploy or service step.
type step struct {
	Interface, Step string
	Args            object
	Priority        int
}

func (s step) id() string { return s.Interface + "." + s.Step }

// harmlessSteps are the agent's steps that change no disk, by the kind of work that offers them.
var harmlessSteps = map[string][]string{
	"clean":   {"erase_pstore", "clean_uefi_nvram", "burnin_cpu", "burnin_memory", "burnin_network", "burnin_gpu"},
	"service": {"inject_files", "burnin_cpu", "burnin_memory", "burnin_network", "burnin_gpu"},
}

func (s step) abortable() bool {
	isIronicsOwn := slices.ContainsFunc(deploySteps("direct", nil), func(own step) bool { return own.id() == s.id() })
	return isIronicsOwn || s.Interface == "raid" ||
		s.Interface == "deploy" && (strings.HasPrefix(s.Step, "erase_") || s.Step == "burnin_disk" || slices.Contains(harmlessSteps["clean"], s.Step))
}

func (s step) document() object {
	document := object{"interface": s.Interface, "step": s.Step, "priority": s.Priority, "abortable": s.abortable()}
	if s.Args != nil {
		document["args"] = s.Args
	}
	return document
}

// inAgent reports whether the agent, and not the conductor, offers and runs a clean or service step.
func (t *task) inAgent(s step) bool {
	return s.Interface == "deploy" || s.Interface == "raid" && t.n.uses("raid") == "agent"
}

// offers reports whether the node has a clean or service step.
func (t *task) offers(s step) bool {
	switch s.id() {
	case "deploy.erase_devices", "deploy.erase_devices_metadata", "deploy.erase_devices_express", "deploy.burnin_disk":
		return t.flow == cleaning
	case "raid.create_configuration", "raid.delete_configuration":
		return t.n.uses("raid") != "no-raid"
	case "bios.apply_configuration", "firmware.update":
		return t.n.uses(s.Interface) == "redfish"
	case "power.power_on", "power.power_off", "power.reboot":
		return true
	}
	return s.Interface == "deploy" && slices.Contains(harmlessSteps[t.flow.stepKind], s.Step)
}

func (t *task) checkSteps() error {
	for _, s := range t.steps {
		if !t.offers(s) || t.noRamdisk && t.inAgent(s) {
			return invalid("node does not support this %s step: %s", t.flow.stepKind, python(s.document()))
		}
	}
	return nil
}

// current is the step that has begun last, or nil.
func (t *task) current() *step {
	if t.next == 0 {
		return nil
	}
	return &t.steps[t.next-1]
}

func (t *task) stepField() *object { return t.n.field(t.flow.stepKind + "_step").(*object) }

// publishSteps puts the task's steps into driver_internal_info.
func (t *task) publishSteps() {
	documents := make([]any, len(t.steps))
	for i, s := range t.steps {
		documents[i] = s.document()
	}
	t.n.internal[t.flow.stepKind+"_steps"] = documents
}

func (t *task) wipeSteps() {
	if t.flow.stepKind == "" {
		return
	}
	*t.stepField(), t.n.internal[t.flow.stepKind+"_steps"] = nil, nil
	t.n.forget(t.flow.stepKind + "_step_index")
	if t.flow == deploying {
		t.n.forget(stepsValidated)
	}
	if !t.hasFastTrack(t.n) || t.n.lastError != "" || t.flow == servicing {
		t.n.forget(agentURL)
	}
}

// nextStep begins the next step, or ends the task after the last. Each step calls it again when it is done.
func (t *task) nextStep() error {
	switch {
	case t.abortAfterStep:
		t.finishAbort()
		return nil
	case t.next < len(t.steps):
	case t.flow == cleaning:
		return t.finishCleaning()
	case t.flow == servicing:
		return t.finishServicing()
	default:
		return t.finishDeploy()
	}
	s := t.steps[t.next]
	*t.stepField(), t.n.internal[t.flow.stepKind+"_step_index"] = s.document(), t.next
	t.next++
	err := t.runStep(s)
	if err == nil {
		return nil
	}
	t.recordFailedStep(s.Step)
	if t.flow == deploying {
		return failure("Deploy step %s failed: %v.", s.id(), err)
	}
	return failure("Node %s failed step %s: %v", t.n.uuid, python(s.document()), err)
}

func (t *task) runStep(s step) error {
	switch {
	case t.flow == deploying && s.Interface == "deploy":
		return t.runDeployStep(s)
	case s.Interface == "raid":
		return t.runRAIDStep(s)
	case s.Interface == "bios":
		return t.applyBIOS(s)
	case s.Interface == "firmware":
		return t.flash(s)
	case s.Interface == "power":
		action := map[string]string{"power_on": powerOn, "power_off": powerOff, "reboot": reboot}[s.Step]
		return t.proceed(t.changePower(action))
	}
	return t.delegate(s, nil, func(m *Machine) *command {
		if s.Step == "erase_devices" || strings.HasPrefix(s.Step, "erase_devices_") {
			// An express erase finds no NVMe disk here, and falls back to metadata.
			return t.erase(m, s.Step == "erase_devices")
		} else if test := t.burnIn(m, s); test != nil {
			return test
		}
		return &command{takes: t.takes.Step, run: func() error { return nil }}
	})
}

// proceed goes on to the next step, unless the current one has failed.
func (t *task) proceed(err error) error {
	if err == nil {
		t.then(t.nextStep)
	}
	return err
}

// delegate has the agent run a step. hook, if not nil, is what the conductor does when that has succeeded.
func (t *task) delegate(s step, hook func(), prepare func(*Machine) *command) error {
	if !t.booted.alive() {
		return t.n.errNoAgent()
	}
	c := prepare(t.booted.machine)
	t.booted.start(t.caller, c)
	t.await(c.takes, func() bool { return c.done && t.booted.alive() }, func() error {
		if c.err != nil {
			kind := t.flow.stepKind
			return failure("%s step %s failed on node %s. %v", strings.ToUpper(kind[:1])+kind[1:], s.id(), t.n.uuid, c.err)
		}
		if hook != nil {
			hook()
		}
		return t.nextStep()
	})
	return nil
}
