package ironic

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func statesOf(t *testing.T, c *Client, maxAge time.Duration) map[string]node.State {
	t.Helper()
	nodes, err := c.Nodes(t.Context(), maxAge)
	require.NoError(t, err)
	states := map[string]node.State{}
	for _, n := range nodes {
		states[n.UUID] = n.State
	}
	return states
}

func TestAListingServesUntilItIsTooOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(2)
		before := statesOf(t, c, Recent)
		source.put(nodeID(0), node.Active)
		source.remove(nodeID(1))
		assert.Equal(t, before, statesOf(t, c, Recent))

		time.Sleep(Recent)
		assert.Equal(t, map[string]node.State{nodeID(0): node.Active}, statesOf(t, c, Recent))
	})
}

func TestAListingKeepsWhatWasSeenWhileItRan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(3)
		time.AfterFunc(source.latency/2, func() {
			c.fleet.saw(&node.Node{UUID: nodeID(0), State: node.Deploying})
			c.fleet.lost(nodeID(1))
			c.fleet.saw(&node.Node{UUID: "new", State: node.Enroll})
		})
		assert.Equal(t, map[string]node.State{nodeID(0): node.Deploying, nodeID(2): node.Available, "new": node.Enroll}, statesOf(t, c, 0))
	})
}

func TestASlowReplyDoesNotUndoANewerOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f fleet
		f.saw(&node.Node{UUID: "a", State: node.Active})
		f.note("a", &node.Node{UUID: "a", State: node.Deploying}, time.Now().Add(-time.Second))
		assert.Equal(t, node.Active, f.recent("a").State)
	})
}

func TestFreshListingsAreSpacedAndShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(1)
		statesOf(t, c, 0)
		source.put(nodeID(0), node.Active)
		began := time.Now()
		var all sync.WaitGroup
		for range 10 {
			all.Go(func() { assert.Equal(t, node.Active, statesOf(t, c, 0)[nodeID(0)]) })
		}
		all.Wait()
		assert.Equal(t, requestCount{listings: 2}, source.requests())
		assert.Equal(t, listingGap+source.latency, time.Since(began))
	})
}

func TestAFailedListingIsNoEmptyFleet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(2)
		refused := errors.New("refused")
		source.listErrors = []error{refused}
		_, err := c.Nodes(t.Context(), Recent)
		require.ErrorIs(t, err, refused)
		assert.False(t, c.probablyUnbound("binding"))
		assert.Len(t, statesOf(t, c, Recent), 2)
	})
}

func TestOnlyARecentListingSaysThatAClaimIsUnbound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := clientOf(1)
		statesOf(t, c, 0)
		c.fleet.saw(&node.Node{UUID: nodeID(0), InstanceUUID: "bound"})
		assert.False(t, c.probablyUnbound("bound"))
		assert.True(t, c.probablyUnbound("other"))
		time.Sleep(Recent)
		assert.False(t, c.probablyUnbound("other"))
	})
}

func TestOnlyALargeEnrolmentTrustsTheListingForFreeNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(1)
		absent := func(name string) bool {
			absent, err := c.probablyAbsent(t.Context(), name)
			require.NoError(t, err)
			return absent
		}
		for range singleReads {
			assert.False(t, absent("new"))
		}
		assert.True(t, absent("new"))
		assert.False(t, absent(nodeID(0)))
		assert.Equal(t, requestCount{pages: 1, listed: 1}, source.requests())
	})
}

func TestExpiryOutdatesAFetchThatIsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var value cached[int]
		fetches := 0
		get := func() int {
			got, err := value.get(t.Context(), time.Hour, func() (int, error) {
				fetches++
				time.Sleep(time.Second)
				return fetches, nil
			})
			require.NoError(t, err)
			return got
		}
		time.AfterFunc(time.Second/2, value.expire)
		assert.Equal(t, []int{1, 2, 2}, []int{get(), get(), get()})
	})
}

func TestAWaitAtAGateEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gates keyed[gate]
		require.NoError(t, gates.of("a").enter(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.NoError(t, gates.of("b").enter(ctx))
		require.ErrorIs(t, gates.of("a").enter(ctx), context.DeadlineExceeded)
		gates.of("a").leave()
		require.NoError(t, gates.of("a").enter(t.Context()))
	})
}
