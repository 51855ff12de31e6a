package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"regexp"
	"slices"
	"time"
)

const lifecycleHosts = 50

// lifecycle has an Ironic of its own, which is empty before and after each of the two runs.
func (b *bench) lifecycle(ctx context.Context) ([]figure, error) {
	ironic, err := startCounted(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer ironic.close()

	// Python loads much of Ironic on first use, which the run that comes first should not pay for.
	if err := (script{ironic}).run(ctx, 1); err != nil {
		return nil, err
	}
	ironic.proxy.Reset()
	began := time.Now()
	if err := (script{ironic}).run(ctx, lifecycleHosts); err != nil {
		return nil, err
	}
	baseline := cost{time: time.Since(began), requests: ironic.proxy.Requests()}
	log.Printf("  raw script: %.1f s, %d requests", baseline.time.Seconds(), len(baseline.requests))

	s := b.state(ironic, "lifecycle")
	up, err := s.apply(ctx, hosts(lifecycleHosts), claims("web", lifecycleHosts, ironic.image()+"depends_on = [baremetal_host.h]"))
	if err != nil {
		return nil, err
	}
	down, err := s.run(ctx, "destroy", "-auto-approve")
	if err != nil {
		return nil, err
	}

	requests := slices.Concat(up.requests, down.requests)
	requests.logByKind()
	work := fmt.Sprintf("Enrol, deploy and destroy %d hosts", lifecycleHosts)
	perHost := float64(len(requests)) / lifecycleHosts
	return []figure{
		ratio(work, "a raw script", up.time+down.time, baseline.time, 1.5),
		{work, "at most 24 requests a host", fmt.Sprintf("%.1f (the script: %.1f)", perHost, float64(len(baseline.requests))/lifecycleHosts), perHost <= 24},
	}, nil
}

func ratio(work, baselineName string, measured, baseline time.Duration, limit float64) figure {
	times := measured.Seconds() / baseline.Seconds()
	return figure{
		work, fmt.Sprintf("at most %g times %s", limit, baselineName),
		fmt.Sprintf("%.2f times: %.1f s against %.1f s", times, measured.Seconds(), baseline.Seconds()), times <= limit,
	}
}

var particulars = regexp.MustCompile(`[0-9a-f-]{36}|CUSTOM_\w+|default~\w+`)

func (t traffic) logByKind() {
	counts := map[string]int{}
	for _, r := range t {
		counts[fmt.Sprintf("%s %s %d", r.Method, particulars.ReplaceAllString(r.Path, "*"), r.Status)]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		log.Printf("  %5d %s", counts[kind], kind)
	}
}
