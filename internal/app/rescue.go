package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Rescue is the state of a rescue.
type Rescue struct {
	// Spec is the configuration as last applied.
	Spec          rescue.Spec
	UID, HostUUID string
	Active        bool
	Memory        Memory
}

// existing adds to a configuration what only state knows.
func (s Rescue) existing(want rescue.Spec) rescue.Spec {
	want.HostUUID, want.Prior, want.UID = s.HostUUID, s.Memory.Rescue, s.UID
	want.Manager = cmp.Or(want.Manager, value(s.Memory.Rescue).Manager)
	return want
}

// observe updates the state from what a refresh or apply saw.
func (s *Rescue) observe(want rescue.Spec, seen step.Observed) {
	s.Active = want.Active(seen)
	s.Memory = Memory{Node: seen.Node.TenantView(), Drive: seen.Drive, Rescue: want.Record(seen.Node)}
}

// RefreshRescue reads the host and, for an ISO, its virtual CD drive.
func (a *App) RefreshRescue(ctx context.Context, prior Rescue, timeout time.Duration) (r Refreshed[Rescue]) {
	want := prior.existing(prior.Spec)
	if seen, ok := a.refreshWithDrive(ctx, want, want.HostUUID, want.ISOURL, timeout, &r.Report); ok {
		r.State, r.Seen = prior, seen
		r.State.observe(want, seen)
	}
	return r
}

// RescuePermit is what a rescue's plan allows its update.
type RescuePermit struct {
	// Boot lets the update work on the host. Otherwise it only saves the configuration.
	Boot bool
	// Move lets the update begin the rescue on another host, if the configuration turns out to name one.
	Move bool
}

// RescuePlan is the plan of a rescue's create or update.
type RescuePlan struct {
	Report
	Announcement
	Permit RescuePermit
	// Replaces says that the rescue must be destroyed and then created, for another host or kind. Plan those two instead.
	Replaces bool
	// Forecast is nil unless this is an update whose values are known.
	Forecast *core.Forecast
}

// PlanRescue plans a create if prior is nil, and else an update.
func (a *App) PlanRescue(ctx context.Context, config rescue.Spec, prior *Rescue, diff Diff) (p RescuePlan) {
	p.Announcement = Announcement{Acts: true, HostUUID: value(prior).HostUUID, Effect: step.Reboots}
	switch {
	case prior == nil:
		a.checkRescueVersion(ctx, config, &p.Report)
	case config.Host != prior.Spec.Host && diff.Host && prior.Memory.Node == nil && config.Kind == prior.Spec.Kind:
		// A claim whose host is missing has an unknown host, and most often gets the same one back. A replacement would
		// then forget this rescue, which the right Ironic still has if the endpoint is wrong.
		p.Permit = RescuePermit{Boot: true, Move: true}
	case config.Host != prior.Spec.Host && diff.Host || config.Kind != prior.Spec.Kind:
		p.Replaces = true
	case diff.Unknown:
		p.Permit.Boot = true
	default:
		forecast := core.Foresee(prior.existing(config).Goal(), prior.Memory.Observed())
		p.Forecast, p.Announcement, p.Permit.Boot = &forecast, announce(forecast, prior.HostUUID, diff.Changed), !forecast.Idle()
		p.allowForObstacle(true)
	}
	return p
}

// checkRescueVersion refuses an ISO on an Ironic that is too old. One that does not answer yet passes.
func (a *App) checkRescueVersion(ctx context.Context, want rescue.Spec, report *Report) {
	if version := a.Version(ctx, report); want.Kind == node.RescueByISO && version != 0 && version < ironic.VirtualMediaVersion {
		report.refuse("This Ironic cannot boot a rescue ISO", fmt.Sprintf("That needs Ironic API %s, and this Ironic has %s. "+
			"Upgrade Ironic, or use password_wo, for its rescue ramdisk.", ironic.VirtualMediaVersion, version))
	}
}

// ApplyRescue creates the rescue if prior is nil, and else updates it.
func (a *App) ApplyRescue(ctx context.Context, config rescue.Spec, prior *Rescue, permit RescuePermit, timeout time.Duration) (r Applied[Rescue]) {
	limit := MachineLimit().Unless(timeout)
	if prior == nil {
		return a.createRescue(ctx, config, limit)
	}
	if permit.Move && config.Host != prior.Spec.Host {
		// The former host is missing, so there is no rescue to end. After a failure, the next apply resumes the new one.
		if r = a.createRescue(ctx, config, limit); r.Failed() {
			r.Save = SaveNothing
		}
		return r
	}
	if r.State = *prior; !permit.Boot {
		r.Save, r.State.Spec = SaveKept, config // the plan showed no work, so there must be no reboot
		return r
	}
	want := prior.existing(config)
	a.drive(ctx, want.Goal(), limit, &r.Report, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		if r.fail(failure); failure == nil {
			r.State.Spec = config
		}
		r.Save, r.Seen = SaveKept, seen
		r.State.observe(want, seen)
	})
	return r
}

func (a *App) createRescue(ctx context.Context, config rescue.Spec, limit Limit) (r Applied[Rescue]) {
	want := config
	want.UID = a.config.NewID()
	if a.checkRescueVersion(ctx, want, &r.Report); r.Failed() {
		return r
	}
	a.drive(ctx, want.Goal(), limit, &r.Report, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		r.Seen = seen
		begun := failure != nil && want.On(seen.Node)
		if begun && ctx.Err() == nil && a.undoRescue(ctx, want, seen.Node, failure) {
			r.fail(failure)
			return
		}
		if r.Save = r.created(failure, begun, false, want.ImportBlock()); r.Save != SaveNothing {
			r.State = Rescue{Spec: config, UID: want.UID, HostUUID: seen.Node.UUID}
			r.State.observe(want, seen)
		}
	})
	return r
}

// undoRescue ends a rescue that could not begin, so that a mistake does not leave the host down and its claim blocked.
// It adds the outcome to the failure's advice, and reports whether it worked.
func (a *App) undoRescue(ctx context.Context, want rescue.Spec, n *node.Node, failure *step.Failure) bool {
	want.HostUUID, want.Prior = n.UUID, n.Rescue
	if _, stuck := a.reconciler.Run(ctx, want.EndGoal()); stuck != nil {
		failure.Advice += "\n\nThe host could not be returned to its installed system either. Destroying the rescue tries that again. " + stuck.Reason
		return false
	}
	failure.Advice += "\n\nThe host is not in rescue, and no disk was written."
	return true
}

// PlanDestroy forecasts DestroyRescue.
func (s Rescue) PlanDestroy() DestroyPlan {
	return planDestroy(s.existing(s.Spec).EndGoal(), s.HostUUID, s.Memory)
}

// DestroyRescue returns the host to its installed system.
func (a *App) DestroyRescue(ctx context.Context, prior Rescue, timeout time.Duration) (report Report) {
	a.remove(ctx, prior.existing(prior.Spec).EndGoal(), MachineLimit().Unless(timeout), &report)
	return report
}

// ImportRescue accepts any id of the host.
func (a *App) ImportRescue(ctx context.Context, id string) (r Imported[Rescue]) {
	ctx, cancel, ok := a.Begin(ctx, "rescue of host "+id, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	n := a.findHost(ctx, id, &r.Report)
	if n == nil {
		return r
	}
	record, failure := rescue.Imported(n, a.config.NewID())
	if r.fail(failure); failure == nil {
		r.Node, r.State = n, Rescue{UID: record.UID, HostUUID: n.UUID, Memory: Memory{Rescue: record}}
		r.State.Spec = rescue.Spec{
			Host: ImportedID(n, a.config.Namespace), Manager: a.config.Manager, Mode: spec.Soft,
			Kind: record.Kind, ISOURL: record.URL, PasswordVersion: record.PasswordVersion,
		}
	}
	return r
}
