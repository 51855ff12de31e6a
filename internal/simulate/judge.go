package simulate

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// judge checks the promises while a scenario is played on the model.
//
// Its evidence is what has physically happened to the machines, what the plans announced, and what the actors asked for.
// It reads the provider's state only as a report to be checked, and never reads the provider's records in Ironic.
type judge struct {
	model *model
	trace *trace

	mu      sync.Mutex
	verdict Verdict
	// over is set once a promise is broken, or nothing more can be judged.
	over bool
	// machines is in the order of their names.
	machines []*machineFacts
	// operations has every operation by its label, and active those that have not ended.
	operations map[string]*operation
	active     []*operation
	// lastOf has the operation that each holder has begun last.
	lastOf map[holder]*operation
	// importedEarly has the claims that a second state has imported while the first was still at work on them.
	importedEarly map[spec.ID]bool
	// events counts those that have been judged.
	events int
	// marks has the mark of the data that each system writes.
	marks map[*datacenter.System]string
	// clashing has the pairs of systems whose common address has been excused, so that a reboot of either is no new fault.
	clashing map[[2]*datacenter.System]bool
	// exposed has the exception that lets others read the data with this mark.
	exposed map[string]Exception
	// stirred is, for each actor, when it last wrote to Ironic. The person and the world count as actors.
	stirred map[string]time.Time
	// misdirected says that a person's verb has reached another machine than was meant, so Ironic may credit the wrong agent.
	misdirected bool
	// rewound says that Ironic's database has been restored or lost.
	rewound  bool
	backupAt time.Time
	// deliveredLate says that a write may reach Ironic late, and undo one that Ironic handles at the same time.
	deliveredLate bool
	// lingerers are the operations of runs that have the mishap linger.
	lingerers []*operation
	// robbed has the exception under which each holder has had its system destroyed by another.
	robbed map[holder]Exception
}

func newJudge(m *model, t *trace) *judge {
	j := &judge{
		model: m, trace: t, operations: map[string]*operation{}, exposed: map[string]Exception{},
		stirred: map[string]time.Time{}, marks: map[*datacenter.System]string{}, clashing: map[[2]*datacenter.System]bool{},
		robbed: map[holder]Exception{}, lastOf: map[holder]*operation{}, importedEarly: map[spec.ID]bool{},
	}
	for _, machine := range m.Machines() {
		j.machines = append(j.machines, &machineFacts{Machine: machine, node: hostNamespace + "~" + machine.Name, seenAt: map[string]time.Time{}})
	}
	return j
}

// enter takes the mutex, and judges the events that have happened since the last call.
func (j *judge) enter() {
	j.mu.Lock()
	for _, event := range j.model.Events(j.events) {
		j.events++
		j.trace.note("    * %s", event)
		j.judgeEvent(event)
	}
}

func (j *judge) leave() { j.mu.Unlock() }

// broken ends the history with a violation. op is the operation at fault, which the story names. It may be nil.
func (j *judge) broken(op *operation, promise Promise, rule, format string, args ...any) {
	if j.over {
		return
	}
	j.over, j.verdict.Violation = true, &Violation{promise, rule, fmt.Sprintf(format, args...)}
	if j.trace.note("BROKEN: %s", j.verdict.Violation); op != nil {
		j.trace.note("    by %s of %s", op.Address, op.process.actor.name)
	}
}

// excuses reports whether there is an exception, and notes that it was needed.
func (j *judge) excuses(exception Exception) bool {
	if exception != "" && !slices.Contains(j.verdict.Excused, exception) {
		j.verdict.Excused = append(j.verdict.Excused, exception)
		j.trace.note("EXCUSED: %s", exception)
	}
	return exception != ""
}

func (j *judge) stopped() bool {
	j.enter()
	defer j.leave()
	return j.over
}

func (j *judge) machine(name string) *machineFacts {
	for _, m := range j.machines {
		if m.Name == name || m.node == name {
			return m
		}
	}
	return nil
}

// undisturbedSince reports whether nobody but this actor has done anything since that time, or is at work now.
func (j *judge) undisturbedSince(at time.Time, a *actor) bool {
	return j.othersIdleSince(at, a) && !j.model.Busy()
}

// othersIdleSince is undisturbedSince for a moment at which Ironic may be busy with the actor's own work.
func (j *judge) othersIdleSince(at time.Time, a *actor) bool {
	for who, last := range j.stirred {
		if who != a.name && !last.Before(at) {
			return false
		}
	}
	return !slices.ContainsFunc(j.active, func(op *operation) bool { return op.process.actor != a })
}

func (j *judge) requested(r *process, op *operation, request *http.Request) {
	j.enter()
	defer j.leave()
	if op != nil && request.Method == http.MethodPatch {
		op.updated = true
	}
	j.verdict.Requests++
	j.checkPool()
	j.noteHiddenAborts()
	if request.Method == http.MethodGet || request.Method == http.MethodHead {
		return
	}
	j.stirred[r.actor.name] = time.Now()
	j.deliveredLate = j.deliveredLate || r.step.Arguments["late"] != ""
	if op != nil && r.step.Arguments["linger"] != "" && !slices.Contains(j.lingerers, op) {
		j.lingerers = append(j.lingerers, op)
	}
	if op == nil {
		j.broken(nil, PlanOnlyReads, "a plan or an import writes", "%s sent %s %s", r.actor.name, request.Method, request.URL.Path)
	} else if op.ended || op.Action == invoked {
		j.stirred[world] = time.Now() // a late request or an action changes no state, so the actor's saved plan stays valid
	}
}

func (j *judge) logged(r *process, object, step string) {
	if j.trace.tells(Story) {
		j.trace.note("    %s: %s: %s", r.actor.name, object, step)
	}
	j.enter()
	defer j.leave()
	j.checkSecrets("the log", []byte(object+step))
}

func (j *judge) checkSecrets(where string, text []byte) {
	for _, secret := range []string{secretWord, datacenter.Password} {
		if bytes.Contains(text, []byte(secret)) {
			j.broken(nil, SecretsStayOut, "a secret is in "+where, "%s", text)
		}
	}
}

func (j *judge) reported(_ *process, report app.Report) {
	j.enter()
	defer j.leave()
	for _, message := range slices.Concat(report.Errors, report.Warnings) {
		j.checkSecrets("a message", []byte(message.Summary+message.Detail))
	}
	for _, message := range report.Errors {
		if message.Summary == terraform.Crashed {
			j.broken(nil, ErrorsExplain, "the provider panics", "%s", message.Detail)
		}
		failure := message.Failure
		if failure == nil {
			failure = &step.Failure{Object: message.Summary, Step: message.Summary, Reason: message.Detail, Advice: message.Detail}
		}
		lacksReason := failure.Reason == "" && failure.Kind != step.Interrupted
		if failure.Object == "" || failure.Step == "" || lacksReason || strings.TrimSpace(failure.Advice) == "" {
			j.broken(nil, ErrorsExplain, "an error lacks its object, step, reason or advice", "%s: %q", message.Summary, message.Detail)
		}
	}
}

func (j *judge) replanned(r *process, applied *savedPlan, again *terraform.Plan) {
	j.enter()
	defer j.leave()
	if applied.facts.busy || applied.onlyRecorded || !j.undisturbedSince(applied.at, r.actor) || j.machinesMisbehave() {
		return
	}
	if again.Failed() {
		j.broken(nil, SecondPlanIsEmpty, "a plan straight after an apply fails", "%s: %s", r.actor.name, again.Errors[0].Summary)
	}
	for _, change := range again.Changes {
		if j.waitsForNextPlan(r, applied, change) {
			continue
		}
		j.broken(r.actor.subject(change.Address), SecondPlanIsEmpty, "a plan straight after an apply has a change",
			"%s plans to %s", r.actor.name, describe(change))
	}
}

// waitsForNextPlan reports whether the change is one that the applied plan could not show, and so had to leave.
func (j *judge) waitsForNextPlan(r *process, applied *savedPlan, change *terraform.Change) bool {
	had := func(matches func(*terraform.Change) bool) bool { return slices.ContainsFunc(applied.Changes, matches) }
	switch kindOf(change.Address) {
	case "host":
		// A take-over or an adoption does no work on the machine, and taking a host back does not start an erase that waits.
		tookOver := (r.actor.name == successor || r.step.yes("adopt")) && had(func(made *terraform.Change) bool {
			return made.Address == change.Address && made.Action == terraform.Create
		})
		return tookOver || j.machine(nameOf(change.Address)).eraseWaits && change.Erase != ""
	case "claim":
		config, declared := change.Config.(terraform.Claim)
		if slices.Contains(applied.leftOff, change.Address) && change.Actions == step.PowerOn {
			return true
		}
		if !isOnline(config.Power) {
			return had(func(made *terraform.Change) bool { return kindOf(made.Address) == "rescue" }) // a rescue powers it on
		}
		// The marks of a turn that was cut short, or those that a backup has brought back, stay while a hold or a rescue lasts.
		// The destroy of a data image leaves an earlier run's turn to the claim.
		return declared && (!config.Rollout.AsksNothing() || j.rewound) && change.Actions == 0 && had(func(made *terraform.Change) bool {
			isAttachment := slices.Contains([]string{"hold", "rescue", "image"}, kindOf(made.Address))
			return isAttachment && made.Action == terraform.Destroy && made.HostUUID == change.HostUUID
		})
	case "labels":
		return j.labelsLag(r.actor, applied)
	case "image":
		// The ramdisk of a servicing needs the drive. An adoption gives the claim a new uid, which the image has yet to record.
		return had(func(made *terraform.Change) bool {
			adopted := r.step.yes("adopt") && kindOf(made.Address) == "claim" && made.Action == terraform.Create
			return made.Actions.Has(step.Flash|step.SetBIOS) || adopted && change.Actions == 0
		})
	case "rescue":
		return had(func(made *terraform.Change) bool { return kindOf(made.Address) == "hold" }) // a hold ends a rescue ramdisk
	}
	return false
}

// machinesMisbehave reports whether Ironic may learn something new of a machine at any moment, with nobody acting.
func (j *judge) machinesMisbehave() bool {
	return len(j.model.swapped) > 0 || slices.ContainsFunc(j.machines, func(m *machineFacts) bool { return m.buttonPressed || m.State().BMCDead })
}
