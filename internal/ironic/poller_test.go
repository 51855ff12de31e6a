package ironic

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type awaited struct {
	node *node.Node
	took time.Duration
	err  error
}

// startWait returns once the wait has begun.
func startWait(ctx context.Context, c *Client, ref string) <-chan awaited {
	result := make(chan awaited, 1)
	go func() {
		n, took, err := c.Await(ctx, ref)
		result <- awaited{n, took, err}
	}()
	synctest.Wait()
	return result
}

// startWaits waits for the first nodes.
func startWaits(ctx context.Context, c *Client, count int) (waits []<-chan awaited) {
	for i := range count {
		waits = append(waits, startWait(ctx, c, nodeID(i)))
	}
	return waits
}

func requireEachGetsItsNode(t *testing.T, waits []<-chan awaited) {
	t.Helper()
	for i, wait := range waits {
		result := <-wait
		require.NoError(t, result.err)
		require.NotNil(t, result.node)
		require.Equal(t, nodeID(i), result.node.UUID)
	}
}

func TestFewWaitsReadTheirOwnNodesAndManyShareAPoll(t *testing.T) {
	for waits, want := range map[int]requestCount{1: {reads: 1}, singlePolls: {reads: singlePolls}, singlePolls + 1: {polls: 1}, 50: {polls: 1}} {
		synctest.Test(t, func(t *testing.T) {
			c, source := clientOf(waits)
			requireEachGetsItsNode(t, startWaits(t.Context(), c, waits))
			assert.Equal(t, want, source.requests(), "%d waits", waits)
		})
	}
}

func TestPollsSlowDownAfterAWrite(t *testing.T) {
	for sinceWrite, interval := range map[time.Duration]time.Duration{0: firstPoll, 2 * time.Second: 500 * time.Millisecond, time.Hour: slowestPoll} {
		synctest.Test(t, func(t *testing.T) {
			c, source := clientOf(1)
			c.fleet.wrote(nodeID(0))
			time.Sleep(sinceWrite)
			assert.Equal(t, interval+source.latency, (<-startWait(t.Context(), c, nodeID(0))).took)
		})
	}
}

func TestAWaitForNoNodeOnlyLetsTimePass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(1)
		assert.Equal(t, awaited{took: idlePoll}, <-startWait(t.Context(), c, ""))
		assert.Zero(t, source.requests())
	})
}

func TestAWaitNeverGetsAPollThatBeganBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(4)
		source.latency = time.Second
		early := startWaits(t.Context(), c, 3)
		time.Sleep(idlePoll + source.latency/2)
		require.Equal(t, requestCount{polls: 1}, source.requests())

		source.put(nodeID(3), node.Deploying)
		late := <-startWait(t.Context(), c, nodeID(3))
		require.NoError(t, late.err)
		assert.Equal(t, node.Deploying, late.node.State)
		requireEachGetsItsNode(t, early)
	})
}

func TestAPollCorrectsTheFleetSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(4)
		require.NoError(t, c.fleet.update(t.Context(), 0))
		source.put(nodeID(3), node.Active)
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 3))
		assert.Equal(t, node.Active, c.fleet.recent(nodeID(3)).State)
	})
}

func TestANodeThatPollsLeaveOutIsReadSingly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(100) // the first nodes changed longest ago, so no poll shows them
		source.remove(nodeID(2))
		waits := startWaits(t.Context(), c, 3)
		time.Sleep(shortestAbsence - time.Millisecond)
		assert.Zero(t, source.requests().reads)

		requireEachGetsItsNode(t, waits[:2])
		gone := <-waits[2]
		require.NoError(t, gone.err)
		assert.Nil(t, gone.node)
		assert.Equal(t, 3, source.requests().reads)
	})
}

func TestAFailedPollFailsNoWait(t *testing.T) {
	for err, want := range map[error]requestCount{step.ErrNoAnswer: {polls: 2}, errors.New("refused"): {polls: 1, reads: 3}} {
		synctest.Test(t, func(t *testing.T) {
			c, source := clientOf(3)
			source.listErrors = []error{err}
			requireEachGetsItsNode(t, startWaits(t.Context(), c, 3))
			assert.Equal(t, want, source.requests(), "after %v", err)
		})
	}
}

func TestCancellingTheWaitThatPollsLeavesTheOthersWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(4)
		c.fleet.wrote(nodeID(3)) // its interval is the shortest, so its wait makes the poll
		ctx, cancel := context.WithTimeout(t.Context(), firstPoll+source.latency/2)
		defer cancel()
		others := startWaits(t.Context(), c, 3)

		require.ErrorIs(t, (<-startWait(ctx, c, nodeID(3))).err, context.DeadlineExceeded)
		require.Equal(t, requestCount{polls: 1}, source.requests())
		requireEachGetsItsNode(t, others)
		assert.Equal(t, requestCount{polls: 2}, source.requests())
		assert.Zero(t, c.poller.count(0))
	})
}

func TestTheGapBetweenPollsGrowsWithTheWaitsAndWithIronicsDelay(t *testing.T) {
	for _, test := range []struct {
		waits        int
		latency, gap time.Duration
	}{
		{5, time.Millisecond, shortestGap},
		{100, time.Millisecond, longestGap},
		{5, 2 * time.Second, 2 * time.Second},
		{5, 8 * time.Second, slowestPoll},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, source := clientOf(test.waits)
			source.latency = test.latency
			for range 2 {
				for i := range test.waits {
					c.fleet.wrote(nodeID(i))
				}
				requireEachGetsItsNode(t, startWaits(t.Context(), c, test.waits))
			}
			require.Len(t, source.pollTimes, 2)
			assert.Equal(t, test.latency+test.gap, source.pollTimes[1].Sub(source.pollTimes[0]), "%+v", test)
		})
	}
}

func TestPollsStaySharedForAWhileAfterACrowd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(3)
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 3))
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 1))
		assert.Equal(t, requestCount{polls: 2}, source.requests())

		time.Sleep(crowdLinger)
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 1))
		assert.Equal(t, requestCount{polls: 2, reads: 1}, source.requests())
	})
}

func TestWaitsForLongWorkPollLightlyAndEndWithAWholeNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 4 * stirredShare
		c, source := clientOf(count)
		for i := range count {
			source.put(nodeID(i), node.DeployWait)
		}
		requireEachGetsItsNode(t, startWaits(t.Context(), c, count))

		c.fleet.wrote(nodeID(0))
		time.Sleep(time.Millisecond)
		waits := startWaits(t.Context(), c, count)
		source.put(nodeID(1), node.Active)
		requireEachGetsItsNode(t, waits[:2])
		assert.Equal(t, requestCount{polls: 1, lightPolls: 1, reads: 2}, source.requests(), "a write and a change each end their wait")

		time.Sleep(shortestAbsence)
		assert.Empty(t, waits[2])
		for i := range count {
			source.put(nodeID(i), node.Active)
		}
		for _, wait := range waits[2:] {
			assert.Equal(t, node.Active, (<-wait).node.State)
		}
		assert.Equal(t, 2, source.requests().polls, "many changes are read together")
		assert.Equal(t, 2, source.requests().reads)
	})
}

func TestAChangeThatALightPollCannotSeeIsStillRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(3)
		for i := range 3 {
			source.put(nodeID(i), node.DeployWait)
		}
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 3))
		requireEachGetsItsNode(t, startWaits(t.Context(), c, 3))
		assert.Equal(t, 3, source.requests().reads)
	})
}

func TestASharedPollHidesNoFailureThatIronicHasCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, source := clientOf(5)
		source.clearedError = "the erase failed"
		for _, wait := range startWaits(t.Context(), c, 5) {
			assert.Equal(t, source.clearedError, (<-wait).node.LastError)
		}
		assert.Equal(t, requestCount{polls: 1}, source.requests())
	})
}
