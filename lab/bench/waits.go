package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// pollWindow is long enough for each of 100 waits to read its node once in full, as it does when nothing changes.
const pollWindow = 100 * time.Second

func (b *bench) bind(ctx context.Context) ([]figure, error) {
	f, err := b.freeFleet(ctx)
	if err != nil {
		return nil, err
	}
	binding, err := b.state(f, "large-tenant").apply(ctx, claims(0, b.installs, ""))
	if err != nil {
		return nil, err
	}
	// Each attempt begins by reading its candidate, and every one beyond the first for each claim has met a collision.
	attempts := len(binding.requests.only(func(r faultproxy.Request) bool {
		return r.Method == http.MethodGet && strings.HasPrefix(r.Path, "/v1/nodes/")
	}))
	collisions, listings := attempts-b.installs, binding.requests.listings()
	work := fmt.Sprintf("%d claims binding among %d free hosts", b.installs, max(b.hosts, b.installs))
	return []figure{
		{work, "no listing for each claim", fmt.Sprintf("%d listings for plan and apply, in %.1f s", listings, binding.time.Seconds()), listings < max(b.installs/10, 3)},
		{work, "under 5% of attempts collide", fmt.Sprintf("%d of %d", collisions, attempts), collisions*20 < attempts},
	}, nil
}

// polls counts every request once all installs are under way.
func (b *bench) polls(ctx context.Context) ([]figure, error) {
	f, err := b.freeFleet(ctx)
	if err != nil {
		return nil, err
	}
	tenant := b.state(f, "large-tenant")
	if err := tenant.configure(claims(0, b.installs, f.image())); err != nil {
		return nil, err
	}
	watched, stopWatch, err := b.startWatch(ctx, f.Endpoint)
	if err != nil {
		return nil, err
	}
	defer stopWatch()
	running, kill := context.WithCancel(ctx)
	defer kill()
	ended := make(chan error, 1)
	f.proxy.Reset()
	go func() {
		_, err := tenant.run(running, "apply", "-auto-approve", fmt.Sprint("-parallelism=", b.installs))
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
	for len(traffic(f.proxy.Writes()).only(isInstall)) < b.installs {
		if err := pause(100 * time.Millisecond); err != nil {
			return nil, err
		}
	}
	if err := pause(pollWindow / 10); err != nil {
		return nil, err
	}
	f.proxy.Reset()
	watched.Reset()
	if err := pause(pollWindow); err != nil {
		return nil, err
	}
	seen, ofWatch := traffic(f.proxy.Requests()), traffic(watched.Requests())
	kill()
	<-ended

	full, err := f.fullPollBytes(ctx, seen)
	work, rate := fmt.Sprintf("Polls during %d installs", b.installs), float64(len(seen))/pollWindow.Seconds()
	share := float64(seen.kilobytes()) * 1000 / float64(full)
	return []figure{
		{work, "at most 2 requests a second in all", fmt.Sprintf("%.2f a second over %.0f s", rate, pollWindow.Seconds()), rate <= 2},
		{work, "at most a tenth of the bytes of polls with every field", fmt.Sprintf("%.3f times: %d kB against %d kB", share, seen.kilobytes(), full/1000), share <= 0.1},
		watchCost(b.installs, ofWatch, seen),
	}, err
}

// fullPollBytes is what the shared polls would have brought with the fields that the provider reads in a listing.
func (c counted) fullPollBytes(ctx context.Context, seen traffic) (int, error) {
	polls := seen.only(func(r faultproxy.Request) bool { return r.Query.Has("sort_key") })
	c.proxy.Reset()
	if _, err := ironic.New(ironic.Config{Endpoint: c.proxy.URL}).BoundNode(ctx, uuid.NewString()); err != nil || len(polls) == 0 {
		return 0, cmp.Or(err, errors.New("there was no shared poll"))
	}
	query, listing := polls[0].Query, c.proxy.Requests()
	query.Set("fields", listing[len(listing)-1].Query.Get("fields"))
	reply, err := script{c}.send(ctx, call{method: http.MethodGet, path: "/nodes?" + query.Encode()})
	return len(polls) * len(reply), err
}
