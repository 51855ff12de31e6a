package rollout

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// gathering is how long a process waits before its first verdict. Terraform begins the changes of an apply at about
	// the same moment, and each of them may tell of a member that Ironic does not know.
	gathering = time.Second
	// foreignPatience bounds the wait for members at which only Ironic is at work, since a lock can be stale.
	foreignPatience = time.Hour
	// A member that waits for a run of this process is woken by it, and so looks again only rarely.
	pollInterval     = 2 * time.Second
	attendedInterval = time.Minute
	probeWorkers     = 16
	// firstVerdictAge is how old a listing may be that lets a member set its mark. The member then confirms its turn on a new one.
	firstVerdictAge = 10 * time.Second
)

// queue lets one member of a group be judged at a time, so that each sees the turns that were granted before its own.
type queue struct {
	judging chan struct{}
	// obstacles are those of the last verdict.
	obstacles []group.Peer
	// stalledAt is since when nobody has worked on any obstacle, and unattendedAt since when this process has not. All
	// members share these clocks, so that a long queue gives up at once and not one by one.
	stalledAt, unattendedAt time.Time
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

// awaitTurn returns once the member may go down, or once waiting cannot help.
func (x *runner) awaitTurn(ctx context.Context, n *node.Node) error {
	self, err := x.self(ctx, n)
	if err != nil {
		return err
	}
	if x.update(func() { x.granted, x.resumed = self.Exempt(), n.InTurn() }); x.granted {
		return nil
	}
	x.update(func() { x.queued = true })
	defer x.update(func() { x.queued = false })
	for {
		full, changed := x.budgetTaken()
		interval := attendedInterval
		if !full {
			verdict, givenUp, err := x.askForTurn(ctx, &self)
			switch {
			case err != nil || verdict.Granted():
				return err
			case x.canEndFormerTurn(self):
				return step.ErrBusy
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

// canEndFormerTurn reports whether the member runs well in a turn that an earlier run left open. Such a member must not
// wait with its mark on, since the members that it waits for may be waiting for that mark to go. Only the claim's own run
// knows the check that ends a turn.
func (x *runner) canEndFormerTurn(self group.Peer) bool {
	return x.ofClaim && self.Node.InTurn() && self.Node.RunsClaimsSystem() && self.NotReady == ""
}

// budgetTaken reports whether this process alone uses the whole budget, which spares Ironic the listings of a long queue.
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

// askForTurn judges the member, and grants the turn if there is room. givenUp says that waiting cannot help.
func (x *runner) askForTurn(ctx context.Context, self *group.Peer) (verdict group.Verdict, givenUp bool, err error) {
	q := x.queue()
	select {
	case q.judging <- struct{}{}:
		defer func() { <-q.judging }()
	case <-ctx.Done():
		return verdict, false, ctx.Err()
	}
	if err := pause(ctx, gathering-time.Since(x.firstUsed), nil); err != nil {
		return verdict, false, err
	}
	if full, _ := x.budgetTaken(); full {
		return group.Verdict{Obstacles: []group.Peer{{Local: group.Local{Attended: true}}}}, false, nil
	}
	if verdict, err = x.judgeFirst(ctx, self); err != nil {
		return verdict, false, err
	}
	q.noteObstacles(verdict.Obstacles)
	stalled := lasted(&q.stalledAt, !verdict.Granted() && !verdict.AtWork())
	unattended := lasted(&q.unattendedAt, !verdict.Granted() && !verdict.Attended())
	x.mu.Lock()
	defer x.mu.Unlock()
	x.granted = verdict.Granted()
	return verdict, verdict.Final() || stalled > contend.Patience || unattended > foreignPatience, nil
}

// noteObstacles restarts the clock of a stall once all the former obstacles are gone. Another process has then moved on
// to its next member, and so is still at work.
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

// confirmTurn looks at the group again after the member has set its mark. That catches a member which has failed
// meanwhile, and another process which has marked a member at the same moment.
func (x *runner) confirmTurn(ctx context.Context, n *node.Node) error {
	switch err := x.noteBoot(ctx, n); {
	case n.Unproven():
		return nil // the member was judged with its mark already set, and may be the one that serves the Kubernetes API
	case err != nil || x.member.Group.Name == "":
		return err
	}
	for began := time.Now(); ; {
		verdict, err := x.judge(ctx, &group.Peer{Node: n}, 0)
		if err != nil || verdict.Granted() {
			return err
		}
		if !verdict.WinsTie(x.member.ID) || time.Since(began) > contend.Patience {
			x.update(func() { x.granted = false })
			return step.ErrBusy
		}
		if err := pause(ctx, pollInterval, nil); err != nil {
			return err
		}
	}
}

// judgeFirst may grant a turn on an earlier listing, which spares Ironic one for each member. That is safe because confirmTurn
// follows, on a new listing. A member that is marked or down may skip confirmTurn, so it gets a new one here, as does any refusal.
func (x *runner) judgeFirst(ctx context.Context, self *group.Peer) (group.Verdict, error) {
	if !self.Node.InTurn() && !self.Node.Unproven() && !group.IsDown(self.Node) {
		listed := *self
		if verdict, err := x.judge(ctx, &listed, firstVerdictAge); err != nil || verdict.Granted() {
			return verdict, err
		}
	}
	return x.judge(ctx, self, 0)
}

// judge looks at the whole group, in a listing that began at most maxAge ago, and brings self up to date.
func (x *runner) judge(ctx context.Context, self *group.Peer, maxAge time.Duration) (group.Verdict, error) {
	listing, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	fleet, err := x.Fleet.Nodes(listing, maxAge)
	if err != nil {
		return group.Verdict{}, err
	}
	own := self.Node
	if i := slices.IndexFunc(fleet, func(n *node.Node) bool { return n.UUID == own.UUID }); i >= 0 {
		own = fleet[i]
	}
	if *self, err = x.self(ctx, own); err != nil {
		return group.Verdict{}, err
	}
	peers := group.Roster(x.member, own, fleet, x.configured(x.member))
	if self.NotReady == "" { // the verdict on a member that fails its own check does not depend on the others' checks
		if err := x.probeAll(ctx, peers); err != nil {
			return group.Verdict{}, err
		}
	}
	x.addLocal(peers)
	return group.Judge(*self, peers, x.member.Group.MaxUnavailable), nil
}

// listingTimeout ends a wait for a turn, which has no time limit of its own, when Ironic stays away.
const listingTimeout = 10 * time.Minute

// self runs the member's own check. A system that has never passed one has none on record, and gets the configured one.
func (x *runner) self(ctx context.Context, n *node.Node) (group.Peer, error) {
	self, rollout := group.Peer{ID: x.member.ID, Node: n}, n.BoundClaim().Rollout
	if n.Unproven() {
		rollout.Ready = cmp.Or(rollout.Ready, x.member.Ready)
	}
	err := x.probe(ctx, x.look(ctx, 0), &self, rollout)
	if err != nil && n.Unproven() && ctx.Err() == nil {
		self.NotReady, err = err.Error(), nil // the member that is being mended may be the one that serves the Kubernetes API
	}
	return self, err
}

// probeAll runs each member's recorded check. It leaves out the members of other managers, whose addresses may mean
// something else from here.
func (x *runner) probeAll(ctx context.Context, peers []group.Peer) error {
	var workers errgroup.Group
	workers.SetLimit(probeWorkers)
	look := x.look(ctx, 0)
	for i := range peers {
		if n := peers[i].Node; n != nil && n.BoundClaim().Manager == x.member.Manager {
			workers.Go(func() error { return x.probe(ctx, look, &peers[i], n.BoundClaim().Rollout) })
		}
	}
	return workers.Wait()
}

// probe runs the check of a member whose system runs, and notes the result in peer.
func (x *runner) probe(ctx context.Context, look *look, peer *group.Peer, rollout spec.Rollout) (err error) {
	if peer.Checked = !rollout.Ready.IsZero() && peer.Node.RunsClaimsSystem(); peer.Checked {
		peer.NotReady, err = x.check(ctx, look, rollout, peer.Node, false)
	}
	return err
}
