package app

import (
	"context"
	"maps"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// HostPermit is what a host's plan allows its apply. The zero value allows no erase.
type HostPermit struct {
	// RAID allows a RAID change, which erases all disks.
	RAID bool
	// Erase allows the erase that erase_trigger asks for.
	Erase bool
	// DiskTest allows the test of the disks in burn_in, which erases them all. A plan carries it as it does RAID.
	DiskTest bool
}

// Grant binds a run to the permit. raidID will identify a RAID change, if the run makes one.
func (p HostPermit) Grant(want host.Spec, raidID string) host.Spec {
	if want.RAIDID = raidID; p.RAID || p.DiskTest {
		want.Permit = step.AnyLoss
	}
	if p.Erase {
		want.Permit.Requested = want.EraseMode
	}
	return want
}

// actions are the erases that the permit allows. A forecast that stops early does not show them.
func (p HostPermit) actions(want host.Spec) (actions step.MachineActions) {
	if p.RAID {
		actions |= step.BuildRAID | step.Reboot
	}
	if p.Erase {
		actions |= step.EraseAction(want.EraseMode) | step.Reboot
	}
	if p.DiskTest {
		actions |= step.EraseMetadata | step.BurnIn | step.Reboot
	}
	return actions
}

// HostPlan is the plan of a host's create or update.
type HostPlan struct {
	Report
	Announcement
	Permit HostPermit
	// Spec is the configuration, with what state adds to it.
	Spec     host.Spec
	Forecast core.Forecast
	// Repeatable is the forecast without what the plan has read of the BIOS and the firmware, which may answer otherwise at apply.
	Repeatable core.Forecast
	// Waits says that the host is paused and unchanged, so any drift waits for the end of the pause.
	Waits bool
	// BadSettings has, by name, why the BIOS would not take a new setting. Any entry refuses the plan.
	BadSettings map[string]error
}

// PlanHost plans a create if prior is nil, and else an update. changed says that the configuration differs from state.
func (a *App) PlanHost(ctx context.Context, config host.Spec, prior *Host, changed bool) (p HostPlan) {
	if prior == nil {
		p.Spec, p.Forecast = config, config.Foresee(step.Observed{})
		p.Announcement = Announcement{Acts: true, Effect: p.Forecast.Effect(), Actions: p.Forecast.Actions()}
		p.allow(HostPermit{RAID: config.MayChangeRAID(step.Observed{}), DiskTest: config.MayTestDisks(step.Observed{})})
		return p
	}
	want, remembered := prior.Existing(config), prior.Memory.Observed()
	seen := a.withArrival(remembered)
	p.BadSettings = a.checkSettings(ctx, want, &seen, &p.Report)
	readsFirmware := a.readFirmware(ctx, want, &seen, &p.Report)
	p.Spec, p.Forecast = want, want.Foresee(seen)
	if p.Waits = !changed && seen.Node != nil && seen.Node.Paused(); !p.Waits {
		p.Announcement = announce(p.Forecast, prior.UUID, changed)
		p.allow(HostPermit{RAID: want.MayChangeRAID(seen), Erase: want.Erases(p.Forecast), DiskTest: want.MayTestDisks(seen)})
	}
	if p.Repeatable = p.Forecast; p.Acts && (seen.BIOS != remembered.BIOS || readsFirmware) {
		p.Repeatable = want.Foresee(remembered)
		p.Actions = p.Repeatable.Actions() | p.Permit.actions(want)
	}
	p.Refused = p.Refused || len(p.BadSettings) > 0
	return p
}

// allow sets the permit, and announces the erases that it allows.
func (p *HostPlan) allow(permit HostPermit) {
	if p.Permit = permit; permit != (HostPermit{}) {
		p.Acts, p.Effect, p.Actions = true, step.ErasesAllDisks, p.Actions|permit.actions(p.Spec)
	}
	if permit.Erase {
		p.Erase = p.Spec.EraseMode
	}
}

// withArrival adds the manager that this plan creates, if any, to what a host has seen.
func (a *App) withArrival(seen step.Observed) step.Observed {
	if seen.Registry != nil && a.managerArrives.Load() {
		seen.Registry = &spec.Registry{Entries: append([]string{spec.ManagerEntry(a.config.Manager)}, seen.Registry.Entries...)}
	}
	return seen
}

// checkSettings finds the new settings that the BIOS would not take. It reads the BIOS into seen, because memory has
// only the settings that were declared before. The permit does not depend on the answer, and apply checks again.
func (a *App) checkSettings(ctx context.Context, want host.Spec, seen *step.Observed, report *Report) map[string]error {
	settings, n := want.Firmware.Settings, seen.Node
	if len(settings) == 0 || n == nil || n.State == node.Enroll || maps.Equal(settings, n.HostRecord().Preparation.Settings) ||
		a.Version(ctx, report) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, planReadTime)
	defer cancel()
	bios, err := a.client.BIOS(ctx, n)
	if err != nil {
		seen.BIOS = nil
		return nil
	}
	seen.BIOS = bios
	bad := map[string]error{}
	for name := range settings {
		if err := bios.Check(name, settings); err != nil {
			bad[name] = err
		}
	}
	return bad
}

// readFirmware reads the versions into seen for a host that declares its first one, so that the plan warns of no flash that
// the apply will skip. It reports whether it has. A failure is no error, since apply reads them again.
func (a *App) readFirmware(ctx context.Context, want host.Spec, seen *step.Observed, report *Report) bool {
	n := seen.Node
	if !spec.NamesVersions(want.Firmware.Components) || seen.Firmware != nil || n == nil || n.State == node.Enroll || a.Version(ctx, report) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, planReadTime)
	defer cancel()
	versions, err := a.client.FirmwareVersions(ctx, n)
	if err == nil {
		seen.Firmware = versions
	}
	return err == nil
}

// PlanDestroy forecasts DestroyHost.
func (h Host) PlanDestroy() DestroyPlan {
	return planDestroy(h.Existing(h.Spec).RemovalGoal(), h.UUID, h.Memory)
}
