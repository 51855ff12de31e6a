package ironic

import (
	"context"
	"net/http"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type bootDeviceBody struct {
	Device     step.BootDevice `json:"boot_device"`
	Persistent bool            `json:"persistent"`
}

func bootDevicePath(n *node.Node) []string {
	return []string{"nodes", n.UUID, "management", "boot_device"}
}

func bootDeviceRequest(n *node.Node, device step.BootDevice) request {
	return request{method: http.MethodPut, path: bootDevicePath(n), body: bootDeviceBody{device, true}}
}

type validationJSON struct {
	Rescue struct {
		Reason string `json:"reason"`
	} `json:"rescue"`
}

// checkRescue finds no problem for credentials that may not validate a node. The rescue itself then reports it.
func (c *Client) checkRescue(ctx context.Context, n *node.Node) (*step.RescueCheck, error) {
	reply, err := get[validationJSON](ctx, c, nil, "nodes", n.UUID, "validate")
	if isKind(err, Forbidden) || lacksOnlyRescuePassword(reply.Rescue.Reason) {
		return &step.RescueCheck{}, nil
	}
	return &step.RescueCheck{Problem: c.secrets.redact(reply.Rescue.Reason)}, err
}
