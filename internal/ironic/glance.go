package ironic

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// glancePage is a small part of Ironic's default page. Decoding a page takes nearly as long as Ironic takes to make it,
// and only the last one's is not hidden behind the wait for the next.
const glancePage = 200

// unglanced are the fields that say nothing of how a host stands. Ironic's time for a listing grows with its fields.
var unglanced = strings.Fields(`description resource_class conductor_group network_data console_interface vendor_interface
	power_interface rescue_interface bios_interface firmware_interface`)

// Glance lists every node for a person who waits for the answer. It takes more requests than Nodes, and less time. The nodes
// lack some fields, so they are only for showing.
func (c *Client) Glance(ctx context.Context) ([]*node.Node, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	query := nodeQuery(version, url.Values{"limit": {strconv.Itoa(glancePage)}})
	fields := slices.DeleteFunc(strings.Split(query.Get("fields"), ","), func(field string) bool { return slices.Contains(unglanced, field) })
	query.Set("fields", strings.Join(fields, ","))
	return listAs(ctx, c, "nodes", query, c.decodeNode)
}

// WithReason gives a node from a listing the reason for its failure, which Ironic may have kept only in the history.
func (c *Client) WithReason(ctx context.Context, n *node.Node) *node.Node {
	return c.withLastError(ctx, n)
}
