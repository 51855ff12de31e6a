package ironic

import (
	"context"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// PortOwner is the node that has a port with the MAC address in a recent listing, or nil.
func (c *Client) PortOwner(ctx context.Context, mac string) (*node.Node, error) {
	byNode, err := c.portsByNode(ctx)
	for uuid, ports := range byNode {
		if slices.ContainsFunc(ports, func(port node.Port) bool { return port.MAC == mac }) {
			return c.Refresh(ctx, uuid)
		}
	}
	return nil, err
}
