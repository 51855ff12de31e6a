package simulate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file is what users do when an error tells them to.

// heed does what an error advises, where that is more than to apply again.
func (e *ending) heed(ctx context.Context, a *actor, address terraform.Address, message app.Message, round int) {
	says := func(words string) bool { return strings.Contains(message.Detail, words) }
	createsFirst, deposed := a.declared[address].yes("create-first"), a.currentState().Deposed[address].Instance
	switch {
	case says("create_before_destroy has deposed") && deposed != nil:
		e.liftFlagsOfDeposed(ctx, a, address)
		e.liftFlags(ctx, a) // the error may be about its successor
	case says("until both claims are gone") && deposed != nil && a.declared[address] != nil:
		attributes := a.declared[address]
		e.do(ctx, a.name, "remove", address, nil)
		e.do(ctx, a.name, "apply", "", nil)
		e.do(ctx, a.name, "apply", "", nil)
		e.do(ctx, a.name, "set", address, attributes)
	case createsFirst && (says("Remove create_before_destroy") || failedStep(message) == "find a host"):
		e.do(ctx, a.name, "set", address, Arguments{"create-first": ""})
	case says("apply with -replace again"):
		e.do(ctx, a.name, "apply", "", Arguments{"replace": string(address)})
	case says("from state and import it"):
		e.forget(a, address)
		e.do(ctx, a.name, "import", address, nil)
	case bindingInTheWay.MatchString(message.Detail):
		e.unbind(ctx, bindingInTheWay.FindStringSubmatch(message.Detail)[1])
	case message.Failure != nil && message.Failure.Kind == step.Exists && says("import {"):
		e.do(ctx, a.name, "import", address, nil)
	case says("Destroy the holds first") && round > 0:
		found := holdInTheWay.FindStringSubmatch(message.Detail)
		a.noteStray("hold.stray", terraform.Hold{Spec: hold.Spec{Host: spec.ID{Namespace: hostNamespace, Name: found[1]}, Key: found[2]}})
	case says("If no state has that rescue") && round > 0:
		e.importRescue(a, message.Detail)
	case says("The claim did not start this deploy"), says("To put the claim's own system back"),
		says("If the system is damaged") && e.isDamagedByHand(a, address):
		e.do(ctx, a.name, "set", address, Arguments{"reprovision": "advised" + strconv.Itoa(round)})
	case says(`reprovision_mode = "clean"`):
		e.do(ctx, a.name, "set", address, Arguments{"mode": "clean"})
	case says("Name the system's disk in the claim"):
		e.enableCleaning(ctx)
	case says("so its release does not begin") && (says("release a claim") || says("already holds host")) && round > 1, says("destroy it by itself first") && round > 0:
		attributes := a.declared[address]
		e.do(ctx, a.name, "remove", address, nil)
		e.applyAndHeed(ctx, a, 0) // as in the first round, so that this case does not call itself
		e.do(ctx, a.name, "set", address, attributes)
	case says("paused = false on the baremetal_host") && kindOf(address) == "host":
		e.do(ctx, a.name, "set", address, a.removed[address].with(a.declared[address]).with(Arguments{"paused": ""}))
	case says("protected = false"), says("paused = false"), says("detached = false"):
		e.liftFlags(ctx, a)
	case says("remove it from state"), says("remove the claim from state"):
		e.forget(a, address)
	case says("has no host, and max_unavailable") && round > 1:
		e.ungroupHostless(ctx, a)
	case says("Have it ejected at the BMC"):
		for _, machine := range e.machines {
			if strings.Contains(message.Summary, "/"+machine+" ") {
				e.do(ctx, person, "eject", terraform.Address(machine), nil)
			}
		}
	case says("destroy the baremetal_manager"):
		e.do(ctx, successor, "destroy", "", nil)
	case says("parks the host by giving its node the trait") && round > 1:
		e.parkUnfinishedReleases(ctx)
	case says("remove take_over_from"):
		e.do(ctx, a.name, "remove", address, nil)
		e.enrolLostHosts()
	}
	if says("enrol more hosts") && round > 1 {
		e.enrolLostHosts()
	}
	// The former claims have had the first round to take their hosts back.
	if (says("unpark_trigger") || says("parked") || says("parks the host")) && round > 0 {
		e.unparkHosts(ctx, round)
	}
}

// isDamagedByHand reports whether a look at the claim's machine would show that a person has destroyed or replaced its system.
func (e *ending) isDamagedByHand(a *actor, address terraform.Address) bool {
	e.judge.enter()
	defer e.judge.leave()
	state, _ := a.currentState().Objects[address].Instance.(terraform.ClaimState)
	return slices.ContainsFunc(e.judge.machines, func(m *machineFacts) bool {
		t := m.tenure
		if t != nil && t.holder == (holder{}) {
			return m.Name == state.Host.Name && t.deployedUnder != ""
		}
		return t != nil && t.holder == holder{a.name, address} && t.meddledWith && (t.system == nil || t.replaced)
	})
}

// liftFlagsOfDeposed stands for importing a deposed claim so that an update can reach it. The judge knows a claim by its
// address, so the deposed one borrows that address for one apply.
func (e *ending) liftFlagsOfDeposed(ctx context.Context, a *actor, address terraform.Address) {
	state := a.currentState().Clone()
	successor := state.Objects[address]
	state.Objects[address] = state.Deposed[address]
	delete(state.Deposed, address)
	state.Taint(address) // liftFlags passes over a claim that the configuration can update
	a.save(state)
	e.liftFlags(ctx, a)

	state = a.currentState().Clone()
	state.Deposed[address] = state.Objects[address]
	if state.Objects[address] = successor; successor.Instance == nil {
		state.Forget(address)
	}
	a.save(state)
}

// enableCleaning has the operators turn cleaning on, so that a clean reinstall needs no name for its disk.
func (e *ending) enableCleaning(ctx context.Context) {
	for _, name := range []string{operator, successor} {
		for _, address := range e.actors[name].declared.addresses("host") {
			e.do(ctx, name, "set", address, Arguments{"cleaning": "auto"})
		}
	}
}

var rescueInTheWay = regexp.MustCompile(`Host \S+/(\S+) is in rescue(?:, for manager "(\w+)")?`)

// importRescue has the manager that an error names import the rescue at its next apply, which then destroys it. If the
// error names none, its reader does that.
func (e *ending) importRescue(reader *actor, detail string) {
	if found := rescueInTheWay.FindStringSubmatch(detail); found != nil {
		a := cmp.Or(e.actors[found[2]], reader)
		a.noteStray("rescue.stray", terraform.Rescue{Spec: rescue.Spec{Host: spec.ID{Namespace: hostNamespace, Name: found[1]}}})
	}
}

func (e *ending) forget(a *actor, address terraform.Address) {
	e.trace.note("%s forget %s", a.name, address)
	state := a.currentState().Clone()
	state.Forget(address)
	a.save(state)
}

// liftFlags applies protected, paused and detached = false to each claim, in an apply of its own.
func (e *ending) liftFlags(ctx context.Context, a *actor) {
	for _, address := range sortedAddresses(a.currentState().Objects) {
		object := a.currentState().Objects[address]
		state, isClaim := object.Instance.(terraform.ClaimState)
		if want := state.Spec; !isClaim || a.declared[address] != nil && !object.Tainted && !want.Paused && !want.Detached {
			continue
		}
		want := state.Spec
		want.Protected, want.Paused, want.Detached = false, false, false
		if attributes, removed := a.removed[address]; removed && a.declared[address] == nil {
			want.Power.Online = new(attributes["online"] != "no") // a killed apply leaves state behind the configuration
		}
		untainted := a.currentState().Clone()
		object.Tainted = false
		untainted.Objects[address] = object
		a.save(untainted)
		lifted := Step{Who: a.name, Verb: "apply", Arguments: Arguments{"target": string(address)}}
		e.trace.note("%s, with its flags lifted", lifted)
		e.start(ctx, a, lifted, func(ctx context.Context, r *process) {
			r.planAndApply(ctx, terraform.Configuration{address: {Config: terraform.Claim{Spec: want}, Timeout: e.site.Patience()}})
		})
	}
}

// parkUnfinishedReleases parks each host that its operator's state shows as being released. By now, every claim that is
// still in a state has been destroyed again.
func (e *ending) parkUnfinishedReleases(ctx context.Context) {
	for _, machine := range e.machines {
		state, _ := e.actors[operator].currentState().Objects[terraform.Address("host."+machine)].Instance.(terraform.HostState)
		if n := state.Memory.Node; n != nil && n.Custody().InRelease() && !n.Custody().LeftWithData() {
			e.do(ctx, person, "park", terraform.Address(machine), nil)
		}
	}
}

// unparkHosts changes the unpark_trigger of each host that its operator's state shows as parked.
func (e *ending) unparkHosts(ctx context.Context, round int) {
	for _, name := range []string{operator, successor} {
		a := e.actors[name]
		for _, address := range a.declared.addresses("host") {
			state, _ := a.currentState().Objects[address].Instance.(terraform.HostState)
			if n := state.Memory.Node; n != nil && (n.Custody().LeftWithData() || n.HostRecord().Unidentified != "") {
				e.do(ctx, name, "set", address, Arguments{"unpark": "round" + strconv.Itoa(round)})
			}
		}
	}
}

func warns(report app.Report, words string) bool {
	return slices.ContainsFunc(report.Warnings, func(warning app.Message) bool { return strings.Contains(warning.Detail, words) })
}

// rebootAsAdvised changes the reboot_trigger of each claim whose machine a warning has said to reboot, once it has its host.
func (e *ending) rebootAsAdvised(ctx context.Context) {
	for _, name := range actorOrder {
		a := e.actors[name]
		for _, address := range a.declared.addresses("claim") {
			state, _ := a.currentState().Objects[address].Instance.(terraform.ClaimState)
			if m := e.judge.machine(state.Host.Name); m != nil && m.needsReboot && state.Associated {
				m.needsReboot = false
				e.do(ctx, name, "set", address, Arguments{"reboot": "advised"})
				e.noteProblem(a, address, "an advised reboot is never applied", m.Name)
			}
		}
	}
}

// reinstallAsAdvised changes the reprovision_trigger of each claim that reports somebody else's system.
func (e *ending) reinstallAsAdvised(ctx context.Context, round int) {
	for _, name := range actorOrder {
		a := e.actors[name]
		for _, address := range a.declared.addresses("claim") {
			if state, _ := a.currentState().Objects[address].Instance.(terraform.ClaimState); state.Associated && state.Node().SystemReplaced() {
				e.do(ctx, name, "set", address, Arguments{"reprovision": "advised" + strconv.Itoa(round)})
				e.noteProblem(a, address, "an advised reinstall is never applied", state.Host.Name)
			}
		}
	}
}

var holdInTheWay = regexp.MustCompile(`to = baremetal_power_hold\S+\s+id = "\S+/(\S+)/(\S+)"`)

var bindingInTheWay = regexp.MustCompile(`node show --instance ([0-9a-f-]+)`)

// unbind has the person remove this instance_uuid from the node that has it.
func (e *ending) unbind(ctx context.Context, binding string) {
	for _, machine := range e.machines {
		if e.hand(ctx, Step{Target: machine}).node().InstanceUUID == binding {
			e.do(ctx, person, "unbind", terraform.Address(machine), nil)
		}
	}
}

// enrolLostHosts removes from the operator's state each host that Ironic still lacks. That state takes such a host for the
// successor's, and so does not register it again.
func (e *ending) enrolLostHosts() {
	for _, address := range e.actors[operator].declared.addresses("host") {
		if _, exists := e.model.Node(hostNamespace + "~" + nameOf(address)); !exists && e.actors[successor].declared[address] == nil {
			e.forget(e.actors[operator], address)
		}
	}
}

// ungroupHostless takes each of the actor's claims that has no host out of its group.
func (e *ending) ungroupHostless(ctx context.Context, a *actor) {
	for _, address := range a.declared.addresses("claim") {
		if state, _ := a.currentState().Objects[address].Instance.(terraform.ClaimState); !state.Associated {
			e.do(ctx, a.name, "set", address, Arguments{"group": ""})
		}
	}
}
