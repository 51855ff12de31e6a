package datacenter

import (
	"cmp"
	"slices"
)

type provisionRequest struct {
	Target         string
	ConfigDrive    any
	CleanSteps     []step `json:"clean_steps"`
	DeploySteps    []step `json:"deploy_steps"`
	ServiceSteps   []step `json:"service_steps"`
	RescuePassword string `json:"rescue_password"`
	DisableRamdisk bool   `json:"disable_ramdisk"`
}

func (c *call) provision(n *node) (reply, error) {
	var r provisionRequest
	if err := c.decode(&r); err != nil {
		return reply{}, err
	}
	switch verb := r.Target; {
	case n.maintenance && (verb == "active" || verb == "rebuild"):
		return reply{}, n.errInMaintenance("provisioning")
	case !n.takes(verb) && !n.locked():
		return reply{}, n.errWrongState(verb)
	case verb == "clean" && len(r.CleanSteps) == 0, verb == "service" && len(r.ServiceSteps) == 0:
		return reply{}, invalid(`"%s_steps" is required when setting target provision state to %s`, verb, verb)
	case verb == "rescue" && r.RescuePassword == "":
		return reply{}, invalid(`A non-empty "rescue_password" is required when setting target provision state to rescue`)
	}
	for _, asked := range r.DeploySteps {
		if slices.Contains(c.config.DisallowedDeploySteps, asked.id()) {
			return reply{}, invalid("deploy step '%s' is not allowed. Disallowed by operator configuration [api]disallow_deploy_steps.", asked.id())
		}
	}
	if err := c.loadDriver(n); err != nil {
		return reply{}, err
	}
	if err := n.checkVerb(r.Target); err != nil {
		return reply{}, err
	}
	return accepted(c.newTask(n, c.caller).startVerb(r))
}

// checkVerb is what the conductor checks once it has the lock. Maintenance stops neither an undeploy nor a provide.
func (n *node) checkVerb(verb string) error {
	is := func(verbs ...string) bool { return slices.Contains(verbs, verb) }
	switch {
	case n.maintenance && is("deploy", "clean", "service", "rescue", "unrescue"):
		return n.errInMaintenance(verb)
	case n.protected && is("rebuild", "deleted", "undeploy"):
		return n.errProtected()
	case n.retired && is("provide"):
		return invalid("The providing operation can't be performed on node %s because it is retired.", n.uuid)
	case is("inspect") && n.uses("inspect") == "no-inspect":
		return n.unsupported("inspect")
	case is("rescue") && n.uses("rescue") == "no-rescue":
		return failure("Failed to rescue instance %s for node %s: Validation failed: %v", cmp.Or(n.instanceUUID, "None"), n.uuid, n.unsupported("rescue"))
	case is("manage", "provide", "adopt", "abort"):
		return nil
	}
	return n.checkDriverInfo()
}

func (t *task) startVerb(r provisionRequest) error {
	switch r.Target {
	case "manage":
		if t.n.state == enroll {
			t.begin(verifying, manageable, t.verifyBMC)
		} else {
			t.setState(t.n, manageable) // with no worker, so last_error stays
		}
	case "adopt":
		t.begin(adopting, active, t.adopt)
	case "inspect":
		t.begin(inspecting, manageable, t.inspect)
	case "provide":
		t.begin(cleaning, available, t.clean)
	case "clean":
		t.steps, t.noRamdisk = r.CleanSteps, r.DisableRamdisk
		t.begin(cleaning, manageable, t.clean)
	case "active", "deploy", "rebuild":
		return t.startDeploy(r)
	case "deleted", "undeploy":
		t.n.forget(agentURL)
		t.begin(deleting, available, t.tearDown)
	case "service":
		t.steps, t.noRamdisk = r.ServiceSteps, r.DisableRamdisk
		t.begin(servicing, active, t.service)
	case "rescue":
		t.n.forget(agentURL)
		t.n.instanceInfo["rescue_password"], t.n.instanceInfo["hashed_rescue_password"] = r.RescuePassword, mask
		t.begin(rescuing, rescued, t.rescue)
	case "unrescue":
		t.n.forget(agentURL)
		t.begin(unrescuing, active, t.unrescue)
	case "abort":
		return t.abort()
	}
	return nil
}

func (n *node) errInMaintenance(operation string) error {
	return invalid("The %s operation can't be performed on node %s because it's in maintenance mode.", operation, n.uuid)
}

func (n *node) errWrongState(verb string) error {
	return invalid(`The requested action "%s" can not be performed on node "%s" while it is in state "%s".`, verb, n.uuid, n.state)
}

// abort stops the work that the node waits for. A step that cannot be aborted runs to its end first.
func (t *task) abort() error {
	n := t.n
	if n.state == servicing.failed {
		if n.maintenance {
			return conflict(`Can not abort service on node "%s" while it is in maintenance mode.`, n.uuid)
		}
		t.flow = servicing
		t.finishAbort()
		return nil
	}
	running := n.task
	if current := running.current(); current != nil && !current.abortable() {
		running.abortAfterStep = true
		noted := current.document()
		noted["abort_after"], *running.stepField() = true, noted
		return nil
	}
	t.flow, t.steps, t.next = running.flow, running.steps, running.next
	t.finishAbort()
	return nil
}

// finishAbort moves the node to its failed state at once, and cleans up under the lock. Only an inspection's abort is
// written to the history.
func (t *task) finishAbort() {
	n, state := t.n, t.flow.failed
	reason := "By request, the " + cmp.Or(t.flow.stepKind, "rescue") + " operation was aborted"
	if current := t.current(); current != nil {
		reason += ` during or after the completion of step "` + current.id() + `"`
	}
	if t.flow == servicing {
		state = active
	}
	t.takeOver()
	t.setState(n, state)
	if n.lastError = reason; t.flow == inspecting {
		t.recordError("introspection", "Inspection was aborted by request.")
	}
	t.after(t.takes.Conductor, func() {
		// A BMC that does not answer leaves the machine as it is.
		switch t.flow {
		case cleaning:
			_ = t.tearDownCleaning()
			t.restoreDeployInterface()
		case servicing:
			_ = t.bootInstance()
		case inspecting:
			_ = t.tearDownInspection()
		case deploying:
			_ = t.cleanUpDeploy()
		default:
			n.forgetRescuePassword()
			_ = t.cleanUpRamdisk()
		}
		n.lastError = cmp.Or(n.lastError, reason)
		t.wipeSteps()
		n.forget(agentURL)
		t.release()
	})
}
