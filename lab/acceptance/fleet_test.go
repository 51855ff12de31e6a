package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// readsByKind counts a workspace's reads since the proxy was last reset.
type readsByKind struct{ single, listings, sharedPolls, bindings, ports int }

func (s *workspace) readsByKind() (count readsByKind) {
	for _, r := range s.proxy.Requests() {
		switch {
		case r.Method != http.MethodGet || r.Query.Has("marker"):
		case strings.HasPrefix(r.Path, "/v1/nodes/"):
			count.single++
		case r.Path == "/v1/ports":
			count.ports++
		case r.Path != "/v1/nodes":
		case r.Query.Has("instance_uuid"):
			count.bindings++
		case r.Query.Get("sort_key") == "updated_at":
			count.sharedPolls++
		default:
			count.listings++
		}
	}
	return count
}

// A listing expires after a minute, so a very slow machine may make one or two more than the least.
const fewListings = 3

func TestFleetIsReadInFewRequests(t *testing.T) {
	const size = 24
	w := shared(t)
	operator, tenant := w.workspace(), w.workspace()
	var hosts, claims []string
	for i := range size {
		hosts = append(hosts, fakeHost(fmt.Sprint("h", i)))
		claims = append(claims, w.claim(fmt.Sprint("c", i), "image = null"))
	}
	operator.apply(hosts...)
	assert.LessOrEqual(t, operator.readsByKind().listings, fewListings)

	operator.proxy.Reset()
	operator.planIsEmpty()
	refresh := operator.readsByKind()
	// Other tests' nodes lie between these, so one walk may not find them all.
	assert.Less(t, refresh.single, size, "only the first few hosts are read singly")
	assert.Less(t, refresh.ports, size)
	assert.Zero(t, refresh.listings)

	tenant.apply(claims[:2]...)
	tenant.proxy.Reset()
	tenant.planIsEmpty()
	assert.Equal(t, readsByKind{single: 2}, tenant.readsByKind())

	tenant.proxy.Reset()
	tenant.apply(claims[:size/2]...)
	assert.LessOrEqual(t, tenant.readsByKind().listings, 1+fewListings, "one for the plan, and one for the apply")

	operator.proxy.Reset()
	hosts[0] = fakeHost("h0", `labels = { rack = "r1" }`)
	operator.apply(hosts...)
	assert.Len(t, acceptedWrites(operator.proxy), 1, "only the host that changed is written")
}

// The listing may be a minute old, so only Ironic's refusal of the name keeps the host from being registered twice.
func TestHostThatAppearsAfterTheListingIsNotTakenOver(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	var hosts, names []string
	for i := range 11 {
		names = append(names, fmt.Sprint("h", i))
		hosts = append(hosts, fakeHost(names[i]))
	}
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if request.Method == http.MethodPost && strings.Contains(request.Body, "~late") && !w.node("late").exists() {
			w.byHand(w.namespace+"~late", nil, nil)
		}
		return faultproxy.Pass()
	})
	assert.Contains(t, s.applyFails(append(hosts, fakeHost("late", after(names...)))...), "Ironic already has a node named "+w.namespace+"~late")
	assert.Empty(t, w.node("late").field("extra.baremetal"))
	assert.True(t, slices.ContainsFunc(s.proxy.Writes(), func(r faultproxy.Request) bool { return r.Status == http.StatusConflict }))
}

// checkSharedPolls needs an Ironic of its own, where no other test's changes crowd the nodes out of a poll.
func checkSharedPolls(w *world) {
	s := w.workspace()
	client := ironic.New(ironic.Config{Endpoint: s.proxy.URL})
	var nodes []node
	for i := range 6 {
		nodes = append(nodes, w.byHand(fmt.Sprint(w.namespace, "-polled", i), nil, nil))
		nodes[i].set("/description", "changed")
	}
	nodes[0].lose()

	var waits sync.WaitGroup
	for i, n := range nodes {
		waits.Go(func() {
			seen, _, err := client.Await(w.t.Context(), n.ref)
			if assert.NoError(w.t, err) && assert.Equal(w.t, i == 0, seen == nil) && seen != nil {
				assert.Equal(w.t, fmt.Sprint(w.namespace, "-polled", i), seen.Name)
			}
		})
	}
	waits.Wait()
	reads := s.readsByKind()
	assert.Equal(w.t, 1, reads.single, "only a 404 shows that a node is gone")
	assert.Positive(w.t, reads.sharedPolls)
	assert.Zero(w.t, reads.listings)
}
