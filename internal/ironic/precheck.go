package ironic

import (
	"context"
	"net/url"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// The releases between these two have not been tried with an image whose URL redirects.
const (
	// failsOnRedirectsVersion is that of Ironic 29. It and 21.4 fail, whichever image_download_source they have.
	failsOnRedirectsVersion Version = 96
	// followsRedirectsVersion is that of Ironic 38.
	followsRedirectsVersion Version = 113
)

const (
	// asksForSizeVersion is that of Ironic 29. It and 21.4 compare every image with the node's memory, and 38 does not.
	asksForSizeVersion Version = 96
	// zstandardVersion is that of Ironic 29, the oldest of those tested that can unpack Zstandard.
	zstandardVersion Version = 96
)

func (c *Client) checkImage(ctx context.Context, q step.CheckImage) (*step.ImageCheck, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	check, err := c.images.Check(ctx, q)
	if err != nil {
		return nil, err
	}
	check.AsksForSize, check.UnpacksZstandard = version <= asksForSizeVersion, version >= zstandardVersion
	if spec.InspectImage(check.Image.Head).Archive == spec.Zstandard {
		nodes, err := c.Nodes(ctx, Recent)
		if err != nil {
			return nil, err
		}
		check.ConductorDownloads = slices.ContainsFunc(nodes, (*node.Node).ConductorDownloads)
	}
	switch {
	case version <= failsOnRedirectsVersion:
		check.Redirects = step.FailsOnRedirects
	case version < followsRedirectsVersion:
		check.Redirects = step.MayFailOnRedirects
	}
	return &check, nil
}

// macOwners goes by hosts' records, and by ports for the nodes of other tools. All claims share both listings.
func (c *Client) macOwners(ctx context.Context, macs []string) (step.MACOwners, error) {
	nodes, err := c.Nodes(ctx, Recent)
	if err != nil {
		return nil, err
	}
	ports, err := c.portsByNode(ctx)
	if err != nil && !isKind(err, Forbidden) {
		return nil, err
	}
	owners := step.MACOwners{}
	for _, n := range nodes {
		known := n.MACs()
		for _, port := range ports[n.UUID] {
			known = append(known, port.MAC)
		}
		for _, mac := range macs {
			if slices.Contains(known, mac) {
				owners[mac] = append(owners[mac], step.MACOwner{UUID: n.UUID, Label: n.Label()})
			}
		}
	}
	return owners, nil
}

// portsByNode is a recent listing of all ports.
func (c *Client) portsByNode(ctx context.Context) (map[string][]node.Port, error) {
	return c.fleet.ports.get(ctx, Recent, func() (map[string][]node.Port, error) {
		replies, err := c.listPorts(ctx, url.Values{})
		byNode := map[string][]node.Port{}
		for _, reply := range replies {
			byNode[reply.NodeUUID] = append(byNode[reply.NodeUUID], reply.port())
		}
		return byNode, err
	})
}
