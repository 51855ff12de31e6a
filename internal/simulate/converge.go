package simulate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// maxRounds is how often every actor may apply at the end. Each piece of advice takes a round, and some depend on others.
const maxRounds = 8

// ending brings a history to rest. The faults stop, each actor withdraws what cannot work, and then all apply, and follow
// the advice that they are given, until every plan is empty.
type ending struct {
	*player
	judge *judge
	model *model
	// problem is why another round is needed, and culprit the resource that it is about.
	problem *Violation
	culprit *operation
}

func (e *ending) converge(ctx context.Context) {
	e.trace.note("# The faults stop.")
	e.mendWorld(ctx)
	e.withdrawObstacles(ctx)
	outdated := e.judge.rewound && e.model.backup != nil || e.judge.deliveredLate
	for round := range maxRounds {
		if e.problem = nil; round == maxRounds/2 {
			time.Sleep(datacenter.FastTrackWindow) // until then Ironic may wait for an agent that has died
		}
		for _, name := range actorOrder {
			if a := e.actors[name]; len(a.declared)+len(a.currentState().Objects)+len(a.strays) > 0 && !e.judge.stopped() {
				e.applyAndHeed(ctx, a, round)
			}
		}
		e.rebootAsAdvised(ctx)
		e.retestAsAdvised(ctx, round)
		e.reinstallAsAdvised(ctx, round)
		e.awaitPowerSync()
		// Once every claim that is in a state has had its chance to take its host back, the rest is cleared away.
		if outdated && (e.problem == nil || round == 1) {
			for _, a := range e.actors {
				a.suspectDestroyed()
			}
			outdated = false
		} else if e.problem == nil || e.judge.stopped() {
			break
		}
	}
	e.judge.enter()
	defer e.judge.leave()
	if e.problem != nil {
		e.judge.broken(e.culprit, Converges, e.problem.Rule, "%s", e.problem.Detail)
	}
	e.checkClaims()
	e.checkLabels()
}

func (e *ending) do(ctx context.Context, who, verb string, target terraform.Address, arguments Arguments) {
	_ = e.take(ctx, Step{Who: who, Verb: verb, Target: string(target), Arguments: arguments}) // only a real site fails a step
}

// awaitPowerSync asks for another round if the plans have rested on a power that Ironic has yet to check.
func (e *ending) awaitPowerSync() {
	for _, name := range e.machines {
		m := e.judge.machine(name)
		if view, found := e.model.Node(m.node); e.problem == nil && found && !view.Maintenance && view.Power != "" && (view.Power == "power on") != m.State().On {
			time.Sleep(durations.PowerSync)
			e.noteProblem(e.actors[operator], terraform.Address("host."+name), "Ironic never learns the power of a machine", name)
		}
	}
}

// mendWorld repairs the machines, and has the person undo what the person has begun.
func (e *ending) mendWorld(ctx context.Context) {
	e.model.mend()
	e.judge.enter()
	e.judge.noteAddresses()
	e.judge.leave()
	time.Sleep(durations.Timeout + durations.PowerSync)
	e.judge.stopped() // judges what has happened meanwhile
	for _, machine := range e.machines {
		target := terraform.Address(machine)
		n := e.hand(ctx, Step{Target: machine}).node()
		if n.MaintenanceReason == handReason {
			e.do(ctx, person, "end-maintenance", target, nil)
			time.Sleep(durations.PowerSync) // Ironic does not check the power of a node in maintenance
		}
		if slices.ContainsFunc(n.Traits, isFilledTrait) {
			e.do(ctx, person, "remove-filled-traits", target, nil)
		}
		if n.busy() {
			e.do(ctx, person, "abort", target, nil) // an agent that hangs never ends by itself
		}
		if e.hand(ctx, Step{Target: machine}).node().busy() {
			e.do(ctx, world, "power-off", target, nil) // Ironic cannot abort every step
			time.Sleep(durations.Timeout + durations.PowerSync)
		}
		if strings.HasPrefix(n.InstanceUUID, handBinding) {
			e.do(ctx, person, "undeploy", target, nil)
		}
	}
}

// withdrawObstacles takes out of the configurations what is meant to fail, or to stop others.
func (e *ending) withdrawObstacles(ctx context.Context) {
	free := len(e.machines)
	for _, name := range actorOrder {
		a := e.actors[name]
		e.liftTimeouts(a)
		for _, address := range sortedAddresses(a.declared) {
			attributes, changes, kind := a.declared[address], Arguments{}, kindOf(address)
			for _, key := range []string{"protected", "paused", "detached", "cordoned", "expect-gpus", "gpus", "address", "addressed", "quota", "timeout", "host"} {
				if attributes[key] != "" {
					changes[key] = ""
				}
			}
			if slices.Contains([]string{MissingImage, CorruptImage, CorruptQCOW2, HangingImage}, attributes["image"]) {
				changes["image"] = "mended"
			}
			if kind == "claim" && name != copycat {
				free--
			}
			if name == copycat || kind == "image" && !e.canAttach(a, attributes) || kind == "claim" && free < 0 || kind == "hold" || kind == "rescue" {
				e.do(ctx, name, "remove", address, nil)
			} else if len(changes) > 0 {
				e.do(ctx, name, "set", address, changes)
			}
		}
	}
	for _, address := range e.actors[operator].removed.addresses("host") {
		if e.actors[operator].declared[address] == nil {
			e.do(ctx, operator, "set", address, e.actors[operator].removed[address].with(Arguments{"paused": "", "detached": "", "cordoned": ""}))
		}
	}
	e.actors[operator].set("policy.all", nil)
}

// liftTimeouts lengthens the time limits in the actor's state. A removed resource is destroyed within the limit that state has.
func (e *ending) liftTimeouts(a *actor) {
	if state, raised := a.currentState().WithTimeoutsOfAtLeast(e.site.Patience()); raised {
		e.trace.note("%s lengthens its timeouts", a.name)
		a.save(state)
	}
}

// canAttach reports whether the claim that a data image refers to is declared, installs a system on a disk, and leaves
// the one drive to this state.
func (e *ending) canAttach(a *actor, attachment Arguments) bool {
	if a.name == tools {
		if a = e.actors["alice"]; len(a.declared.addresses("image")) > 0 {
			return false
		}
	}
	claim := a.declared[terraform.Address("claim."+cmp.Or(attachment["on"], "a"))]
	return claim != nil && claim["image"] != "none" && claim["image"] != LiveImage
}

func (e *ending) applyAndHeed(ctx context.Context, a *actor, round int) {
	var outcome result
	e.awaitKubelets(a)
	e.trace.note("%s apply", a.name)
	e.start(ctx, a, Step{Who: a.name, Verb: "apply"}, func(ctx context.Context, r *process) {
		e.importStrays(ctx, r)
		outcome = r.planAndApply(ctx, e.configuration(a, false))
	})
	for _, address := range sortedAddresses(outcome.failures) {
		for _, message := range outcome.failures[address] {
			address := cmp.Or(address, a.addressIn(message))
			e.noteProblem(a, address, "applying keeps failing to "+failedStep(message), message.Summary+": "+message.Detail)
			e.heed(ctx, a, address, message, round)
		}
	}
	for _, change := range outcome.plan.Changes {
		e.noteProblem(a, change.Address, "the plan never comes out empty", a.name+" plans to "+describe(change))
	}
}

// noteProblem keeps the first problem of a round, which is the likeliest cause of the others.
func (e *ending) noteProblem(a *actor, address terraform.Address, rule, detail string) {
	if e.problem == nil {
		e.problem, e.culprit = &Violation{Converges, rule, detail}, a.subject(address)
	}
}

// subject stands for a resource in a check that is about no one operation.
func (a *actor) subject(address terraform.Address) *operation {
	return &operation{Change: &terraform.Change{Address: address}, process: &process{actor: a}}
}

// addressIn is the claim that an error of a plan names, or empty.
func (a *actor) addressIn(message app.Message) terraform.Address {
	state := a.currentState()
	for _, objects := range []map[terraform.Address]terraform.Object{state.Objects, state.Deposed} {
		for _, address := range sortedAddresses(objects) {
			claim, isClaim := objects[address].Instance.(terraform.ClaimState)
			if isClaim && (strings.HasPrefix(message.Summary, "Claim "+claim.Spec.ID.String()+" ") || strings.HasPrefix(message.Summary, "Claim "+a.idOf(address).String()+" ")) {
				return address
			}
		}
	}
	return ""
}

func failedStep(message app.Message) string {
	if message.Failure == nil {
		return "plan"
	}
	words, _, _ := strings.Cut(message.Failure.Step, " http") // an install's step names its image
	return words
}

// importStrays imports what a create may have left in Ironic, if the configuration no longer has it, so that it is destroyed.
func (e *ending) importStrays(ctx context.Context, r *process) {
	a := r.actor
	for _, address := range sortedAddresses(a.strays) {
		config := a.strays[address]
		if kindOf(address) == "host" && e.actors[operator].declared[address] != nil {
			continue // whoever has begun to take it over leaves it to the operator
		}
		if claim, isClaim := config.(terraform.Claim); a.declared[address] == nil && (!isClaim || !e.isInAnyState(claim)) {
			e.trace.note("%s import %s", a.name, address)
			if r.importAs(ctx, address, config) && e.isAnothersAttachment(a, address) {
				e.forget(a, address)
			}
			delete(a.strays, address)
		}
	}
}

// isAnothersAttachment reports whether a data image or a rescue that has just been imported is in another state too.
func (e *ending) isAnothersAttachment(importer *actor, address terraform.Address) bool {
	uidOf := func(object terraform.Object) string {
		switch state := object.Instance.(type) {
		case terraform.DataImageState:
			return state.UID
		case terraform.RescueState:
			return state.UID
		}
		return ""
	}
	uid := uidOf(importer.currentState().Objects[address])
	for _, a := range e.actors {
		for other, object := range a.currentState().Objects {
			if uid != "" && uidOf(object) == uid && (a != importer || other != address) {
				return true
			}
		}
	}
	return false
}

func (e *ending) isInAnyState(claim terraform.Claim) bool {
	for _, a := range e.actors {
		for address, object := range a.currentState().Objects {
			// A run that died may have renamed the claim, and not saved that.
			if state, isClaim := object.Instance.(terraform.ClaimState); isClaim && (state.Spec.ID == claim.ID || a.declared[address] != nil && a.idOf(address) == claim.ID) {
				return true
			}
		}
	}
	return false
}

// checkClaims holds every declared claim to a machine of its own, with the system and the power that it asks for.
func (e *ending) checkClaims() {
	j, taken := e.judge, map[string]bool{}
	for _, name := range actorOrder {
		a := e.actors[name]
		for _, address := range a.declared.addresses("claim") {
			op := a.subject(address)
			state, _ := a.currentState().Objects[address].Instance.(terraform.ClaimState)
			m := j.machine(state.Host.Name)
			if m == nil || !state.Associated || taken[m.Name] {
				j.broken(op, OneHostOneClaim, "a claim ends with no machine of its own", "%s of %s reports host %q", address, name, state.Host)
				return
			}
			taken[m.Name] = true
			j.checkUncordoned(m, op)
			machine, want := m.State(), state.Spec
			running := machine.Running.System
			switch {
			case want.Workload.IsZero():
			case machine.On == isOnline(want.Power) && (!machine.On || running != nil && m.tenure != nil && running == m.tenure.system && m.tenure.holder == op.holder() &&
				imageName(running.ImageURL) == imageName(want.Workload.URL)):
			case m.tenure != nil && m.tenure.meddledWith && (m.tenure.system == nil || machine.On && running == nil) && j.excuses(byHand), j.excuses(m.blindness(op)):
			case machine.On && isOnline(want.Power) && m.tenure.passesFor(running, want.Workload) && j.excuses(byHand):
			case m.rescueLeft && j.excuses(rescueLeft), m.outageForgotten && machine.On && running != nil && j.excuses(outageForgotten):
			default:
				j.broken(op, Converges, "a claim ends without the system or the power that it asks for",
					"%s of %s has %s, which is on: %t, and runs %+v", address, name, m.Name, machine.On, running)
			}
		}
	}
}

func sortedAddresses[M ~map[terraform.Address]V, V any](m M) []terraform.Address {
	return slices.Sorted(maps.Keys(m))
}

// isOnline is true for a claim that has only been imported, and so does not say.
func isOnline(power spec.Power) bool { return power.Online == nil || *power.Online }
