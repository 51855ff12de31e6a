package ironic

import (
	"context"
	"net/url"
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// glancePage is a small part of Ironic's default page. Decoding a page takes nearly as long as Ironic takes to make it,
// and only the last one's is not hidden behind the wait for the next.
const glancePage = 125

// Glance lists every node for a person who waits for the answer. It takes more requests than Nodes, and less time.
func (c *Client) Glance(ctx context.Context) ([]*node.Node, error) {
	return c.listNodes(ctx, url.Values{"limit": {strconv.Itoa(glancePage)}})
}

// WithReason gives a node from a listing the reason for its failure, which Ironic may have kept only in the history.
func (c *Client) WithReason(ctx context.Context, n *node.Node) *node.Node {
	return c.withLastError(ctx, n)
}
