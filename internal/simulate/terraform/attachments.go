package terraform

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Hold is the configuration of a baremetal_power_hold.
type Hold struct{ hold.Spec }

// DataImage is the configuration of a baremetal_data_image.
type DataImage struct{ dataimage.Spec }

// Rescue is the configuration of a baremetal_rescue.
type Rescue struct{ rescue.Spec }

// HoldState is the state of a baremetal_power_hold.
type HoldState struct {
	app.Hold
	private
}

// DataImageState is the state of a baremetal_data_image.
type DataImageState struct {
	app.DataImage
	private
}

// RescueState is the state of a baremetal_rescue.
type RescueState struct {
	app.Rescue
	private
}

func holdState(state app.Hold) Instance {
	stored := store(&state.Memory)
	return HoldState{state, stored}
}

func dataImageState(state app.DataImage) Instance {
	stored := store(&state.Memory)
	return DataImageState{state, stored}
}

func rescueState(state app.Rescue) Instance {
	stored := store(&state.Memory)
	return RescueState{state, stored}
}

// At implements Attachment.
func (h Hold) At(host spec.ID, _ string) Config { h.Host = host; return h }

// At implements Attachment.
func (d DataImage) At(host spec.ID, installID string) Config {
	d.Host, d.InstallID = host, installID
	return d
}

// At implements Attachment.
func (r Rescue) At(host spec.ID, _ string) Config { r.Host = host; return r }

func (h Hold) plan(_ context.Context, _ *app.App, request planRequest) planned {
	var prior *app.Hold
	state, exists := request.prior.(HoldState)
	if exists {
		prior = &state.Hold
	}
	p := app.PlanHold(prior, app.Diff{Changed: h.Spec != state.Spec, Host: h.Host != state.Spec.Host})
	return planned{Announcement: p.Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return outcomeOf(a.ApplyHold(ctx, h.Spec, prior, p.Permit, timeout), holdState)
	}}
}

func (d DataImage) plan(ctx context.Context, a *app.App, request planRequest) planned {
	var prior *app.DataImage
	state, exists := request.prior.(DataImageState)
	if exists {
		prior = &state.DataImage
	}
	diff := app.Diff{Changed: d.Spec != state.Spec, Host: d.Host != state.Spec.Host, Unknown: request.installUnknown}
	p := app.DataImages.Plan(ctx, a, d.Spec, prior, diff)
	return planned{Report: p.Report, Announcement: p.Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return outcomeOf(app.DataImages.Apply(ctx, a, d.Spec, prior, p.Permit, timeout), dataImageState)
	}}
}

func (r Rescue) plan(ctx context.Context, a *app.App, request planRequest) planned {
	var prior *app.Rescue
	state, exists := request.prior.(RescueState)
	if exists {
		prior = &state.Rescue
	}
	p := app.Rescues.Plan(ctx, a, r.Spec, prior, app.Diff{Changed: r.Spec != state.Spec, Host: r.Host != state.Spec.Host, Unknown: request.hostUnknown})
	apply := func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return outcomeOf(app.Rescues.Apply(ctx, a, r.Spec, prior, p.Permit, timeout), rescueState)
	}
	return planned{Report: p.Report, Announcement: p.Announcement, replaces: p.Replaces, apply: apply}
}

func (h Hold) importExisting(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := a.ImportHold(ctx, h.ID())
	return holdState(result.State), result.Report
}

func (d DataImage) importExisting(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := app.DataImages.Import(ctx, a, d.Host.String())
	return dataImageState(result.State), result.Report
}

func (r Rescue) importExisting(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := app.Rescues.Import(ctx, a, r.Host.String())
	return rescueState(result.State), result.Report
}

func (s HoldState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(a.RefreshHold(ctx, s.Hold, 0), holdState)
}

func (s DataImageState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(app.DataImages.Refresh(ctx, a, s.DataImage, 0), dataImageState)
}

func (s RescueState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(app.Rescues.Refresh(ctx, a, s.Rescue, 0), rescueState)
}

func (s HoldState) planDestroy(destroyRequest) planned {
	return planned{Announcement: s.PlanDestroy(), apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return Outcome{Report: a.DestroyHold(ctx, s.Hold, timeout)}
	}}
}

func (s DataImageState) planDestroy(destroyRequest) planned {
	return planned{Announcement: app.DataImages.PlanDestroy(s.DataImage).Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return Outcome{Report: app.DataImages.Destroy(ctx, a, s.DataImage, timeout)}
	}}
}

func (s RescueState) planDestroy(destroyRequest) planned {
	return planned{Announcement: app.Rescues.PlanDestroy(s.Rescue).Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return Outcome{Report: app.Rescues.Destroy(ctx, a, s.Rescue, timeout)}
	}}
}
