package ironic

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// fleetOf has nodes with up to six ports. managerOf gives each its manager.
func fleetOf(size int, managerOf func(i int) string) (*Client, *listSource) {
	c, source := clientOf(0)
	source.portsOf = map[string][]portJSON{}
	for i := range size {
		id := nodeID(i)
		source.nodes = append(source.nodes, &node.Node{UUID: id, Name: "default~" + id, Host: &node.HostRecord{Manager: managerOf(i)}})
		for port := range 1 + i%6 {
			source.portsOf[id] = append(source.portsOf[id], portJSON{UUID: fmt.Sprint(id, "/", port), NodeUUID: id})
		}
	}
	return c, source
}

// refreshHosts goes as Terraform does: ten at a time, in no order.
func refreshHosts(t *testing.T, c *Client, source *listSource, managed func(i int) bool) {
	var all errgroup.Group
	all.SetLimit(10)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(source.nodes)) {
		if !managed(i) {
			continue
		}
		all.Go(func() error {
			n, err := c.RefreshHost(t.Context(), nodeID(i))
			ports, portsErr := c.RefreshPorts(t.Context(), nodeID(i))
			if assert.NotNil(t, n) && assert.NotNil(t, ports) {
				assert.Equal(t, nodeID(i), n.UUID)
				assert.Equal(t, source.clearedError, n.LastError)
				assert.ElementsMatch(t, portsOf(source.portsOf[nodeID(i)], false), *ports)
			}
			return errors.Join(err, portsErr)
		})
	}
	require.NoError(t, all.Wait())
}

func TestARefreshReadsLittleMoreThanItsStateManages(t *testing.T) {
	between := func(from, to int) func(int) bool { return func(i int) bool { return from <= i && i < to } }
	for name, test := range map[string]struct {
		fleet            int
		managed          func(i int) bool
		oneManager       bool
		requests, listed int
	}{
		"a few hosts":            {fleet: 3000, managed: between(0, singleReads), requests: 2 * singleReads},
		"the whole fleet":        {fleet: 1000, managed: between(0, 1000), requests: 50, listed: 1000},
		"enrolled together":      {fleet: 3000, managed: between(1000, 1500), requests: 45, listed: 900},
		"enrolled in two goes":   {fleet: 3000, managed: func(i int) bool { return i%1500 < 300 }, requests: 60, listed: 1400},
		"among two other states": {fleet: 900, managed: func(i int) bool { return i%3 == 0 }, requests: 50, listed: 900},
		"scattered":              {fleet: 3000, managed: func(i int) bool { return i%20 == 0 }, requests: 310, listed: 300},
		"with the same manager":  {fleet: 3000, managed: between(1000, 1020), oneManager: true, requests: 60, listed: 1400},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, source := fleetOf(test.fleet, func(i int) string { return fmt.Sprint(test.oneManager || test.managed(i)) })
			refreshHosts(t, c, source, test.managed)
			count := source.requests()
			t.Logf("%s: %+v", name, count)
			assert.LessOrEqual(t, count.reads+count.pages, test.requests, name)
			assert.LessOrEqual(t, count.listed, test.listed, name)
			assert.Zero(t, count.listings, name)
		})
	}
}

func everyHost(int) bool { return true }

func TestHostsWithoutPortsCostNoRequestEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := fleetOf(300, func(int) string { return "ours" })
		for i := range 290 {
			delete(source.portsOf, nodeID(i))
		}
		refreshHosts(t, c, source, everyHost)
		assert.LessOrEqual(t, source.requests().reads, 3*singleReads)
	})
}

func TestARefreshReadsSinglyWhereIronicRefusesToList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := fleetOf(100, func(int) string { return "ours" })
		for range 100 {
			source.listErrors = append(source.listErrors, errors.New("forbidden"))
		}
		refreshHosts(t, c, source, everyHost)
		assert.LessOrEqual(t, source.requests().pages, 4, "it does not try again for every host")
	})
}

func TestARefreshReadsWhatPagesCannotTell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := fleetOf(20, func(int) string { return "ours" })
		refreshHosts(t, c, source, everyHost)
		stateOf := func(id string) node.State {
			n, err := c.Refresh(t.Context(), id)
			require.NoError(t, err)
			require.NotNil(t, n)
			return n.State
		}

		source.put(nodeID(0), node.Deploying)
		c.fleet.wrote(nodeID(0))
		assert.Equal(t, node.Deploying, stateOf(nodeID(0)), "a node that this process has written to")

		source.put("new", node.Enroll)
		assert.Equal(t, node.Enroll, stateOf("new"), "a node that the pages lack is not missing")

		source.put(nodeID(1), node.Active)
		time.Sleep(Recent)
		assert.Equal(t, node.Active, stateOf(nodeID(1)), "a node that was seen too long ago")
	})
}

func TestAPageHidesNoFailureThatIronicHasCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := fleetOf(100, func(int) string { return "ours" })
		source.clearedError = "the erase failed"
		refreshHosts(t, c, source, everyHost)
		assert.Less(t, source.requests().reads, 3*singleReads)
	})
}

func TestAHostWithCardsIsNotTakenToHaveNoPorts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := fleetOf(100, func(int) string { return "ours" })
		last := nodeID(99)
		dropped := source.portsOf[last]
		source.nodes[99].Host.BootMAC, source.portsOf[last] = "52:54:00:00:00:01", nil
		refreshHosts(t, c, source, func(i int) bool { return i < 99 })
		source.portsOf[last] = dropped
		refreshHosts(t, c, source, func(i int) bool { return i == 99 })
	})
}
