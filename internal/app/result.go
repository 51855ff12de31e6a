package app

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Refreshed is the result of a refresh. After an error, the caller keeps the state that it had.
type Refreshed[S any] struct {
	Report
	State S
	// Gone says that the resource no longer exists, and is to be dropped from state.
	Gone bool
	Seen step.Observed
}

// Imported is the result of an import. Its State is meaningful only if there is no error.
type Imported[S any] struct {
	Report
	State S
	Node  *node.Node
}

// Diff is how a configuration differs from state. The caller works it out, since only it knows all that the user wrote.
type Diff struct {
	// Changed says that any argument differs.
	Changed bool
	// Host says that the host argument differs, or is not known yet.
	Host bool
	// Unknown says that an argument which decides what happens to the machine is known only during apply.
	Unknown bool
}

// Announcement is what a plan tells the user.
type Announcement struct {
	// Acts says that there is something to apply. Otherwise Apply is not called.
	Acts bool
	// HostUUID is the host that Effect and Erase are about. It is empty if the plan cannot name one.
	HostUUID string
	// Effect is the gravest that the apply may have on the machine.
	Effect step.Effect
	// Actions is the most that a create or an update does to a machine. It includes the work on a host that a claim has yet to take.
	Actions step.MachineActions
	// Erase is the kind of erase, if all disks are erased and the plan names a kind.
	Erase spec.CleaningMode
	// MayAbandon says that a claim may leave its host with the data not erased.
	MayAbandon bool
	// Failure is where the apply would stop as things stand.
	Failure *step.Failure
	// Refused says that Failure fails the plan, so nothing may be applied. An error in the plan's report does so too.
	Refused bool
}

// Refuses reports whether a foreseen failure fails the plan. Only a change that cannot work does, so that one host's
// trouble blocks no other's plan.
func Refuses(failure *step.Failure, changed bool) bool {
	return failure != nil && failure.Kind == step.Invalid && changed
}

func announce(forecast core.Forecast, hostUUID string, changed bool) Announcement {
	return Announcement{
		Acts: changed || !forecast.Idle(), HostUUID: hostUUID, Effect: forecast.Effect(), Actions: forecast.Actions(),
		Failure: forecast.Failure, Refused: Refuses(forecast.Failure, changed),
	}
}

// DestroyPlan is the plan of a destroy.
type DestroyPlan struct {
	Announcement
	Goal     step.Goal
	Forecast core.Forecast
}

func planDestroy(goal step.Goal, hostUUID string, memory Memory) DestroyPlan {
	plan := DestroyPlan{Goal: goal, Forecast: core.Foresee(goal, memory.Observed())}
	plan.Announcement = announce(plan.Forecast, hostUUID, false)
	plan.Acts = true
	return plan
}

// Save says what to do with the state that an apply returns.
type Save int

// What an apply can leave in state.
const (
	// SaveNothing leaves state as it was, so a new resource stays out of it.
	SaveNothing Save = iota
	// SaveKept saves the state. After a failed update that has the earlier configuration, so that the next plan shows
	// the same changes.
	SaveKept
	// SaveTainted saves the state of a failed create, which the next apply destroys and creates again.
	SaveTainted
)

// Applied is the result of a create or an update.
type Applied[S any] struct {
	Report
	Save  Save
	State S
	// Seen is how far the run got. It is empty if there was no run.
	Seen step.Observed
}

// created adds a create's failure, if it has one, and says what to save. A tainted object is destroyed by the next
// apply, so only what may be thrown away is saved that way.
// begun says that Ironic has this create's object, and valuable that destroying the object would lose something.
func (r *Report) created(failure *step.Failure, begun, valuable bool, importBlock string) Save {
	switch {
	case failure == nil:
		return SaveKept
	case !begun:
	case failure.Kind == step.Interrupted:
		r.Warnings = append(r.Warnings, messageOf(failure))
		return SaveKept
	case failure.Kind == step.TimedOut || valuable:
		failure.Advice += "\n\nIt is not in state yet, but Ironic has it marked as unfinished, and the next apply resumes it. " +
			"To give up instead, import it and then destroy it:\n\n" + importBlock
	default:
		r.fail(failure)
		return SaveTainted
	}
	r.fail(failure)
	return SaveNothing
}

// value dereferences a pointer, and gives the zero value for nil.
func value[T any](pointer *T) T {
	if pointer == nil {
		return *new(T)
	}
	return *pointer
}
