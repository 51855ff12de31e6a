package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Rescue is the state of a rescue.
type Rescue = Attachment[rescue.Spec]

// Rescues is the kind of attachment that boots a host into a rescue system.
var Rescues = AttachmentKind[rescue.Spec]{noun: "rescue", rules: rescueRules{}}

type rescueRules struct{}

func (rescueRules) Host(want rescue.Spec) spec.ID          { return want.Host }
func (rescueRules) ISOURL(want rescue.Spec) string         { return want.ISOURL }
func (rescueRules) MayReboot(rescue.Spec) bool             { return true }
func (rescueRules) RemovalGoal(want rescue.Spec) step.Goal { return want.EndGoal() }

func (rescueRules) Existing(want rescue.Spec, state Rescue) rescue.Spec {
	want.HostUUID, want.Prior, want.UID = state.HostUUID, state.Memory.Rescue, state.UID
	want.Manager = cmp.Or(want.Manager, value(want.Prior).Manager)
	return want
}

func (rescueRules) Observe(want rescue.Spec, seen step.Observed) (bool, Memory) {
	return want.Active(seen), Memory{Rescue: want.Record(seen.Node)}
}

func (rescueRules) VersionRefusal(want rescue.Spec, version ironic.Version) *Message {
	if want.Kind != node.RescueByISO {
		return nil
	}
	return &Message{Summary: "This Ironic cannot boot a rescue ISO", Detail: fmt.Sprintf("That needs Ironic API %s, and this Ironic has %s. "+
		"Upgrade Ironic, or use password_wo, for its rescue ramdisk.", ironic.VirtualMediaVersion, version)}
}

func (rescueRules) PlanWithoutForecast(config rescue.Spec, prior *Rescue, diff Diff) (p AttachmentPlan, planned bool) {
	old := value(prior)
	otherHost, otherKind := config.Host != old.Spec.Host && diff.Host, config.Kind != old.Spec.Kind
	switch {
	case prior == nil:
	case otherHost && !otherKind && old.Memory.Node == nil:
		// A claim whose host is missing has an unknown host, and most often gets the same one back. A replacement would
		// then forget this rescue, which the right Ironic still has if the endpoint is wrong.
		p.Permit = AttachmentPermit{Work: true, Move: true}
	case otherHost || otherKind:
		p.Replaces = true
	case diff.Unknown:
		p.Permit.Work = true
	default:
		return p, false
	}
	p.Announcement = Announcement{Acts: true, HostUUID: old.HostUUID, Effect: step.Reboots, Actions: step.Reboot}
	return p, true
}

func (rescueRules) NeedsPermit(rescue.Spec, Rescue, core.Forecast, bool) bool { return true }

func (rescueRules) Run(ctx context.Context, a *App, want rescue.Spec, report *Report) (step.Observed, *step.Failure) {
	return a.run(ctx, want.Goal(), report)
}

func (rescueRules) FinishCreate(ctx context.Context, a *App, want rescue.Spec, n *node.Node, failure *step.Failure, report *Report) Save {
	begun := failure != nil && want.On(n)
	if begun && ctx.Err() == nil && a.undoRescue(ctx, want, n, failure) {
		report.fail(failure)
		return SaveNothing
	}
	return report.created(failure, begun, false, want.ImportBlock())
}

// undoRescue ends a rescue that could not begin, so that a mistake does not leave the host down and its claim blocked.
// It adds the outcome to the failure's advice, and reports whether it worked.
func (a *App) undoRescue(ctx context.Context, want rescue.Spec, n *node.Node, failure *step.Failure) bool {
	want.HostUUID, want.Prior, want.Undoing = n.UUID, n.Rescue, true
	if _, stuck := a.reconciler.Run(ctx, want.EndGoal()); stuck != nil {
		failure.Advice += "\n\nThe host could not be returned to its installed system either. Destroying the rescue tries that again. " + stuck.Reason
		return false
	}
	failure.Advice += "\n\nThe host is not in rescue, and no disk was written."
	return true
}

func (rules rescueRules) Update(ctx context.Context, a *App, config rescue.Spec, prior Rescue, permit AttachmentPermit, limit Limit) (r Applied[Rescue]) {
	if permit.Move && config.Host != prior.Spec.Host {
		// The former host is missing, so there is no rescue to end. After a failure, the next apply resumes the new one.
		if r = Rescues.create(ctx, a, config, limit); r.Failed() {
			r.Save = SaveNothing
		}
		return r
	}
	if !permit.Work {
		return onlySaved(config, prior)
	}
	r.State = prior
	want := rules.Existing(config, prior)
	ctx, cancel, ok := Rescues.begin(ctx, a, want, want.Goal().Object, limit, &r.Report)
	defer cancel()
	if ok {
		Rescues.runUpdate(ctx, a, config, want, &r)
	}
	return r
}

func (rescueRules) Imported(_ context.Context, a *App, n *node.Node, report *Report) Rescue {
	record, failure := rescue.Imported(n, a.config.NewID())
	if report.fail(failure); failure != nil {
		return Rescue{}
	}
	return Rescue{UID: record.UID, HostUUID: n.UUID, Memory: Memory{Rescue: record}, Spec: rescue.Spec{
		Host: ImportedID(n, a.config.Namespace), Manager: a.config.Manager, Mode: spec.Soft,
		Kind: record.Kind, ISOURL: record.URL, PasswordVersion: record.PasswordVersion,
	}}
}
