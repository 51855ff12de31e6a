package rollout

import (
	"cmp"
	"context"
	"math/rand" // a simulation can seed this source, and cannot seed that of math/rand/v2
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// grace lets Terraform get round to an unavailable member, before the others take it that nobody will.
	grace = 15 * time.Second
	// foreignPatience bounds the wait for members at which only Ironic is at work, since a lock can be stale.
	foreignPatience = time.Hour
	// A member that waits for a run of this process is woken by it, and so looks again only rarely.
	pollInterval     = 2 * time.Second
	attendedInterval = time.Minute
	probeWorkers     = 16

	blockedKey = group.BlockedKey
)

// queue lets one member of a group be judged at a time, so that each sees the turns that were granted before its own.
type queue struct {
	judging chan struct{}
	// stalledAt is when the group was first found held up by members that nobody works on. All share the one grace.
	stalledAt time.Time
	// obstacles are those of the last verdict.
	obstacles []group.Peer
	// unattendedAt is the same for members that this process does not work on.
	unattendedAt time.Time
}

func (x *runner) queue() *queue {
	x.mu.Lock()
	defer x.mu.Unlock()
	id := spec.ID{Namespace: x.member.ID.Namespace, Name: x.member.Group.Name}
	if x.queues[id] == nil {
		x.queues[id] = &queue{judging: make(chan struct{}, 1)}
	}
	return x.queues[id]
}

func (x *runner) awaitTurn(ctx context.Context, n *node.Node) error {
	if x.update(func() { x.granted = group.NeedsNoTurn(n) }); x.granted {
		return nil
	}
	for {
		full, changed := x.budgetTaken()
		interval := attendedInterval
		if !full {
			verdict, givenUp, err := x.askForTurn(ctx, n)
			switch {
			case err != nil:
				return untouched(ctx, group.TurnStep(x.member), err)
			case verdict.Granted():
				return nil
			case givenUp:
				return verdict.Refusal(x.member)
			case !verdict.Attended():
				interval = pollInterval
			}
		}
		if err := pause(ctx, interval, changed); err != nil {
			return err
		}
	}
}

// budgetTaken spares Ironic the listings of a long queue: it is true while this process alone uses the whole budget.
func (x *runner) budgetTaken() (taken bool, changed <-chan struct{}) {
	x.mu.Lock()
	defer x.mu.Unlock()
	inTurn := map[spec.ID]bool{}
	for other := range x.runners {
		if m := other.member; other.granted && m.ID != x.member.ID && m.ID.Namespace == x.member.ID.Namespace && m.Group.Name == x.member.Group.Name {
			inTurn[m.ID] = true
		}
	}
	return len(inTurn) >= x.member.Group.MaxUnavailable, x.changed
}

func (x *runner) askForTurn(ctx context.Context, n *node.Node) (verdict group.Verdict, givenUp bool, err error) {
	q := x.queue()
	select {
	case q.judging <- struct{}{}:
		defer func() { <-q.judging }()
	case <-ctx.Done():
		return verdict, false, ctx.Err()
	}
	if full, _ := x.budgetTaken(); full {
		return group.Verdict{Obstacles: []group.Peer{{Attended: true}}}, false, nil
	}
	if verdict, err = x.judge(ctx, n); err != nil {
		return verdict, false, err
	}
	q.noteObstacles(verdict.Obstacles)
	stalled := lasted(&q.stalledAt, !verdict.Granted() && !verdict.AtWork())
	unattended := lasted(&q.unattendedAt, !verdict.Granted() && !verdict.Attended())
	x.mu.Lock()
	defer x.mu.Unlock()
	x.granted = verdict.Granted()
	return verdict, verdict.Final() || stalled > grace || unattended > foreignPatience, nil
}

// noteObstacles starts the grace anew once all the former ones are gone. Another process has then moved on to its next
// member, whose quick install may have fallen between two looks.
func (q *queue) noteObstacles(obstacles []group.Peer) {
	remains := func(former group.Peer) bool {
		return slices.ContainsFunc(obstacles, func(p group.Peer) bool { return p.ID == former.ID })
	}
	if !slices.ContainsFunc(q.obstacles, remains) {
		q.stalledAt = time.Time{}
	}
	q.obstacles = obstacles
}

// lasted is how long a condition has held without a break. It keeps the beginning in since.
func lasted(since *time.Time, holds bool) time.Duration {
	if !holds {
		*since = time.Time{}
		return 0
	}
	*since = cmp.Or(*since, time.Now())
	return time.Since(*since)
}

// confirmTurn catches another process that has marked a member at the same moment, and a member that has failed meanwhile.
func (x *runner) confirmTurn(ctx context.Context, n *node.Node) error {
	switch err := x.noteBoot(ctx, n); {
	case n.Unproven():
		return nil // the member that is being mended may be the one that serves the Kubernetes API
	case err != nil || x.member.Group.Name == "":
		return err
	}
	verdict, err := x.judge(ctx, n)
	if err != nil || verdict.Granted() {
		return err
	}
	// Both processes give their turns back. Waiting for different times keeps them from meeting again.
	if err := pause(ctx, time.Duration(rand.Int63n(int64(pollInterval))), nil); err != nil {
		return err
	}
	return step.ErrBusy
}

// judge looks at the whole group afresh.
func (x *runner) judge(ctx context.Context, own *node.Node) (group.Verdict, error) {
	listing, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	fleet, err := x.Fleet.Nodes(listing, 0)
	if err != nil {
		return group.Verdict{}, err
	}
	for _, n := range fleet {
		if n.UUID == own.UUID {
			own = n
		}
	}
	peers := append(group.Members(x.member, own, fleet), group.Peer{ID: x.member.ID, Node: own})
	if err := x.probeAll(ctx, peers); err != nil {
		return group.Verdict{}, err
	}
	x.addOwnKnowledge(peers)
	last := len(peers) - 1
	return group.Judge(peers[last], peers[:last], x.member.Group.MaxUnavailable), nil
}

// listingTimeout ends a wait for a turn, which has no time limit of its own, when Ironic stays away.
const listingTimeout = 10 * time.Minute

// probeAll checks each running member by its own record. It leaves out those of other managers, whose addresses may mean
// something else from here.
func (x *runner) probeAll(ctx context.Context, peers []group.Peer) error {
	var workers errgroup.Group
	workers.SetLimit(probeWorkers)
	look := x.look(ctx, 0)
	for i := range peers {
		peer, record := &peers[i], peers[i].Node.BoundClaim()
		if record.Manager != x.member.Manager || !peer.Node.RunsClaimsSystem() {
			continue
		}
		workers.Go(func() error {
			problem, err := x.check(ctx, look, record.Rollout, peer.Node, false)
			peer.NotReady = problem
			return err
		})
	}
	return workers.Wait()
}

func (x *runner) addOwnKnowledge(peers []group.Peer) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for i := range peers {
		peer := &peers[i]
		peer.Failed = x.failures[peer.ID]
		for other := range x.runners {
			if other.member.ID == peer.ID {
				peer.Attended, peer.Granted = true, peer.Granted || other.granted
			}
		}
	}
}
