package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// planRounds evens out the CLI's CPU time, which varies between two runs by half of all that the provider takes.
const planRounds = 3

func (b *bench) hostsPlan(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return nil, err
	}
	var floor cost
	if f.plan, floor, err = b.planBesideEcho(ctx, f.operator); err != nil {
		return nil, err
	}
	return againstEcho(fmt.Sprintf("Empty plan, %d hosts", b.hosts), f.operator, f.plan, floor)
}

func (b *bench) claimsPlan(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return nil, err
	}
	plan, floor, err := b.planBesideEcho(ctx, f.tenant)
	if err != nil {
		return nil, err
	}
	return againstEcho(fmt.Sprintf("Empty plan, %d claims", b.hosts), f.tenant, plan, floor)
}

// planBesideEcho plans with the provider and with the echo server by turns, and returns the middle run of each.
func (b *bench) planBesideEcho(ctx context.Context, s state) (plan, floor cost, err error) {
	echoed := s
	echoed.cli, echoed.name = b.echo, s.name+" with the echo server"
	plans, floors := make([]cost, planRounds), make([]cost, planRounds)
	for i := range planRounds {
		if plans[i], err = s.emptyPlan(ctx); err != nil {
			return cost{}, cost{}, err
		}
		if floors[i], err = echoed.emptyPlan(ctx); err != nil {
			return cost{}, cost{}, err
		}
	}
	return median(plans), median(floors), nil
}

func median(runs []cost) cost {
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.cliCPU+a.provider.cpu, b.cliCPU+b.provider.cpu) })
	return runs[len(runs)/2]
}

func againstEcho(work string, s state, plan, floor cost) ([]figure, error) {
	private, err := s.privateKilobytes()
	return []figure{
		ratio(work, "the provider's CPU", "the CLI's", plan.provider.cpu, plan.cliCPU, 0.25),
		ratio(work, "the CPU of both", "that with an echo server", plan.cliCPU+plan.provider.cpu, floor.cliCPU+floor.provider.cpu, 1.2),
		{work: work, result: fmt.Sprintf("%d requests, %.1f s of Ironic's CPU, %d MB, %.1f kB of private state each",
			len(plan.requests), plan.ironicCPU.Seconds(), plan.provider.megabytes, private)},
	}, err
}

func (b *bench) labelPlan(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return nil, err
	}
	relabelled := b.state(f.counted, "relabelled")
	if err := relabelled.copyFrom(f.originals.operator, f.originals.held, b.hosts); err != nil {
		return nil, err
	}
	if err := relabelled.configure(f.hosts(0, b.hosts, "silver")); err != nil {
		return nil, err
	}
	plan, err := relabelled.run(ctx, "plan")
	work := fmt.Sprintf("A plan that changes a label on %d hosts", b.hosts)
	return []figure{ratio(work, "the provider's CPU", "the CLI's", plan.provider.cpu, plan.cliCPU, 1)}, err
}

func (b *bench) smallPlan(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return nil, err
	}
	tenant := b.state(f.counted, "small-tenant")
	if err := tenant.copyFrom(f.originals.tenant, f.originals.held, 2); err != nil {
		return nil, err
	}
	if err := tenant.configure(claims(0, 2, f.image())); err != nil {
		return nil, err
	}
	plan, err := tenant.emptyPlan(ctx)
	listings := plan.requests.listings()
	return []figure{{"Empty plan, 2 claims in that fleet", "no fleet listing", fmt.Sprintf("%d listings, %d requests", listings, len(plan.requests)), listings == 0}}, err
}

// growth makes the operator's plan again once other sites have filled the fleet.
func (b *bench) growth(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err == nil && f.plan.time == 0 {
		f.plan, err = f.operator.emptyPlan(ctx)
	}
	if err == nil {
		err = b.grow(ctx, f)
	}
	if err != nil {
		return nil, err
	}
	plan, err := f.operator.emptyPlan(ctx)
	if err != nil {
		return nil, err
	}
	tenant := b.state(f.counted, "newcomer")
	tenant.site = "site1"
	claim, err := tenant.apply(ctx, claims(b.nodes, 1, f.image()))
	if err != nil {
		return nil, err
	}
	listings, err := f.timeWholeListings(ctx)

	work, alone := fmt.Sprintf("Empty plan, %d hosts among %d nodes", b.hosts, b.nodes), fmt.Sprintf("that in a fleet of %d", b.hosts)
	newClaim, megabytes := fmt.Sprintf("A new claim among %d nodes", b.nodes), max(plan.provider.megabytes, claim.provider.megabytes)
	return []figure{
		ratio(work, "the time", alone, plan.time, f.plan.time, 1.3),
		ratio(work, "the CPU of the CLI, the provider and Ironic", alone, plan.allCPU(), f.plan.allCPU(), 1.3),
		{work: work, result: fmt.Sprintf("%d requests and %d kB, against %d and %d kB",
			len(plan.requests), plan.requests.kilobytes(), len(f.plan.requests), f.plan.requests.kilobytes())},
		ratio(newClaim, "the time", "that of the two whole listings which 0.2.0 makes for it", claim.time, listings, 0.333),
		{"Both of those", "the provider under 300 MB", fmt.Sprintf("%d MB and %d MB", plan.provider.megabytes, claim.provider.megabytes), megabytes < 300},
	}, err
}

// timeWholeListings lists every node in full, once as for a plan and once as for its apply.
func (c counted) timeWholeListings(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	for range 2 {
		if _, err := ironic.New(ironic.Config{Endpoint: c.proxy.URL}).Nodes(ctx, 0); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}
