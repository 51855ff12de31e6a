package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// DataImage is the state of a data image.
type DataImage struct {
	// Spec is the configuration as last applied.
	Spec          dataimage.Spec
	UID, HostUUID string
	Attached      bool
	Memory        Memory
}

// existing adds to a configuration what only state knows.
func (d DataImage) existing(want dataimage.Spec) dataimage.Spec {
	want.HostUUID, want.Prior, want.UID = d.HostUUID, d.Memory.DataImage, d.UID
	want.Manager = cmp.Or(want.Manager, value(d.Memory.DataImage).Manager)
	return want
}

// observe updates the state from what a refresh or apply saw.
func (d *DataImage) observe(want dataimage.Spec, seen step.Observed) {
	d.Attached = want.Attached(seen)
	d.Memory = Memory{Node: seen.Node.TenantView(), Drive: seen.Drive, DataImage: want.Record(seen.Node)}
}

// RefreshDataImage reads the host and its virtual CD drive.
func (a *App) RefreshDataImage(ctx context.Context, prior DataImage, timeout time.Duration) (r Refreshed[DataImage]) {
	want := prior.existing(prior.Spec)
	if seen, ok := a.refreshWithDrive(ctx, want, want.HostUUID, want.URL, timeout, &r.Report); ok {
		r.State, r.Seen = prior, seen
		r.State.observe(want, seen)
	}
	return r
}

// DataImagePermit is what a data image's plan allows its apply.
type DataImagePermit struct {
	// Attach makes the apply look at the host, even if the forecast from memory has nothing to do.
	Attach bool
	// Move lets the apply find the host by its id, and eject the image from the former one.
	Move bool
}

// DataImagePlan is the plan of a data image's create or update.
type DataImagePlan struct {
	Report
	Announcement
	Permit DataImagePermit
	// Forecast is nil if the host or the image is not known well enough for one.
	Forecast *core.Forecast
	// RebootsFormerHost says that a move may reboot the host that the image leaves.
	RebootsFormerHost bool
}

// PlanDataImage plans a create if prior is nil, and else an update.
func (a *App) PlanDataImage(ctx context.Context, config dataimage.Spec, prior *DataImage, diff Diff) (p DataImagePlan) {
	old := value(prior)
	if move := old.Memory.Node == nil || diff.Host; move || diff.Unknown {
		p.Acts, p.Permit = true, DataImagePermit{Attach: true, Move: move}
		if !move {
			p.HostUUID = old.HostUUID
		}
		if config.Reboot {
			p.Effect = step.Reboots
		}
		p.RebootsFormerHost = old.Spec.Reboot && old.Memory.Node != nil && (old.Spec.Host != config.Host || !config.Reboot && diff.Host)
		p.checkVirtualMedia(a.Version(ctx, &p.Report))
		return p
	}
	want := old.existing(config)
	forecast := core.Foresee(want.Goal(), old.Memory.Observed())
	p.Forecast, p.Announcement = &forecast, announce(forecast, old.HostUUID, diff.Changed)
	p.Permit.Attach = !forecast.Idle() && (!diff.Changed || forecast.Failure != nil || want.Attached(forecast.Seen) != old.Attached)
	p.allowForObstacle(want.Reboot)
	return p
}

// allowForObstacle announces a reboot that the forecast did not get to, since the same apply may remove the obstacle.
func (p *Announcement) allowForObstacle(reboots bool) {
	if p.Failure != nil && reboots {
		p.Effect = max(p.Effect, step.Reboots)
	}
}

// checkVirtualMedia refuses an Ironic that is too old for a data image. A version of zero is not known yet, and passes.
func (r *Report) checkVirtualMedia(version ironic.Version) {
	if version != 0 && version < ironic.VirtualMediaVersion {
		r.refuse("This Ironic cannot attach a data image", fmt.Sprintf("That needs Ironic API %s, and this Ironic has %s. "+
			"Upgrade Ironic, or pass the data in the claim's user_data_wo.", ironic.VirtualMediaVersion, version))
	}
}

// beginWithMedia does what Begin does, and also checks that Ironic is new enough for virtual media.
func (a *App) beginWithMedia(ctx context.Context, object string, limit Limit, report *Report) (context.Context, context.CancelFunc, bool) {
	ctx, cancel, ok := a.Begin(ctx, object, limit, report)
	if ok {
		version, _ := a.client.Connect(ctx) // Begin has connected
		report.checkVirtualMedia(version)
	}
	return ctx, cancel, !report.Failed()
}

// ApplyDataImage creates the data image if prior is nil, and else updates it.
func (a *App) ApplyDataImage(ctx context.Context, config dataimage.Spec, prior *DataImage, permit DataImagePermit, timeout time.Duration) Applied[DataImage] {
	if prior == nil {
		return a.createDataImage(ctx, config, MachineLimit().Unless(timeout))
	}
	return a.updateDataImage(ctx, config, *prior, permit, MachineLimit().Unless(timeout))
}

func (a *App) createDataImage(ctx context.Context, config dataimage.Spec, limit Limit) (r Applied[DataImage]) {
	want := config
	want.UID = a.config.NewID()
	ctx, cancel, ok := a.beginWithMedia(ctx, want.Goal().Object, limit, &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	seen, failure := a.attach(ctx, want, &r.Report)
	r.Seen = seen
	// One that is in the middle of its reboot is never tainted: destroying it to create it again would reboot twice.
	if r.Save = r.created(failure, want.On(seen.Node), value(want.Record(seen.Node)).Restart, want.ImportBlock()); r.Save != SaveNothing {
		r.State = DataImage{Spec: config, UID: want.UID, HostUUID: seen.Node.UUID}
		r.State.observe(want, seen)
	}
	return r
}

func (a *App) updateDataImage(ctx context.Context, config dataimage.Spec, prior DataImage, permit DataImagePermit, limit Limit) (r Applied[DataImage]) {
	want := prior.existing(config)
	r.State = prior
	if !permit.Attach && core.Foresee(want.Goal(), prior.Memory.Observed()).Idle() {
		r.Save, r.State.Spec = SaveKept, config // the plan showed no work, so there must be no reboot
		return r
	}
	ctx, cancel, ok := a.beginWithMedia(ctx, want.Goal().Object, limit, &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	if permit.Move {
		if want = a.move(ctx, prior.existing(prior.Spec), want, &r.Report); r.Failed() {
			return r
		}
		r.State.Spec.Host, r.State.HostUUID = want.Host, want.HostUUID
	}
	seen, failure := a.attach(ctx, want, &r.Report)
	if r.fail(failure); failure == nil {
		r.State.Spec = config
	}
	r.Save, r.Seen = SaveKept, seen
	r.State.observe(want, seen)
	return r
}

// attach lets one data image at a time work on a host, so that the second of two in one apply sees the first's
// record and is refused.
func (a *App) attach(ctx context.Context, want dataimage.Spec, report *Report) (step.Observed, *step.Failure) {
	entry, _ := a.driveLocks.LoadOrStore(want.Host, semaphore.NewWeighted(1))
	lock := entry.(*semaphore.Weighted)
	if err := lock.Acquire(ctx, 1); err != nil {
		failure := core.Explain(ctx, "wait for another data image of the same host", err)
		failure.Object = want.Goal().Object
		return step.Observed{}, failure
	}
	defer lock.Release(1)
	return a.run(ctx, want.Goal(), report)
}

// move points the image at the host that the configuration names. If that is another machine, and one that will take
// the image, it is ejected from the old one.
func (a *App) move(ctx context.Context, old, want dataimage.Spec, report *Report) dataimage.Spec {
	n := a.findHost(ctx, want.Host.String(), report)
	if n == nil || n.UUID == old.HostUUID {
		return want
	}
	// The same name on a new node may be a host that was enrolled again for another tenant. Keeping the prior record
	// lets the core check that before it attaches the image.
	if want.HostUUID = n.UUID; want.Host != old.Host {
		want.Prior = nil
	}
	failure := core.Foresee(want.Goal(), step.Observed{Node: n}).Failure
	if failure == nil {
		_, failure = a.run(ctx, old.RemovalGoal(), report)
	}
	report.fail(failure)
	return want
}

// PlanDestroy forecasts DestroyDataImage.
func (d DataImage) PlanDestroy() DestroyPlan {
	p := planDestroy(d.existing(d.Spec).RemovalGoal(), d.HostUUID, d.Memory)
	p.allowForObstacle(d.Spec.Reboot)
	return p
}

// DestroyDataImage ejects the image.
func (a *App) DestroyDataImage(ctx context.Context, prior DataImage, timeout time.Duration) (report Report) {
	a.remove(ctx, prior.existing(prior.Spec).RemovalGoal(), MachineLimit().Unless(timeout), &report)
	return report
}

// ImportDataImage accepts any id of the host.
func (a *App) ImportDataImage(ctx context.Context, id string) (r Imported[DataImage]) {
	ctx, cancel, ok := a.beginWithMedia(ctx, "data image of host "+id, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	n := a.findHost(ctx, id, &r.Report)
	if n == nil {
		return r
	}
	seen := step.Observed{Node: n}
	if n.DataImage == nil && n.DriveReadable() {
		var err error
		if seen.Drive, err = a.client.Drive(ctx, n); err != nil {
			r.Explain(ctx, "data image of host "+n.Label(), "be imported", err)
			return r
		}
	}
	record, failure := dataimage.Imported(seen, a.config.NewID())
	if r.fail(failure); failure == nil {
		r.Node, r.State = n, DataImage{UID: record.UID, HostUUID: n.UUID, Memory: Memory{DataImage: record}}
		r.State.Spec = dataimage.Spec{
			Host: ImportedID(n, a.config.Namespace), Manager: a.config.Manager, URL: record.URL, InstallID: record.InstallID, Reboot: record.Reboot,
		}
	}
	return r
}
