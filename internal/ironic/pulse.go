package ironic

import (
	"context"
	"net/url"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// stirredShare limits the single reads after a light poll to one wait in this many. If more nodes have changed, a full poll
// is cheaper.
const stirredShare = 8

// pulse has the few fields that a light poll asks for. It only tells whether a node may have changed. A wait still reads the
// node in full before returning it, so a new field of node.Node needs nothing here.
type pulse struct {
	UUID        string     `json:"uuid"`
	State       node.State `json:"provision_state"`
	Maintenance bool       `json:"maintenance"`
	Reservation string     `json:"reservation"`
	// Traits show that another create has asked whether this one is alive.
	Traits []string `json:"traits"`
}

func (p pulse) matches(n *node.Node) bool {
	return p.State == n.State && p.Maintenance == n.Maintenance && (p.Reservation != "") == n.Locked && len(p.Traits) == len(n.Traits)
}

// remember notes what a wait has returned.
func (p *poller) remember(ref string, n *node.Node, waitBegan time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.returned == nil {
		p.returned = map[string]sighting{}
	}
	p.returned[ref] = sighting{n, waitBegan}
}

// atWork is the node as its last wait returned it, if Ironic was then in the middle of work and nothing has been
// written since. Such a wait is for that work to move on.
func (p *poller) atWork(ref string) *node.Node {
	p.mu.Lock()
	last := p.returned[ref]
	p.mu.Unlock()
	if last.node == nil || last.node.State.AtRest() || last.at.Before(p.fleet.lastWrite(ref)) {
		return nil
	}
	return last.node
}

// pollLightly lists only a few fields of each node, and returns the refs whose waits must read their node. enough is false
// if a full poll is needed after all.
func (p *poller) pollLightly(ctx context.Context, refs []string, limit int) (stirred map[string]bool, enough bool) {
	stirred, quiet := map[string]bool{}, map[string]*node.Node{}
	for _, ref := range refs {
		if quiet[ref] = p.atWork(ref); quiet[ref] == nil {
			stirred[ref] = true
		}
	}
	if len(stirred) > len(refs)/stirredShare {
		return nil, false
	}
	pulses, err := p.fleet.source.pulses(ctx, limit)
	for _, found := range pulses {
		if n := quiet[found.UUID]; n != nil && !found.matches(n) {
			stirred[found.UUID] = true
		}
	}
	return stirred, err == nil && len(stirred) <= len(refs)/stirredShare
}

// pulses is lastChanged, with few fields.
func (c *Client) pulses(ctx context.Context, limit int) ([]pulse, error) {
	s, err := c.negotiate(ctx)
	if err != nil {
		return nil, err
	}
	query := nodeQuery(s.version, url.Values{})
	query.Set("fields", fieldsOf[pulse]())
	return pollOnce[pulse](ctx, c, query, limit)
}
