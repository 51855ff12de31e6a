package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// AttachmentSpec is the spec of an attachment: a data image or a rescue. Each is added to a host that has a system,
// and may put a medium into the host's virtual CD drive.
type AttachmentSpec interface {
	Goal() step.Goal
	DriveQuestion(*node.Node) (q step.ReadDrive, asks bool)
}

// Attachment is the state of a data image or a rescue.
type Attachment[S AttachmentSpec] struct {
	// Spec is the configuration as last applied.
	Spec          S
	UID, HostUUID string
	// InEffect says that the image is in the drive, or that the host runs the rescue system.
	InEffect bool
	Memory   Memory
}

// AttachmentPermit is what an attachment's plan allows its update.
type AttachmentPermit struct {
	// Work lets the update work on the host, and so change whether the attachment is in effect.
	Work bool
	// Move lets the update look the host up by its id, and take the attachment there if that is another node.
	Move bool
}

// AttachmentPlan is the plan of an attachment's create or update.
type AttachmentPlan struct {
	Report
	Announcement
	Permit AttachmentPermit
	// Forecast is nil for a create, a move, and an update that depends on unknown values.
	Forecast *core.Forecast
	// Replaces says that the attachment must be destroyed and then created. Plan those two instead.
	Replaces bool
	// RebootsFormerHost says that a move may reboot the host that the attachment leaves.
	RebootsFormerHost bool
}

// AttachmentKind refreshes, plans, applies, destroys and imports the attachments of one kind. The kinds are DataImages
// and Rescues.
type AttachmentKind[S AttachmentSpec] struct {
	// noun names the kind in messages.
	noun  string
	rules attachmentRules[S]
}

// attachmentRules are all that differs between the kinds of attachment.
type attachmentRules[S AttachmentSpec] interface {
	Host(want S) spec.ID
	ISOURL(want S) string
	// Existing adds to a configuration what only state knows.
	Existing(config S, state Attachment[S]) S
	// Observe says whether the attachment is in effect, and returns a memory that has only the attachment's record.
	Observe(want S, seen step.Observed) (inEffect bool, record Memory)
	// VersionRefusal is the error for an Ironic without virtual media, or nil if this attachment needs none.
	VersionRefusal(want S, version ironic.Version) *Message
	// MayReboot reports whether applying or destroying the attachment can reboot the host.
	MayReboot(want S) bool
	// PlanWithoutForecast plans a create, a move, or an update that depends on unknown values. It returns false for
	// any other update.
	PlanWithoutForecast(config S, prior *Attachment[S], diff Diff) (AttachmentPlan, bool)
	// NeedsPermit reports whether an update may take the steps of this forecast only with the permit Work.
	NeedsPermit(want S, prior Attachment[S], forecast core.Forecast, changed bool) bool
	// Run drives the attachment's goal.
	Run(ctx context.Context, a *App, want S, report *Report) (step.Observed, *step.Failure)
	// FinishCreate reports a create's failure, if it has one, and says what to save.
	FinishCreate(ctx context.Context, a *App, want S, n *node.Node, failure *step.Failure, report *Report) Save
	Update(ctx context.Context, a *App, config S, prior Attachment[S], permit AttachmentPermit, limit Limit) Applied[Attachment[S]]
	RemovalGoal(want S) step.Goal
	// Imported is the state of the attachment that the node has. It is meaningful only if no error was reported.
	Imported(ctx context.Context, a *App, n *node.Node, report *Report) Attachment[S]
}

// Host is the id of the host that a spec names.
func (k AttachmentKind[S]) Host(want S) spec.ID { return k.rules.Host(want) }

// observe updates the state from what a refresh or apply saw.
func (k AttachmentKind[S]) observe(state *Attachment[S], want S, seen step.Observed) {
	state.InEffect, state.Memory = k.rules.Observe(want, seen)
	state.Memory.Node, state.Memory.Drive = seen.Node.TenantView(), seen.Drive
}

// Refresh reads the host's node and, if the attachment uses it, the host's virtual CD drive.
func (k AttachmentKind[S]) Refresh(ctx context.Context, a *App, prior Attachment[S], timeout time.Duration) (r Refreshed[Attachment[S]]) {
	want := k.rules.Existing(prior.Spec, prior)
	if a.client != nil {
		a.client.HideURLs(k.rules.ISOURL(want))
	}
	object := want.Goal().Object
	ctx, cancel, ok := a.Begin(ctx, object, ReadLimit().Unless(timeout), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	var seen step.Observed
	var err error
	seen.Node, err = a.client.Refresh(ctx, prior.HostUUID)
	if q, asks := want.DriveQuestion(seen.Node); asks {
		seen.Drive, err = a.client.Drive(ctx, seen.Node, q)
	}
	if err != nil {
		r.Explain(ctx, object, "refresh", err)
		return r
	}
	// One dead BMC must not block the plan of a whole fleet.
	if problem := seen.DriveProblem(); problem != "" {
		r.warn(spec.Capitalise(object)+" could not be checked", "It is taken to be as it was last left. The BMC did not answer: "+problem)
		seen.Drive = nil
	}
	r.State, r.Seen = prior, seen
	k.observe(&r.State, want, seen)
	return r
}

// Plan plans a create if prior is nil, and else an update.
func (k AttachmentKind[S]) Plan(ctx context.Context, a *App, config S, prior *Attachment[S], diff Diff) AttachmentPlan {
	p, planned := k.rules.PlanWithoutForecast(config, prior, diff)
	if planned {
		k.checkVersion(config, a.Version(ctx, &p.Report), &p.Report)
		return p
	}
	want := k.rules.Existing(config, *prior)
	forecast := core.Foresee(want.Goal(), prior.Memory.Observed())
	p.Forecast, p.Announcement = &forecast, announce(forecast, prior.HostUUID, diff.Changed)
	p.Permit.Work = !forecast.Idle() && k.rules.NeedsPermit(want, *prior, forecast, diff.Changed)
	p.allowForObstacle(k.rules.MayReboot(want))
	return p
}

// allowForObstacle announces a possible reboot when the forecast has stopped early. The same apply may remove what stopped
// the forecast, and the reboot would then take place.
func (p *Announcement) allowForObstacle(reboots bool) {
	if p.Failure != nil && reboots {
		p.Effect, p.Actions = max(p.Effect, step.Reboots), p.Actions.Then(step.Reboot)
	}
}

// checkVersion refuses an Ironic that is too old for the attachment. A version of zero is not known yet, and passes.
func (k AttachmentKind[S]) checkVersion(want S, version ironic.Version, report *Report) {
	if version == 0 || version >= ironic.VirtualMediaVersion {
		return
	}
	if refusal := k.rules.VersionRefusal(want, version); refusal != nil {
		report.refuse(refusal.Summary, refusal.Detail)
	}
}

// begin does what App.Begin does, and also checks that Ironic is new enough for the attachment.
func (k AttachmentKind[S]) begin(ctx context.Context, a *App, want S, object string, limit Limit, report *Report) (context.Context, context.CancelFunc, bool) {
	ctx, cancel, ok := a.Begin(ctx, object, limit, report)
	if ok {
		version, _ := a.client.Connect(ctx) // Begin has connected
		k.checkVersion(want, version, report)
	}
	return ctx, cancel, !report.Failed()
}

// Apply creates the attachment if prior is nil, and else updates it.
func (k AttachmentKind[S]) Apply(ctx context.Context, a *App, config S, prior *Attachment[S], permit AttachmentPermit, timeout time.Duration) Applied[Attachment[S]] {
	limit := MachineLimit().Unless(timeout)
	if prior == nil {
		return k.create(ctx, a, config, limit)
	}
	return k.rules.Update(ctx, a, config, *prior, permit, limit)
}

func (k AttachmentKind[S]) create(ctx context.Context, a *App, config S, limit Limit) (r Applied[Attachment[S]]) {
	state := Attachment[S]{Spec: config, UID: a.config.NewID()}
	want := k.rules.Existing(config, state)
	ctx, cancel, ok := k.begin(ctx, a, want, want.Goal().Object, limit, &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	seen, failure := k.rules.Run(ctx, a, want, &r.Report)
	r.Seen = seen
	if r.Save = k.rules.FinishCreate(ctx, a, want, seen.Node, failure, &r.Report); r.Save != SaveNothing {
		r.State = state
		r.State.HostUUID = seen.Node.UUID
		k.observe(&r.State, want, seen)
	}
	return r
}

// onlySaved is the result of an update whose plan showed no work, and which must therefore not reboot the host.
func onlySaved[S AttachmentSpec](config S, prior Attachment[S]) Applied[Attachment[S]] {
	prior.Spec = config
	return Applied[Attachment[S]]{Save: SaveKept, State: prior}
}

// runUpdate drives the goal of an update, and records the outcome in r, whose State is the state before the run.
func (k AttachmentKind[S]) runUpdate(ctx context.Context, a *App, config, want S, r *Applied[Attachment[S]]) {
	seen, failure := k.rules.Run(ctx, a, want, &r.Report)
	if r.fail(failure); failure == nil {
		r.State.Spec = config
	}
	r.Save, r.Seen = SaveKept, seen
	k.observe(&r.State, want, seen)
}

func (k AttachmentKind[S]) removalGoal(prior Attachment[S]) step.Goal {
	return k.rules.RemovalGoal(k.rules.Existing(prior.Spec, prior))
}

// PlanDestroy forecasts Destroy.
func (k AttachmentKind[S]) PlanDestroy(prior Attachment[S]) DestroyPlan {
	p := planDestroy(k.removalGoal(prior), prior.HostUUID, prior.Memory)
	p.allowForObstacle(k.rules.MayReboot(prior.Spec))
	return p
}

// Destroy ejects a data image, or returns a rescued host to its installed system.
func (k AttachmentKind[S]) Destroy(ctx context.Context, a *App, prior Attachment[S], timeout time.Duration) (report Report) {
	a.remove(ctx, k.removalGoal(prior), MachineLimit().Unless(timeout), &report)
	return report
}

// Import accepts any id of the host.
func (k AttachmentKind[S]) Import(ctx context.Context, a *App, id string) (r Imported[Attachment[S]]) {
	var unknown S
	ctx, cancel, ok := k.begin(ctx, a, unknown, k.noun+" of host "+id, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	if r.Node = a.findHost(ctx, id, &r.Report); r.Node != nil {
		r.State = k.rules.Imported(ctx, a, r.Node, &r.Report)
	}
	return r
}
