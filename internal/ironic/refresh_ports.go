package ironic

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// portsPerNode turns the size of a page from nodes into ports.
const portsPerNode = 4

// portsAhead has the ports that walks have brought. Its gate guards all of it.
type portsAhead struct {
	readAhead
	byNode map[string]portSighting
	// wholeAt has, by shard, when the last walk began that saw every port of that shard. A node of the shard that the walk did
	// not meet has none. A walk for a node with no shard is not filtered, and counts under the empty name.
	wholeAt map[string]time.Time
}

type portSighting struct {
	ports []node.Port
	at    time.Time
}

func (p *portsAhead) recent(n *node.Node) ([]node.Port, bool) {
	wholeAt := p.wholeAt[n.Shard]
	if s := p.byNode[n.UUID]; !s.at.Before(wholeAt) && time.Since(s.at) < p.maxAge() {
		return s.ports, true
	}
	return nil, time.Since(wholeAt) < p.maxAge()
}

// RefreshPorts is RefreshHost for a node's ports.
func (c *Client) RefreshPorts(ctx context.Context, uuid string) (*[]node.Port, error) {
	return c.fleet.refreshPorts(ctx, uuid)
}

func (f *fleet) refreshPorts(ctx context.Context, uuid string) (*[]node.Port, error) {
	refreshes, host, ahead := f.refreshes.Load(), f.recent(uuid), &f.portsAhead
	if refreshes <= singleReads || host == nil || !f.lastWrite(uuid).IsZero() {
		return f.source.ports(ctx, uuid)
	}
	if err := ahead.gate.enter(ctx); err != nil {
		return nil, err
	}
	if ports, known := ahead.recent(host); known {
		ahead.gate.leave()
		if len(ports) == 0 && len(host.MACs()) > 0 {
			// A page from which Ironic has dropped the ports of a node that was just deleted looks like the last.
			return f.source.ports(ctx, uuid)
		}
		return &ports, nil
	} else if !ahead.pays(refreshes) {
		ahead.gate.leave()
		return f.source.ports(ctx, uuid)
	}
	defer ahead.gate.leave()
	began := time.Now()
	own, err := f.source.ports(ctx, uuid)
	if err != nil {
		return nil, err
	}
	marker := ""
	if len(*own) > 0 {
		marker = (*own)[0].UUID
	}
	if ahead.byNode == nil {
		ahead.byNode, ahead.wholeAt = map[string]portSighting{}, map[string]time.Time{}
	}
	if ahead.walk(ctx, marker, refreshes, f.portsAround(host, began)) {
		ahead.wholeAt[host.Shard] = began
	}
	ahead.byNode[uuid] = portSighting{*own, began}
	return own, nil
}

// portsAround pages through the ports near the marker. Ironic lists ports in the order of their nodes, so a node's ports are
// complete once another node's follow. The marker is one of the host's own ports, which the caller has already.
func (f *fleet) portsAround(host *node.Node, began time.Time) pager {
	// unfinished has, for each direction, the ports of the last node so far.
	unfinished := map[bool][]portJSON{}
	return func(ctx context.Context, marker string, backwards bool, size int) (page, error) {
		query := inShardOf(host, pageQuery(marker, backwards, size*portsPerNode))
		query.Set("sort_key", "node_id")
		replies, next, err := f.source.portPage(ctx, query)
		if err != nil {
			return page{}, err
		}
		found, rest := page{next: next}, append(unfinished[backwards], replies...)
		for len(rest) > 0 {
			uuid := rest[0].NodeUUID
			end := slices.IndexFunc(rest, func(p portJSON) bool { return p.NodeUUID != uuid })
			if end < 0 && next != "" {
				break
			} else if end < 0 {
				end = len(rest)
			}
			wanted := false
			if n := f.recent(uuid); n != nil && hostOwner(n) == hostOwner(host) {
				_, known := f.portsAhead.recent(n)
				wanted = !known
			}
			found.wanted = append(found.wanted, wanted)
			f.portsAhead.byNode[uuid], rest = portSighting{portsOf(rest[:end], backwards), began}, rest[end:]
		}
		unfinished[backwards] = rest
		return found, nil
	}
}

// portsOf has the order in which Ironic lists one node's ports.
func portsOf(replies []portJSON, backwards bool) []node.Port {
	ports := make([]node.Port, len(replies))
	for i, reply := range replies {
		ports[i] = reply.port()
	}
	if backwards {
		slices.Reverse(ports)
	}
	return ports
}

func (c *Client) portPage(ctx context.Context, query url.Values) ([]portJSON, string, error) {
	query.Set("fields", fieldsOf[portJSON]())
	return listPage[portJSON](ctx, c, "ports", query)
}
