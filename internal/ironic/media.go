package ironic

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// VirtualMediaVersion is the first that attaches and ejects a medium.
	VirtualMediaVersion Version = 89
	readDriveVersion    Version = 93

	cdDevice = "cdrom"
)

// dataImageName is what Ironic calls its copy of an image that was attached through the API.
var dataImageName = regexp.MustCompile(cdDevice + `-[0-9a-f-]{36}\.iso`)

type slotJSON struct {
	MediaTypes []string `json:"media_types"`
	Inserted   bool     `json:"inserted"`
	Image      string   `json:"image"`
}

// Drive asks the node's BMC, through Ironic, what its virtual CD drive holds. A login that fails is not repeated.
func (c *Client) Drive(ctx context.Context, node *node.Node, q step.ReadDrive) (*step.Drive, error) {
	drive := &step.Drive{}
	if version, err := c.Connect(ctx); err != nil || version < readDriveVersion {
		return drive, err
	}
	err := retry(ctx, func() error {
		var slots []slotJSON
		err := c.send(ctx, request{method: http.MethodGet, path: []string{"nodes", node.UUID, "vmedia"}, reply: &slots})
		medium := mediumIn(slots)
		if err == nil && q.WithBootDevice && medium == step.DataMedium { // no other medium can be a rescue's ISO
			var boot bootDeviceBody
			err = c.send(ctx, request{method: http.MethodGet, path: bootDevicePath(node), reply: &boot})
			drive.BootsFromIt = boot == bootDeviceBody{Device: step.BootFromCD, Persistent: true}
		}
		var refusal *Error
		if errors.As(err, &refusal) && (refusal.Kind == Internal || refusal.Kind == Rejected || refusal.Kind == Unsupported) {
			drive.Problem = refusal.Reason
			return nil
		}
		drive.Medium = medium
		return err
	})
	return drive, err
}

// mediumIn looks at every slot that takes a CD, since Ironic ejects them all together.
func mediumIn(slots []slotJSON) step.Medium {
	medium := step.NoDrive
	for _, slot := range slots {
		switch {
		case !slices.Contains(slot.MediaTypes, "CD") && !slices.Contains(slot.MediaTypes, "DVD"):
		case slot.Inserted && (slot.Image == "" || dataImageName.MatchString(slot.Image)): // not every BMC names its medium
			return step.DataMedium
		case slot.Inserted:
			medium = step.OtherMedium
		case medium == step.NoDrive:
			medium = step.NoMedium
		}
	}
	return medium
}

func (c *Client) insertRequest(node *node.Node, imageURL string) request {
	c.secrets.addURL(imageURL)
	return request{method: http.MethodPost, path: []string{"nodes", node.UUID, "vmedia"},
		body: spec.Settings{"device_type": cdDevice, "image_url": imageURL}}
}

func ejectRequest(node *node.Node) request {
	return request{method: http.MethodDelete, path: []string{"nodes", node.UUID, "vmedia"}, query: url.Values{"device_types": {cdDevice}}}
}
