package ironic

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// identity asks the BMC, through Ironic, for the machine's UUID. No request does that as such, but Ironic names a
// Redfish system's indicator light after it. A BMC that has no such light gives none.
func (c *Client) identity(ctx context.Context, n *node.Node) (*step.Identity, error) {
	var reply struct {
		Indicators []struct {
			Name string `json:"name"`
		} `json:"indicators"`
	}
	var identity step.Identity
	err := retry(ctx, func() error {
		err := c.send(ctx, request{method: http.MethodGet, path: []string{"nodes", n.UUID, "management", "indicators"}, reply: &reply})
		if errors.Is(err, step.ErrBusy) || errors.Is(err, step.ErrNoAnswer) {
			return err
		}
		if identity.Forbidden = IsForbidden(err); err != nil && !identity.Forbidden {
			identity.Problem = err.Error()
		}
		return nil // a login that has failed is not repeated
	})
	for _, indicator := range reply.Indicators {
		name, ofSystem := strings.CutSuffix(indicator.Name, "@system")
		// Some firmware leaves the UUID at all zeros or all ones.
		if system, invalid := uuid.Parse(name); ofSystem && invalid == nil && system != uuid.Nil && system != uuid.Max {
			return &step.Identity{System: system.String()}, err
		}
	}
	return &identity, err
}
