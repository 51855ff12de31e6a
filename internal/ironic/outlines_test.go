package ironic

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func TestALargeFleetIsListedInOutlineAndCorrectedByLaterReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = largeFleet + 50
		c, source := clientOf(count)
		known := func() map[string]node.State {
			nodes, err := c.fleet.outlined(t.Context())
			require.NoError(t, err)
			states := map[string]node.State{}
			for _, n := range nodes {
				states[n.UUID] = n.State
			}
			require.Len(t, states, len(nodes), "no node is there twice")
			return states
		}
		states := known()
		assert.Len(t, states, count)
		assert.Empty(t, states[nodeID(0)], "an outline")
		assert.Equal(t, node.Available, states[nodeID(count-1)], "one that has changed lately")

		c.fleet.saw(&node.Node{UUID: nodeID(0), State: node.Active})
		c.fleet.saw(&node.Node{UUID: "new", State: node.Enroll})
		c.fleet.lost(nodeID(1))
		states = known()
		assert.Equal(t, node.Active, states[nodeID(0)])
		assert.Contains(t, states, "new")
		assert.NotContains(t, states, nodeID(1))
		assert.Equal(t, requestCount{outlineListings: 1, pages: 1, listed: largeFleet}, source.requests())

		time.Sleep(Recent)
		assert.NotContains(t, known(), "new", "a later listing lacks it")
	})
}
