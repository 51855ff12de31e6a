package host

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// firmwareReaders bounds the requests that are under way at once.
const firmwareReaders = 8

// addFirmwareVersions fills in firmware_versions, which Ironic gives only node by node. hosts[i] describes nodes[i].
func addFirmwareVersions(ctx context.Context, b *bridge.Backend, hosts []listedHost, nodes []*node.Node) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(firmwareReaders)
	for i, n := range nodes {
		group.Go(func() (err error) {
			hosts[i].FirmwareVersions, err = b.Client.FirmwareVersions(ctx, n)
			return err
		})
	}
	return group.Wait()
}
