package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// line counts the requests to a model, and can be cut.
type line struct {
	model
	requests atomic.Int64
	cut      atomic.Bool
}

func (l *line) RoundTrip(r *http.Request) (*http.Response, error) {
	if l.requests.Add(1); l.cut.Load() {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	return l.model.RoundTrip(r)
}

func TestAWatchFollowsChangesCheaplyAndOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{model: newModel(t, 300)}
		ctx, cancel := context.WithCancel(t.Context())
		watch, err := app.NewReader(ironic.Config{Endpoint: datacenter.Endpoint, Transport: l}, "").Watch(ctx, overview.Filter{})
		require.NoError(t, err)
		first, err := watch.Poll(ctx, false)
		require.NoError(t, err)
		var latest atomic.Pointer[sighting]
		ended := make(chan error)
		go func() {
			ended <- follow(ctx, watch, first, func(seen sighting) error { latest.Store(&seen); return nil })
		}()
		after := func(d time.Duration) sighting {
			time.Sleep(d)
			synctest.Wait()
			return *latest.Load()
		}

		l.requests.Store(0)
		assert.Equal(t, 300, after(100*app.WatchGap).frame.Hosts)
		assert.LessOrEqual(t, l.requests.Load(), int64(110), "a quiet fleet costs a request for each poll")

		l.send(http.MethodPatch, "nodes/infra~n7", `[{"op": "add", "path": "/maintenance", "value": true},
			{"op": "remove", "path": "/extra/baremetal"}]`)
		assert.Equal(t, 299, after(app.WatchGap).frame.Hosts, "a change shows at the next poll")

		l.cut.Store(true)
		l.send(http.MethodDelete, "nodes/infra~n8", "")
		seen := after(10 * time.Minute)
		assert.Error(t, seen.err)
		assert.Equal(t, 299, seen.frame.Hosts, "the last picture stays")

		l.cut.Store(false)
		seen = after(time.Minute)
		assert.NoError(t, seen.err)
		assert.Equal(t, 298, seen.frame.Hosts)
		cancel()
		assert.ErrorIs(t, <-ended, context.Canceled)
	})
}

var noon = time.Date(2026, time.May, 1, 12, 0, 0, 0, time.UTC)

func installing(host, step string) overview.Work {
	return overview.Work{
		Host: host, Claim: "shop/web", Activity: overview.Installing, Step: step, Since: noon.Add(-time.Minute),
		Estimate: &overview.Estimate{Began: noon.Add(-5 * time.Minute), Ends: noon.Add(5 * time.Minute)},
	}
}

func TestAPipeGetsALineForEachChange(t *testing.T) {
	var out, errOut strings.Builder
	log := changeLog{out: &out, errOut: &errOut}
	frameOf := func(busy ...overview.Work) overview.Frame { return overview.Frame{At: noon, Hosts: 2, Busy: busy} }
	writing := frameOf(installing("infra/a", "deploy.write_image"))
	for _, seen := range []sighting{
		{frame: frameOf(installing("infra/a", "deploy.deploy"))}, {frame: writing}, {frame: writing},
		{writing, errors.New("no answer")}, {writing, errors.New("no answer")}, {frame: frameOf()},
	} {
		require.NoError(t, log.show(seen))
	}
	assert.Equal(t, `2026-05-01T12:00:00Z 2 hosts: 1 installing
2026-05-01T12:00:00Z infra/a: installing for shop/web (deploy.deploy), ~5m00s left
2026-05-01T12:00:00Z infra/a: installing for shop/web (deploy.write_image), ~5m00s left
2026-05-01T12:00:00Z infra/a: nothing under way
`, out.String())
	assert.Equal(t, "baremetal: no answer. The watch goes on.\nbaremetal: Ironic answers again.\n", errOut.String())
}

func TestAFrameFitsTheTerminalAndCountsWhatItLeavesOut(t *testing.T) {
	frame := overview.Frame{At: noon, Hosts: 300}
	for i := range 300 {
		frame.Busy = append(frame.Busy, installing(fmt.Sprint("infra/n", i), "deploy.write_image"))
		frame.Groups = append(frame.Groups, overview.Group{Group: fmt.Sprint("shop/g", i), Members: 1, MaxUnavailable: 1})
	}
	var out strings.Builder
	s := screen.New(&out)
	s.Width = 80
	drawFrame(s, sighting{frame: frame}, noon, 23)
	assert.Equal(t, 23, s.Lines())
	require.NoError(t, s.Flush())
	assert.Contains(t, out.String(), "infra/n0   shop/web  installing  [===>----]  ~5m00s  1m00s  deploy.write_image\n")
	assert.Contains(t, out.String(), "and 297 more groups\n")
	assert.Contains(t, out.String(), "and 286 more: 286 installing\n")
}
