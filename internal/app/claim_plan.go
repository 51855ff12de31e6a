package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// ClaimPermit is what a claim's plan allows its apply. The zero value allows no erase, and no other host.
type ClaimPermit struct {
	// Erase allows the erase that the plan's forecast shows, and any erase of a new host that the claim takes.
	Erase bool
	// Move allows the claim to take a host.
	Move bool
}

// Grant returns the spec with the permit's limits set. n is the host as the plan saw it. installID identifies the
// install, if the run makes one.
func (p ClaimPermit) Grant(want claim.Spec, n *node.Node, installID string) claim.Spec {
	want.MayMove, want.InstallID = p.Move, installID
	if p.Erase {
		want.Permit = want.UpdatePermit(n)
	}
	if want.HasBegunRelease(n) && !n.State.Deployed() {
		want.ReleaseShown = want.ReleasePermit(n)
	}
	return want
}

// ClaimUnknowns says which parts of a claim's configuration are known only during apply. The zero value knows all.
type ClaimUnknowns struct {
	// System is anything that decides whether the host is installed again.
	System bool
	// Image is any part of the image or the custom deploy.
	Image bool
	// Inputs is any of the data that waits for the next install.
	Inputs bool
	// Mode is the reprovision mode, and Hints are the root device hints.
	Mode, Hints bool
	// Selection is the claim's id or its selector.
	Selection bool
}

// ClaimPlan is the plan of a claim's create or update. Its Announcement is about the host that the claim has. If the
// permit has both Move and Erase, the plan also announces the erase of whichever host the claim takes.
type ClaimPlan struct {
	Report
	Announcement
	Permit ClaimPermit
	// Spec is what was forecast: the configuration, with what state adds and with stand-ins for unknown values.
	Spec claim.Spec
	// Forecast is empty for a new claim.
	Forecast claim.Forecast
	// Prospect says which hosts the claim could take. It is empty if the claim keeps its host, or the plan cannot tell.
	Prospect claim.Prospect
	// Installs says that the claim has a system to install, or may turn out to have one.
	Installs bool
	// Undecided says that unknown values decide whether the host is reinstalled.
	Undecided bool
	// OnlyRecordsChoice says that the apply will only put AbandonOnFailure into state.
	OnlyRecordsChoice bool
}

// PlanClaim plans a create if prior is nil, and else an update. changed says that the configuration differs from state.
func (a *App) PlanClaim(ctx context.Context, config claim.Spec, prior *Claim, changed bool, unknown ClaimUnknowns) (p ClaimPlan) {
	want := config
	p.Spec, p.Installs = config, !config.Workload.IsZero() || unknown.Image
	if prior == nil {
		p.Acts, p.Permit.Move = true, true
	} else {
		want = prior.Existing(config)
		p.update(want, *prior, changed, unknown)
	}
	a.rollouts.Know(want.Member(), want.MeantToServe())
	if p.Permit.Move && a.Version(ctx, &p.Report) != 0 && !unknown.Selection {
		p.Prospect = a.prospect(ctx, want)
	}
	if prior == nil {
		p.Permit.Erase = p.ErasesNewHost()
	}
	// A tainted claim is planned as a new one even before a destroy, which an error would make impossible.
	if isNew := prior == nil && p.Prospect.Namesake == nil && p.Prospect.Unfinished == nil; isNew || prior != nil && changed {
		a.checkAddressNames(ctx, want, value(prior).Memory.Node, &p.Report)
	}
	if p.Permit.Move && p.Permit.Erase {
		p.Actions = p.Actions.Then(config.ActionsOnNewHost())
	}
	return p
}

// ErasesNewHost reports whether the claim may erase the host that it takes. A claim with no image erases only to remove
// what an unfinished create has installed, or to complete such a removal.
func (p *ClaimPlan) ErasesNewHost() bool {
	unfinished := p.Prospect.Unfinished
	leftData := unfinished != nil && (unfinished.ProvisioningState() != node.StateAvailable || unfinished.BoundClaim().Dirty)
	return p.Permit.Move && (p.Installs || leftData)
}

func (p *ClaimPlan) update(want claim.Spec, prior Claim, changed bool, unknown ClaimUnknowns) {
	n := prior.Memory.Node
	if !unknown.System {
		p.remark(want, want.Remarks(n))
	} else {
		p.remark(want, prior.Existing(prior.Spec).Remarks(n))
	}
	if p.Spec = want; prior.onlyRecordsChoice(want) {
		p.Acts, p.OnlyRecordsChoice = true, true
		return
	}
	if unknown.System {
		// Forecast with the image from state, because a half-known one could make the forecast fail.
		want.Workload, want.ReprovisionTrigger = prior.Spec.Workload, prior.Spec.ReprovisionTrigger
	}
	if unknown.Mode {
		want.ReprovisionMode = spec.ByCleaning
	}
	forecast := want.Foresee(n)
	p.Spec, p.Forecast = want, forecast
	if !changed && forecast.Idle() && forecast.Blocked == nil {
		return
	}

	// The forecast may have failed only because the mode or the hints are unknown, in which case the apply can still erase.
	failsForUnknowns := forecast.Failure != nil && (unknown.Mode || unknown.Hints)
	mayCorrectCreate := unknown.Inputs && len(want.CorrectableInputs(n)) > 0
	p.Undecided = unknown.System && want.Imported == nil || failsForUnknowns || mayCorrectCreate
	p.Permit = ClaimPermit{Erase: p.Undecided || forecast.Effect().Erases() || forecast.NeedsHost && p.Installs, Move: forecast.NeedsHost}
	p.Announcement = announce(forecast.Forecast, prior.HostUUID, changed && !p.Undecided)
	p.Acts, p.MayAbandon = true, mayAbandonFirst(want, n)
	if n == nil && want.Prior != nil {
		returned := want.ForeseeReturn()
		p.Effect, p.Actions = returned.Effect(), returned.Actions()
	}
	if p.Effect == step.ErasesAllDisks {
		p.Erase = UpdateErase(want, n)
	}
}

// UpdateErase is the kind of erase that an update uses if it erases all disks. n is the claim's host, or nil if it is missing.
func UpdateErase(want claim.Spec, n *node.Node) spec.CleaningMode {
	if n == nil {
		return spec.CleanAuto // it depends on the host that the claim gets
	}
	return want.UpdateErase(n)
}

// prospect looks for the hosts that the claim could take. It ignores a failed read, which the apply will report.
func (a *App) prospect(ctx context.Context, want claim.Spec) claim.Prospect {
	ctx, cancel := context.WithTimeout(ctx, ReadLimit().Total)
	defer cancel()
	nodes, partial, err := a.client.Pool(ctx)
	if err != nil {
		return claim.Prospect{}
	}
	policies, err := a.client.Policies(ctx, ironic.Recent)
	if err != nil {
		return claim.Prospect{}
	}
	if partial {
		if prospect, enough := want.ProspectInPool(nodes, policies); enough {
			return prospect
		}
		if nodes, err = a.client.Nodes(ctx, ironic.Recent); err != nil {
			return claim.Prospect{}
		}
	}
	return want.Prospect(nodes, policies)
}

// checkAddressNames refuses a name that no host has among its addresses. n is the claim's host, if it has one. A failed read
// is ignored, since the apply checks the host that it installs.
func (a *App) checkAddressNames(ctx context.Context, want claim.Spec, n *node.Node, report *Report) {
	names := want.AddressNames()
	if len(names) == 0 || n != nil && n.SystemAddresses().Lacking(names) == "" || a.planned.declaresAll(names) || a.Version(ctx, report) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, ReadLimit().Total)
	defer cancel()
	nodes, err := a.client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return
	}
	if name, known := want.UnknownAddress(nodes, a.planned.outlook(true)); name != "" {
		report.refuse(fmt.Sprintf("%s names the address %q, which no host has", spec.Capitalise(want.Goal().Object), name),
			"The hosts' addresses have these names: "+cmp.Or(strings.Join(known, ", "), "none")+". Correct the name in network_data or "+
				"ready_when. If this configuration also gives hosts that address, add them to the claim's depends_on.")
	}
}

// Precheck runs the checks before an install against the real servers, for a plan. n is the host to install, or nil if the
// plan cannot tell. It returns the answers, and the failure if a check refuses. ok is false if Ironic gave no answer.
func (a *App) Precheck(ctx context.Context, want claim.Spec, n *node.Node) (seen step.Observed, refusal *step.Failure, ok bool) {
	if a.client == nil {
		return seen, nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, planReadTime)
	defer cancel()
	seen.Node = n
	refusal, err := a.answerAll(ctx, want.Precheck, &seen)
	return seen, refusal, err == nil
}

// answerAll answers a check's questions until it has none left, and returns its refusal if it has one.
func (a *App) answerAll(ctx context.Context, check func(step.Observed) step.Step, seen *step.Observed) (*step.Failure, error) {
	for {
		next := check(*seen)
		question, asks := next.Action.(step.Question)
		if !asks {
			refusal, _ := next.Action.(*step.Failure)
			return refusal, nil
		}
		if err := a.client.Answer(ctx, question, seen); err != nil {
			return nil, err
		}
	}
}
