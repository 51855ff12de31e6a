package ironic

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

const (
	// FollowGap is the time between two polls of a Follower. It is that of an apply's slowest polls.
	FollowGap = slowestPoll
	// A sweep lists every node lightly, to find the changes that the polls have missed and the nodes that are gone. Sweeps
	// are at least sweepGap apart, and take at most one part in sweepShare of the time.
	sweepGap   = time.Minute
	sweepShare = 100
)

// Follower keeps a picture of the whole fleet current. Like an apply's shared poll, it lists a few fields of the nodes that
// have changed last, and reads in full only what differs. It is not safe for concurrent use.
type Follower struct {
	client *Client
	// outlines has each node's few fields, as JSON. A difference from the last poll tells that the node must be read.
	outlines map[string]string
	// unread has the nodes that have changed and have not been read since. settling has those that changed at the last
	// poll. They are read once more, since a run writes its record just after the change that an outline shows.
	unread, settling map[string]bool
	nextSweep        time.Time
}

// Follow returns a Follower that has yet to poll.
func (c *Client) Follow() *Follower { return &Follower{client: c, unread: map[string]bool{}} }

type outline struct{ uuid, fields string }

func outlineOf(fields object) outline {
	delete(fields, "links")
	encoded, _ := json.Marshal(fields) // it has been parsed already
	return outline{fields.text("uuid"), string(encoded)}
}

func outlineQuery(version Version) url.Values {
	fields := "uuid,name,provision_state,power_state,target_power_state,maintenance,instance_uuid,traits,clean_step,deploy_step"
	if version >= ServiceVersion {
		fields += ",service_step"
	}
	query := nodeQuery(version, url.Values{})
	query.Set("fields", fields)
	return query
}

// Poll returns every node, by name. The first poll lists the fleet. A later one makes at most three requests, unless it
// sweeps, or a node has failed and its reason is in the history.
func (f *Follower) Poll(ctx context.Context) ([]*node.Node, error) {
	s, err := f.client.negotiate(ctx)
	if err != nil {
		return nil, err
	}
	var recent []outline
	if time.Now().Before(f.nextSweep) {
		recent, err = f.lookAtLatest(ctx, s.version)
	} else {
		err = f.sweep(ctx, s.version)
	}
	if err == nil {
		err = f.read(ctx, recent)
	}
	if err != nil {
		f.nextSweep = time.Time{} // anything may change until Ironic answers again
		return nil, err
	}
	return f.client.fleet.byName(), nil
}

// compare notes the node as unread if its outline has changed, and reports whether it has.
func (f *Follower) compare(found outline) bool {
	changed := f.outlines[found.uuid] != found.fields
	if changed {
		f.outlines[found.uuid], f.unread[found.uuid] = found.fields, true
	}
	return changed
}

// lookAtLatest returns the outlines of the nodes that have changed last, the latest first.
func (f *Follower) lookAtLatest(ctx context.Context, version Version) ([]outline, error) {
	busy := 0
	for _, n := range f.client.fleet.all() {
		if !n.State.AtRest() || n.InTurn() {
			busy++
		}
	}
	// Each heartbeat counts as a change, so the busy nodes may fill the list before any other shows.
	limit := busy + busy/4 + 10
	replies, err := pollOnce[object](ctx, f.client, outlineQuery(version), limit)
	recent, changes := make([]outline, len(replies)), 0
	for i, reply := range replies {
		if recent[i] = outlineOf(reply); f.compare(recent[i]) {
			changes++
		}
	}
	if len(recent) == limit && changes > limit/2 {
		f.nextSweep = time.Time{} // more may have changed than fit into the poll
	}
	return recent, err
}

func (f *Follower) sweep(ctx context.Context, version Version) error {
	began := time.Now()
	all, err := listAs(ctx, f.client, "nodes", outlineQuery(version), outlineOf)
	if err != nil {
		return err
	}
	f.nextSweep = time.Now().Add(max(sweepGap, sweepShare*time.Since(began)))
	former := f.outlines
	f.outlines = make(map[string]string, len(all))
	for _, found := range all {
		f.outlines[found.uuid] = former[found.uuid]
		f.compare(found)
	}
	for _, n := range f.client.fleet.all() {
		if _, exists := f.outlines[n.UUID]; !exists {
			f.client.fleet.lost(n.UUID)
		}
	}
	return nil
}

// read brings the unread and the settling nodes up to date: singly if they are few, else with the part of the latest
// changes that has them all, else with the whole fleet.
func (f *Follower) read(ctx context.Context, recent []outline) error {
	depth, wanted := 0, maps.Clone(f.unread)
	for i, found := range recent {
		if f.unread[found.uuid] || f.settling[found.uuid] {
			depth, wanted[found.uuid] = i+1, true
		}
	}
	var (
		nodes []*node.Node
		err   error
	)
	f.settling = maps.Clone(f.unread)
	switch inRecent := slices.DeleteFunc(slices.Clone(recent), func(found outline) bool { return !wanted[found.uuid] }); {
	case len(wanted) <= singlePolls:
		for uuid := range wanted {
			if _, err := f.client.Node(ctx, uuid); IsForbidden(err) {
				f.client.fleet.lost(uuid) // its lease has ended
			} else if err != nil {
				return err
			}
			delete(f.unread, uuid)
		}
	case len(wanted)-len(inRecent) <= singlePolls && depth > 0:
		nodes, err = f.client.lastChanged(ctx, depth+singlePolls)
	default:
		if nodes, err = f.client.Nodes(ctx, 0); err == nil {
			clear(f.unread)
		}
		f.settling = nil
	}
	for _, n := range nodes {
		f.client.fleet.note(n.UUID, f.client.withLastError(ctx, n), time.Now())
		delete(f.unread, n.UUID)
	}
	return err
}
