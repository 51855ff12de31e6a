package datacenter

import (
	"slices"
	"strings"
)

// customStep is the deploy step that the agent offers to custom-agent. It writes a system whose ImageURL is this name.
const customStep = "install_custom"

// stepsValidated is the key in driver_internal_info that says that the agent offers all of an install's steps.
const stepsValidated = "steps_validated"

// switchDeployInterface replaces autodetect with the interface that it chooses, in the node's own field.
func (t *task) switchDeployInterface() {
	if n := t.n; n.uses("deploy") == "autodetect" {
		n.internal[originalDeploy], *n.ownInterface("deploy") = *n.ownInterface("deploy"), "direct"
	}
}

func (t *task) restoreDeployInterface() {
	if original := text(t.n.internal[originalDeploy]); original != "" {
		*t.n.ownInterface("deploy") = original
		t.n.forget(originalDeploy)
	}
}

// checkImageInfo is the validation of the deploy interface, which does not contact the image's server.
func (n *node) checkImageInfo() error {
	has := func(key string) bool { return text(n.instanceInfo[key]) != "" }
	switch kind := n.uses("deploy"); {
	case kind == "custom-agent":
	case kind == "ramdisk" && !has("boot_iso"):
		return invalid("Cannot validate image information for node %s because one or more parameters are missing from its instance_info", n.uuid)
	case kind == "ramdisk":
	case !has("image_source"):
		return invalid("Node %s failed to validate deploy image info. Some parameters were missing. Missing are: ['instance_info.image_source']", n.uuid)
	case has("image_os_hash_value") != has("image_os_hash_algo"), !has("image_os_hash_value") && !has("image_checksum"):
		return invalid(`image_source's "image_checksum", or "image_os_hash_algo" and "image_os_hash_value" must be provided in instance_info for node %s`, n.uuid)
	}
	return nil
}

func (n *node) noteImageType() (hasImage bool) {
	if hasImage = text(n.instanceInfo["image_source"]) != ""; hasImage {
		n.instanceInfo["image_type"] = "whole-disk"
	}
	return hasImage
}

func (t *task) startDeploy(r provisionRequest) error {
	n := t.n
	if !n.noteImageType() && r.Target == "rebuild" {
		return failure("cannot access local variable 'auto_lessee' where it is not associated with a value") // a bug of Ironic's
	}
	t.switchDeployInterface()
	if err := n.checkImageInfo(); err != nil {
		return invalid("Failed to validate deploy or power info for node %s: %v", n.uuid, err)
	}
	t.steps = deploySteps(n.uses("deploy"), r.DeploySteps)
	t.begin(deploying, active, func() error {
		t.wipeSteps()
		if r.ConfigDrive != nil {
			n.instanceInfo["configdrive"] = r.ConfigDrive
		}
		if err := t.prepareDeploy(); err != nil {
			return explain("Failed to prepare to deploy", err)
		}
		t.publishSteps()
		t.recordStart()
		return t.nextStep()
	})
	return nil
}

// deploySteps merges the caller's steps with the interface's own. Priority 0 turns a step off.
func deploySteps(kind string, requested []step) []step {
	own := func(name string, priority int) step { return step{Interface: "deploy", Step: name, Priority: priority} }
	steps := []step{own("deploy", 100)}
	if kind != "ramdisk" {
		steps = append(steps, own("prepare_instance_boot", 60), own("tear_down_agent", 40), own("switch_to_tenant_network", 30), own("boot_instance", 20))
	}
	if kind != "ramdisk" && kind != "custom-agent" {
		steps = append(steps, own("write_image", 80))
	}
	for _, s := range requested {
		if steps = slices.DeleteFunc(steps, func(other step) bool { return other.id() == s.id() }); s.Priority > 0 {
			steps = append(steps, s)
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return b.Priority - a.Priority })
	return steps
}

// prepareDeploy powers the machine off before it looks for the image.
func (t *task) prepareDeploy() error {
	n := t.n
	if !t.fastTrack() || n.uses("deploy") == "ramdisk" {
		if err := t.switchOff(); err != nil {
			return err
		}
	}
	if kind := n.uses("deploy"); kind == "ramdisk" || kind == "custom-agent" {
		return nil
	}
	source := text(n.instanceInfo["image_source"])
	_, err := t.download(source)
	if err == nil {
		n.instanceInfo["image_url"] = source
	}
	return err
}

func (t *task) runDeployStep(s step) error {
	switch s.Step {
	case "deploy":
		return t.reachAgentOrBootISO()
	case "write_image", customStep:
		custom := strings.TrimPrefix(s.Step, "write_image")
		return t.delegate(s, nil, func(m *Machine) *command { return t.writeImage(m, custom) })
	case "erase_devices_metadata":
		return t.delegate(s, nil, func(m *Machine) *command { return t.erase(m, false) })
	case "prepare_instance_boot":
		return t.proceed(t.prepareInstance())
	case "tear_down_agent":
		return t.proceed(t.tearDownAgent())
	case "switch_to_tenant_network":
		return t.proceed(nil)
	case "boot_instance":
		return t.proceed(t.switchOn())
	}
	return invalid("node does not support this deploy step: %s", python(s.document()))
}

func (t *task) reachAgentOrBootISO() error {
	switch {
	case t.n.uses("deploy") == "ramdisk":
		return t.proceed(t.bootInstance())
	case !t.fastTrack():
		return t.bootAgent(func() error {
			t.refreshSteps()
			return t.nextStep()
		})
	case t.agentAnswers():
		t.refreshSteps()
		return t.proceed(nil)
	case t.n.internal[agentURL] != nil:
		return t.n.errNoAgent()
	}
	t.awaitTimeout()
	return nil
}

// tearDownAgent has the agent shut its own machine down. That leaves agent_url and power_state as they are.
func (t *task) tearDownAgent() error {
	if t.booted.alive() && t.n.disablePowerOff {
		t.booted.stop()
	} else if t.booted.alive() {
		t.booted.machine.powerOff(t.caller, true)
	}
	if m, err := t.reach(t.n); err == nil && !m.on {
		return nil
	}
	return t.switchOff()
}

// cleanUpDeploy follows a deploy that has failed or been aborted, and begins an undeploy.
func (t *task) cleanUpDeploy() error {
	err := inOrder(t.cleanUpRamdisk, t.removeBootMedium)
	if err == nil && t.n.disablePowerOff {
		return t.changePower(reboot)
	}
	return err
}

// failDeploy records the error before it cleans up. So where the clean-up cuts the power, that clears last_error, and
// only the history has the reason.
func (t *task) failDeploy(reason string) {
	t.recordError(deploying.working, reason)
	if t.current() != nil {
		_ = t.cleanUpDeploy() // the BMC may be why the deploy failed
	}
	t.wipeSteps()
	t.end(deploying.failed)
}

func (t *task) finishDeploy() error {
	t.recordEnd()
	t.wipeSteps()
	t.end(active)
	return nil
}

// tearDown clears the instance before cleaning begins, and even if it fails itself.
func (t *task) tearDown() error {
	n := t.n
	t.switchDeployInterface()
	err := inOrder(t.cleanUpDeploy, t.switchOff)
	n.instanceInfo, n.instanceUUID, n.deployStep, n.internal["deploy_steps"] = object{}, "", nil, nil
	n.forget("deploy_step_index")
	if err != nil {
		return explain("Failed to tear down", err)
	}
	t.begin(cleaning, available, t.clean)
	return nil
}

// adopt changes no power and no disk. It does set the boot device.
func (t *task) adopt() error {
	t.n.noteImageType()
	t.switchDeployInterface()
	if err := t.prepareInstance(); err != nil {
		t.restoreDeployInterface()
		t.n.power = ""
		return failure("Error while attempting to adopt node %s: %v.", t.n.uuid, err)
	}
	t.end(active)
	return nil
}
