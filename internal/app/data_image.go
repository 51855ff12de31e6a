package app

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// DataImage is the state of a data image.
type DataImage = Attachment[dataimage.Spec]

// DataImages is the kind of attachment that puts an ISO into a host's virtual CD drive.
var DataImages = AttachmentKind[dataimage.Spec]{noun: "data image", rules: dataImageRules{}}

type dataImageRules struct{}

func (dataImageRules) Host(want dataimage.Spec) spec.ID          { return want.Host }
func (dataImageRules) ISOURL(want dataimage.Spec) string         { return want.URL }
func (dataImageRules) MayReboot(want dataimage.Spec) bool        { return want.Reboot }
func (dataImageRules) RemovalGoal(want dataimage.Spec) step.Goal { return want.RemovalGoal() }

func (dataImageRules) Existing(want dataimage.Spec, state DataImage) dataimage.Spec {
	want.HostUUID, want.Prior, want.UID = state.HostUUID, state.Memory.DataImage, state.UID
	want.Manager = cmp.Or(want.Manager, value(want.Prior).Manager)
	return want
}

func (dataImageRules) Observe(want dataimage.Spec, seen step.Observed) (bool, Memory) {
	return want.Attached(seen), Memory{DataImage: want.Record(seen.Node)}
}

func (dataImageRules) VersionRefusal(_ dataimage.Spec, version ironic.Version) *Message {
	return &Message{Summary: "This Ironic cannot attach a data image", Detail: fmt.Sprintf("That needs Ironic API %s, and this Ironic has %s. "+
		"Upgrade Ironic, or pass the data in the claim's user_data_wo.", ironic.VirtualMediaVersion, version)}
}

func (dataImageRules) PlanWithoutForecast(config dataimage.Spec, prior *DataImage, diff Diff) (p AttachmentPlan, planned bool) {
	old := value(prior)
	move := old.Memory.Node == nil || diff.Host
	if !move && !diff.Unknown {
		return p, false
	}
	p.Acts, p.Permit = true, AttachmentPermit{Work: true, Move: move}
	if !move {
		p.HostUUID = old.HostUUID
	}
	if config.Reboot {
		p.Effect = step.Reboots
	}
	p.RebootsFormerHost = old.Spec.Reboot && old.Memory.Node != nil && (old.Spec.Host != config.Host || !config.Reboot && diff.Host)
	if config.Reboot || p.RebootsFormerHost {
		p.Actions = step.Reboot
	}
	return p, true
}

// NeedsPermit is false if the configuration has changed and the value of attached will not. The plan has an update anyway
// then, and Update repeats the forecast to find out whether there is work to do.
func (dataImageRules) NeedsPermit(want dataimage.Spec, prior DataImage, forecast core.Forecast, changed bool) bool {
	return !changed || forecast.Failure != nil || want.Attached(forecast.Seen) != prior.InEffect
}

// Run lets one data image at a time work on a host, so that the second of two in one apply sees the first's
// record and is refused.
func (dataImageRules) Run(ctx context.Context, a *App, want dataimage.Spec, report *Report) (step.Observed, *step.Failure) {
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

// FinishCreate never taints an image in the middle of its reboot: destroying it to create it again would reboot twice.
func (dataImageRules) FinishCreate(_ context.Context, _ *App, want dataimage.Spec, n *node.Node, failure *step.Failure, report *Report) Save {
	return report.created(failure, want.On(n), value(want.Record(n)).Restart, want.ImportBlock())
}

func (rules dataImageRules) Update(ctx context.Context, a *App, config dataimage.Spec, prior DataImage, permit AttachmentPermit, limit Limit) (r Applied[DataImage]) {
	want := rules.Existing(config, prior)
	if !permit.Work && core.Foresee(want.Goal(), prior.Memory.Observed()).Idle() {
		return onlySaved(config, prior)
	}
	r.State = prior
	ctx, cancel, ok := DataImages.begin(ctx, a, want, want.Goal().Object, limit, &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	if permit.Move {
		if want = a.moveDataImage(ctx, rules.Existing(prior.Spec, prior), want, &r.Report); r.Failed() {
			return r
		}
		r.State.Spec.Host, r.State.HostUUID = want.Host, want.HostUUID
	}
	DataImages.runUpdate(ctx, a, config, want, &r)
	return r
}

// moveDataImage points the image at the host that the configuration names. If that host is another machine and will
// take the image, moveDataImage ejects the image from the old machine.
func (a *App) moveDataImage(ctx context.Context, old, want dataimage.Spec, report *Report) dataimage.Spec {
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

func (dataImageRules) Imported(ctx context.Context, a *App, n *node.Node, report *Report) DataImage {
	seen := step.Observed{Node: n}
	if n.DataImage == nil && n.DriveReadable() {
		var err error
		if seen.Drive, err = a.client.Drive(ctx, n, step.ReadDrive{}); err != nil {
			report.Explain(ctx, "data image of host "+n.Label(), "be imported", err)
			return DataImage{}
		}
	}
	record, failure := dataimage.Imported(seen, a.config.NewID())
	if report.fail(failure); failure != nil {
		return DataImage{}
	}
	return DataImage{UID: record.UID, HostUUID: n.UUID, Memory: Memory{DataImage: record}, Spec: dataimage.Spec{
		Host: ImportedID(n, a.config.Namespace), Manager: a.config.Manager, URL: record.URL, InstallID: record.InstallID, Reboot: record.Reboot,
	}}
}
