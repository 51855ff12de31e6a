package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// lifecycle has an Ironic of its own, which is empty before and after each of the two runs.
func (b *bench) lifecycle(ctx context.Context) ([]figure, error) {
	ironic, err := b.start(ctx, site.Options{Database: site.MariaDB})
	if err != nil {
		return nil, err
	}

	// Python loads much of Ironic on first use, which the run that comes first should not pay for.
	if err := (script{ironic}).run(ctx, 1); err != nil {
		return nil, err
	}
	ironic.proxy.Reset()
	began, ironicBefore := time.Now(), cpuOfDescendants(os.Getpid())
	if err := (script{ironic}).run(ctx, b.lives); err != nil {
		return nil, err
	}
	baseline := cost{time: time.Since(began), requests: ironic.proxy.Requests(), ironicCPU: cpuOfDescendants(os.Getpid()) - ironicBefore}
	log.Printf("  raw script: %.1f s, %d requests", baseline.time.Seconds(), len(baseline.requests))

	s := b.state(ironic, "lifecycle")
	up, err := s.apply(ctx, ironic.hosts(0, b.lives, "gold"), claims(0, b.lives, ironic.image()+"depends_on = [baremetal_host.h]"))
	if err != nil {
		return nil, err
	}
	down, err := s.run(ctx, "destroy", "-auto-approve")
	if err != nil {
		return nil, err
	}

	requests := slices.Concat(up.requests, down.requests)
	requests.logByKind()
	work := fmt.Sprintf("Enrol, deploy and destroy %d hosts", b.lives)
	perHost := float64(len(requests)) / float64(b.lives)
	return []figure{
		ratio(work, "the time", "a raw script's", up.time+down.time, baseline.time, 1.5),
		{work: work, result: fmt.Sprintf("%.1f s of Ironic's CPU (the script: %.1f s)", (up.ironicCPU + down.ironicCPU).Seconds(), baseline.ironicCPU.Seconds())},
		{work, "at most 20 requests a host", fmt.Sprintf("%.1f (the script: %.1f)", perHost, float64(len(baseline.requests))/float64(b.lives)), perHost <= 20},
	}, nil
}

func ratio(work, measuredName, baselineName string, measured, baseline time.Duration, limit float64) figure {
	times := measured.Seconds() / baseline.Seconds()
	return figure{
		work, fmt.Sprintf("%s at most %g times %s", measuredName, limit, baselineName),
		fmt.Sprintf("%.2f times: %.1f s against %.1f s", times, measured.Seconds(), baseline.Seconds()), times <= limit,
	}
}

var particulars = regexp.MustCompile(`[0-9a-f-]{36}|CUSTOM_\w+|site0~\w+`)

func (t traffic) logByKind() {
	counts := map[string]int{}
	for _, r := range t {
		counts[fmt.Sprintf("%s %s %d", r.Method, particulars.ReplaceAllString(r.Path, "*"), r.Status)]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		log.Printf("  %5d %s", counts[kind], kind)
	}
}
