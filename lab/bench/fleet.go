package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	// smallFleet is the first step of the fleet's growth, and the number of claims that bind and wait in it.
	smallFleet = 100
	pollWindow = 20 * time.Second
)

// fleet is a large Ironic, and what it took to enrol its hosts and to plan them, at its two sizes.
type fleet struct {
	counted
	enrolSmall, planSmall, enrolRest, planAll cost
}

// largeFleet enrols the fleet on first use. No install in it ever ends.
func (b *bench) largeFleet(ctx context.Context) (*fleet, error) {
	if b.fleet != nil {
		return b.fleet, nil
	}
	ironic, err := startCounted(ctx, site.Config{"fake": {"deploy_delay": "3600"}})
	if err != nil {
		return nil, err
	}
	f, operator := &fleet{counted: ironic}, b.state(ironic, "operator")
	b.fleet = f
	if f.enrolSmall, err = operator.apply(ctx, hosts(smallFleet)); err != nil {
		return nil, err
	}
	if f.planSmall, err = operator.emptyPlan(ctx); err != nil {
		return nil, err
	}
	if f.enrolRest, err = operator.apply(ctx, hosts(b.fleetSize)); err != nil {
		return nil, err
	}
	f.planAll, err = operator.emptyPlan(ctx)
	return f, err
}

func (b *bench) emptyPlan(ctx context.Context) ([]figure, error) {
	f, err := b.largeFleet(ctx)
	if err != nil {
		return nil, err
	}
	trivial := b.state(f.counted, "trivial")
	if err := trivial.configure(trivialResources(b.fleetSize)); err != nil {
		return nil, err
	}
	if _, err := trivial.run(ctx, "apply", "-auto-approve"); err != nil {
		return nil, err
	}
	baseline, err := trivial.emptyPlan(ctx)
	if err != nil {
		return nil, err
	}
	work, requests := fmt.Sprintf("Empty plan, %d hosts", b.fleetSize), len(f.planAll.requests)
	speed := ratio(work, "as many `terraform_data`", f.planAll.time, baseline.time, 3)
	speed.result += fmt.Sprintf("; CPU: the CLI %.1f s, the provider %.1f s", f.planAll.cliCPU.Seconds(), f.planAll.provider.cpu.Seconds())
	return []figure{{work, "at most 40 requests", fmt.Sprint(requests), requests <= 40}, speed}, nil
}

func (b *bench) growth(ctx context.Context) ([]figure, error) {
	f, err := b.largeFleet(ctx)
	if err != nil {
		return nil, err
	}
	work, factor := fmt.Sprintf("%d hosts to %d", smallFleet, b.fleetSize), float64(b.fleetSize)/smallFleet
	linear := func(what, unit string, small, large float64) figure {
		return figure{work, what + " grows at most linearly", fmt.Sprintf("%.1f times: %.1f to %.1f %s", large/small, small, large, unit), large/small <= factor}
	}
	small := max(f.enrolSmall.provider.megabytes, f.planSmall.provider.megabytes)
	large := max(f.enrolRest.provider.megabytes, f.planAll.provider.megabytes)
	return []figure{
		linear("time to enrol", "s", f.enrolSmall.time.Seconds(), (f.enrolSmall.time + f.enrolRest.time).Seconds()),
		linear("the provider's CPU time in that", "s", f.enrolSmall.provider.cpu.Seconds(), (f.enrolSmall.provider.cpu + f.enrolRest.provider.cpu).Seconds()),
		linear("time of an empty plan", "s", f.planSmall.time.Seconds(), f.planAll.time.Seconds()),
		linear("what that plan reads", "kB", float64(f.planSmall.requests.kilobytes()), float64(f.planAll.requests.kilobytes())),
		{work, "the provider's memory grows at most linearly, and stays under 200 MB", fmt.Sprintf("%d to %d MB", small, large),
			small > 0 && large < 200 && float64(large) <= factor*float64(small)},
	}, nil
}

func (b *bench) smallPlan(ctx context.Context) ([]figure, error) {
	f, err := b.largeFleet(ctx)
	if err != nil {
		return nil, err
	}
	tenant := b.state(f.counted, "small-tenant")
	if _, err := tenant.apply(ctx, claims("db", 2, "")); err != nil {
		return nil, err
	}
	plan, err := tenant.emptyPlan(ctx)
	listings := plan.requests.listings()
	return []figure{{"Empty plan, 2 claims in that fleet", "no fleet listing", fmt.Sprintf("%d listings, %d requests", listings, len(plan.requests)), listings == 0}}, err
}

func (b *bench) bind(ctx context.Context) ([]figure, error) {
	f, err := b.largeFleet(ctx)
	if err != nil {
		return nil, err
	}
	binding, err := b.state(f.counted, "large-tenant").apply(ctx, claims("web", smallFleet, ""))
	if err != nil {
		return nil, err
	}
	// Each attempt begins by reading its candidate, and every one beyond the first for each claim has met a collision.
	attempts := len(binding.requests.only(func(r faultproxy.Request) bool {
		return r.Method == http.MethodGet && strings.HasPrefix(r.Path, "/v1/nodes/")
	}))
	collisions, listings := attempts-smallFleet, binding.requests.listings()
	work := fmt.Sprintf("%d claims binding in that fleet", smallFleet)
	return []figure{
		{work, "no listing for each claim", fmt.Sprintf("%d listings for plan and apply, in %.1f s", listings, binding.time.Seconds()), listings < smallFleet/10},
		{work, "under 5% of attempts collide", fmt.Sprintf("%d of %d", collisions, attempts), collisions*20 < attempts},
	}, nil
}

// polls counts every request from the moment that the last install has begun.
func (b *bench) polls(ctx context.Context) ([]figure, error) {
	f, err := b.largeFleet(ctx)
	if err != nil {
		return nil, err
	}
	tenant := b.state(f.counted, "large-tenant")
	if err := tenant.configure(providerBlock(f.proxy.URL), claims("web", smallFleet, f.image())); err != nil {
		return nil, err
	}
	running, kill := context.WithCancel(ctx)
	defer kill()
	ended := make(chan error, 1)
	f.proxy.Reset()
	go func() {
		_, err := tenant.run(running, "apply", "-auto-approve", fmt.Sprint("-parallelism=", smallFleet))
		ended <- err
	}()
	pause := func(d time.Duration) error {
		select {
		case err := <-ended:
			return fmt.Errorf("the apply ended early: %w", err)
		case <-time.After(d):
			return nil
		}
	}

	isInstall := func(r faultproxy.Request) bool {
		return r.Status == http.StatusAccepted && strings.Contains(r.Body, `"target":"active"`)
	}
	for len(traffic(f.proxy.Writes()).only(isInstall)) < smallFleet {
		if err := pause(100 * time.Millisecond); err != nil {
			return nil, err
		}
	}
	f.proxy.Reset()
	if err := pause(pollWindow); err != nil {
		return nil, err
	}
	seen := f.proxy.Requests()
	kill()
	<-ended

	rate := float64(len(seen)) / pollWindow.Seconds()
	return []figure{{fmt.Sprintf("%d hosts waiting on slow installs", smallFleet), "at most 2 polls a second in all",
		fmt.Sprintf("%.2f a second over %.0f s", rate, pollWindow.Seconds()), rate <= 2}}, nil
}
