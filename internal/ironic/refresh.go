package ironic

import (
	"context"
	"net/url"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// owner is the state that a node's host or claim is probably in.
type owner struct {
	ofClaim            bool
	namespace, manager string
}

func hostOwner(n *node.Node) owner {
	id, _ := n.ID()
	return owner{namespace: id.Namespace, manager: n.HostRecord().Manager}
}

func consumerOwner(n *node.Node) owner {
	if n.Claim == nil {
		return hostOwner(n)
	}
	return owner{ofClaim: true, namespace: n.Claim.ID.Namespace, manager: n.Claim.Manager}
}

// longestShard is what Ironic's database holds.
const longestShard = 255

// shardOf is the shard of a new node. It is the same for all hosts of one owner, so that a refresh can list them without the
// nodes between. It is empty if the names are too long. A node's shard is never changed, since it may be another tool's.
func shardOf(fields step.UpdateNode) string {
	if fields.Name == nil || fields.Host == nil {
		return ""
	}
	owner := hostOwner(&node.Node{Name: *fields.Name, Host: fields.Host})
	if shard := "baremetal~" + owner.namespace + "~" + owner.manager; len(shard) <= longestShard {
		return shard
	}
	return ""
}

// inShardOf limits a query to the node's shard, if it has one.
func inShardOf(n *node.Node, query url.Values) url.Values {
	if n.Shard != "" {
		query.Set("shard", n.Shard)
	}
	return query
}

// Refresh reads a node for the plan of a claim, or of anything else that uses a host.
func (c *Client) Refresh(ctx context.Context, uuid string) (*node.Node, error) {
	return c.fleet.refresh(ctx, uuid, consumerOwner)
}

// RefreshHost reads a node for the plan of its host.
func (c *Client) RefreshHost(ctx context.Context, uuid string) (*node.Node, error) {
	return c.fleet.refresh(ctx, uuid, hostOwner)
}

// refresh asks singly for a node that no page has brought, since only a 404 means missing.
func (f *fleet) refresh(ctx context.Context, uuid string, ownerOf func(*node.Node) owner) (*node.Node, error) {
	refreshes := f.refreshes.Add(1)
	if refreshes <= singleReads {
		return f.source.Node(ctx, uuid)
	} else if n := f.recent(uuid); n != nil {
		return f.source.withLastError(ctx, n), nil
	}
	if err := f.nodesAhead.gate.enter(ctx); err != nil {
		return nil, err
	}
	if n := f.recent(uuid); n != nil {
		f.nodesAhead.gate.leave()
		return f.source.withLastError(ctx, n), nil
	} else if !f.nodesAhead.pays(refreshes) || !f.lastWrite(uuid).IsZero() {
		f.nodesAhead.gate.leave()
		return f.source.Node(ctx, uuid)
	}
	defer f.nodesAhead.gate.leave()
	n, err := f.source.Node(ctx, uuid)
	if n != nil {
		f.nodesAhead.walk(ctx, n.UUID, refreshes, f.neighboursOf(n, ownerOf))
	}
	return n, err
}

// recent is the node as last seen, unless that is too long ago for a refresh or this process has written to it since.
func (f *fleet) recent(uuid string) *node.Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.nodes[uuid]; s.at.After(f.writes[uuid]) && time.Since(s.at) < f.nodesAhead.maxAge() {
		return s.node
	}
	return nil
}

func (f *fleet) neighboursOf(first *node.Node, ownerOf func(*node.Node) owner) pager {
	wanted := ownerOf(first)
	return func(ctx context.Context, marker string, backwards bool, size int) (page, error) {
		began, query := time.Now(), inShardOf(first, pageQuery(marker, backwards, size))
		if wanted.ofClaim {
			query.Set("associated", "true")
		}
		nodes, next, err := f.source.nodePage(ctx, query)
		found := page{next: next}
		for _, n := range nodes {
			found.wanted = append(found.wanted, ownerOf(n) == wanted && f.recent(n.UUID) == nil)
			f.note(n.UUID, n, began)
		}
		return found, err
	}
}

func (c *Client) nodePage(ctx context.Context, query url.Values) ([]*node.Node, string, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, "", err
	}
	replies, next, err := listPage[nodeJSON](ctx, c, "nodes", nodeQuery(version, query))
	nodes := make([]*node.Node, len(replies))
	for i, reply := range replies {
		nodes[i] = c.decodeNode(reply)
	}
	return nodes, next, err
}
