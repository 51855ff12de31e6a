package simulate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// What can befall a run. Each is an argument of a step that names a request: "r7" is the run's seventh, and "w3" its
// third write. With "+" after it, the mishap comes once Ironic has served that request.
const (
	// ctrlC ends the run's context, and die also loses all that the run has not yet saved.
	ctrlC = "ctrl-c"
	die   = "die"
	// lose drops the request or, with "+", its reply. refuse answers 503.
	lose   = "lose"
	refuse = "refuse"
	// slow holds the request or its reply back for slowDelay.
	slow = "slow"
	// linger holds a PATCH back for slowDelay between Ironic's read and its write.
	linger = "linger"
	// late fails the request at once. If it writes one of the provider's records, it still arrives lateDelay afterwards.
	late = "late"
	// stray is late for any request. Ironic takes no precondition on most, so Generate does not use it.
	stray = "stray"
	// meanwhile lets the scenario go on to its next step while this run continues.
	meanwhile = "meanwhile"
)

var mishaps = []string{meanwhile, slow, linger, ctrlC, die, lose, refuse, late, stray}

const (
	slowDelay = 8 * time.Second
	lateDelay = 3 * time.Second
	// A request takes up to maxLatency, which is about as long as Ironic holds a lock in the model.
	maxLatency = 40 * time.Millisecond
	// After idleReads reads in a row the run is waiting for something slow, and each further read takes idleLatency longer.
	// That keeps a long wait cheap.
	idleReads   = 24
	idleLatency = 2 * time.Second
)

var errNetwork = errors.New("connection reset by peer")

// process is one run of the Terraform CLI. It is the transport of that run's requests.
//
// It also schedules them. Each request sleeps for a time that follows from the seed, who sends it, and when. The false
// clock moves only once every goroutine is blocked, and then wakes the one that is due first. So one request is served
// at a time, in an order that depends on nothing but the seed.
type process struct {
	player *player
	actor  *actor
	step   Step
	// number counts the scenario's runs.
	number int
	began  time.Time
	cancel context.CancelFunc
	// release lets the scenario go on.
	release func()

	mu                           sync.Mutex
	requests, writes, reads, ids int
	// planning is true while a write would break a promise.
	planning, dead bool
}

// newApp starts the provider, which Terraform does once for the plan and again for the apply.
func (r *process) newApp() *app.App {
	site := r.player.site
	return app.New(app.Config{
		Namespace: r.actor.namespace, Manager: r.actor.manager, AdoptExisting: r.step.yes("adopt"),
		Ironic:   &ironic.Config{Endpoint: site.Endpoint(), Transport: r, LargeFleet: r.player.largeFleet},
		ProbeTCP: func(_ context.Context, address string) error { return site.Probe(probedUserData(address)) },
		NewID:    r.newID, OpenCluster: r.openCluster,
		Log: func(ctx context.Context, object, step string) {
			// Operations that one reply has woken go on in an order of Go's choosing. This puts them in one of the seed's.
			if op, _ := ctx.Value(operationKey{}).(*operation); op != nil && len(op.plan.Changes) > 1 {
				time.Sleep(r.latency(string(op.Address)) / 1000)
			}
			r.player.watcher.logged(r, object, step)
		},
	})
}

func (r *process) newID() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ids++
	return uuid.NewSHA1(uuid.Nil, fmt.Append(nil, r.player.site.Prefix(), r.player.seed, r.number, "/", r.ids)).String()
}

func (r *process) pause(key string) { time.Sleep(r.latency(key)) }

// latency is a time that is the same whenever this step is played. It depends on no count of earlier steps, so
// that shrinking a scenario changes the timing of the rest as little as it can.
func (r *process) latency(key string) time.Duration {
	hash := fnv.New64a()
	_, _ = hash.Write(strconv.AppendInt([]byte(r.player.seed+r.actor.name+key), int64(time.Since(r.began)), 10))
	mixed := hash.Sum64() * 0x9e3779b97f4a7c15 >> 16
	return time.Microsecond + time.Duration(mixed%uint64(maxLatency))
}

// RoundTrip implements http.RoundTripper.
func (r *process) RoundTrip(request *http.Request) (*http.Response, error) {
	op, _ := request.Context().Value(operationKey{}).(*operation)
	key := request.Method
	// Go's scheduler decides which of several operations makes a listing that they share, so its timing must not depend on that.
	if key == http.MethodGet && strings.HasSuffix(request.URL.Path, "/nodes") {
		key += request.URL.RawQuery
	} else if op != nil {
		key += string(op.Address)
		if kindOf(op.Address) == "labels" {
			key += request.URL.Path // it patches several Nodes at once
		}
	}
	r.pause(key)
	writes := request.Method != http.MethodGet && request.Method != http.MethodHead
	place, idle := r.count(writes)
	if idle {
		time.Sleep(idleLatency)
	}
	deliver := func(request *http.Request) (*http.Response, error) {
		return r.player.deliver(r, op, request, func() {
			if r.pause(key); place.is(r.step.Arguments[linger], "") {
				time.Sleep(slowDelay)
			}
		})
	}

	switch mishap := r.befall(place, ""); {
	case r.isDead(), mishap == lose:
		return nil, errNetwork
	case mishap == refuse:
		return &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
	case mishap == late, mishap == stray:
		delayed, body := detach(request)
		if mishap == late && !bytes.Contains(body, []byte(`"revision"`)) {
			return nil, errNetwork
		}
		r.player.background.Go(func() {
			time.Sleep(lateDelay)
			if response, err := deliver(delayed); err == nil {
				_ = response.Body.Close() // nobody waits for it
			}
		})
		return nil, errNetwork
	}
	response, err := deliver(request)
	if mishap := r.befall(place, "+"); err == nil && (mishap != "" || r.isDead()) {
		_ = response.Body.Close() // the reply is lost
		return nil, errNetwork
	}
	return response, err
}

// detach copies a request so that it can be sent after its sender has given up.
func detach(request *http.Request) (detached *http.Request, body []byte) {
	detached = request.Clone(context.WithoutCancel(request.Context()))
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
		detached.Body = io.NopCloser(bytes.NewReader(body))
	}
	return detached, body
}

// place is where a request comes in its run. write is zero for a read.
type place struct{ request, write int }

func (p place) is(position, suffix string) bool {
	return position == "r"+strconv.Itoa(p.request)+suffix || position == "w"+strconv.Itoa(p.write)+suffix
}

func (r *process) count(writes bool) (at place, idle bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests++
	if r.reads++; writes {
		r.writes++
		r.reads, at.write = 0, r.writes
	}
	at.request = r.requests
	return at, r.reads > idleReads && !r.planning && r.player.simulated
}

// befall carries out the mishaps that the step has for this place. It returns the one that ends the request, if any.
func (r *process) befall(at place, suffix string) string {
	for _, mishap := range mishaps {
		if position, named := r.step.Arguments[mishap]; !named || !at.is(position, suffix) {
			continue
		}
		r.player.trace.note("  ! %s: %s", r.actor.name, mishap)
		switch mishap {
		case meanwhile:
			r.release()
		case linger: // it comes when the request is half served
		case slow:
			time.Sleep(slowDelay)
		case die:
			r.mu.Lock()
			r.dead = true
			r.mu.Unlock()
			fallthrough
		case ctrlC:
			r.cancel()
			fallthrough
		default:
			return mishap
		}
	}
	return ""
}

func (r *process) isDead() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.dead
}

func (r *process) setPlanning(planning bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.planning, r.reads = planning, 0
}
