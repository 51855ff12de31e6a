package ironic

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// flatNeedsVIFVersion is that of Ironic 29. Ironic 21.4 installs on a flat network with no Neutron port, and the
// releases between have not been tried. Those after 29 also check the config drive's network data.
const flatNeedsVIFVersion Version = 96

// neutronPatience is short, since the machine that runs Terraform need not reach Neutron.
const neutronPatience = 10 * time.Second

type vifJSON struct {
	ID string `json:"id"`
}

// VIFs lists the Neutron ports that are attached to a node.
func (c *Client) VIFs(ctx context.Context, n *node.Node) (*[]string, error) {
	reply, err := get[map[string][]vifJSON](ctx, c, nil, "nodes", n.UUID, "vifs")
	ids := []string{}
	for _, vif := range reply["vifs"] {
		ids = append(ids, vif.ID)
	}
	return &ids, err
}

func (c *Client) attachVIF(ctx context.Context, n *node.Node, id string) error {
	err := c.send(ctx, request{method: http.MethodPost, path: []string{"nodes", n.UUID, "vifs"}, body: vifJSON{id}})
	var refusal *Error
	if errors.As(err, &refusal) && refusal.Advice() == "" {
		refusal.advice = "Each entry of vifs must be a Neutron port that these credentials can see and no other machine uses. Each needs " +
			"a port or port group of the host to itself, whose physical_network is unset or that of the port's network."
		if n.State.Failed() {
			refusal.advice += " After a failed install, Ironic leaves the machine's MAC address on a port that it detaches, and Neutron " +
				"allows no second port with it on that network. Delete the old port, or put it back into vifs until the install has succeeded."
		}
	}
	return err
}

// checkNeutron asks Neutron whether the ports exist. A port counts as missing only if Neutron itself answers 404 to a
// project's token, since Ironic will look for the port with the same token.
func (c *Client) checkNeutron(ctx context.Context, vifs []string) (*step.NeutronCheck, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	check := &step.NeutronCheck{Demanding: []string{"neutron"}, Rewrites: version > flatNeedsVIFVersion}
	if version >= flatNeedsVIFVersion {
		check.Demanding = append(check.Demanding, "flat")
	}
	if check.Holders, err = c.vifHolders(ctx, vifs); err != nil {
		return nil, err
	}
	neutron := c.neutron()
	if neutron == nil {
		return check, nil
	}
	ctx, cancel := context.WithTimeout(ctx, neutronPatience)
	defer cancel()
	for _, id := range vifs {
		var reply gophercloud.ErrUnexpectedResponseCode
		_, err := neutron.Get(ctx, neutron.ServiceURL("ports", id)+"?fields=id", nil, nil) //nolint:bodyclose // gophercloud closes it
		if errors.As(err, &reply) && reply.Actual == http.StatusNotFound && strings.Contains(string(reply.Body), `"PortNotFound"`) {
			check.Missing = append(check.Missing, id)
		}
	}
	return check, nil
}

// vifHolders finds the nodes to which the Neutron ports are attached. Ironic cannot search by Neutron port, so the
// candidates come from the claims' records. A record may be old, or name a port that was never attached, so Ironic must
// confirm each.
func (c *Client) vifHolders(ctx context.Context, vifs []string) (map[string][]*node.Node, error) {
	if len(vifs) == 0 {
		return nil, nil
	}
	nodes, err := c.Nodes(ctx, Recent)
	holders := map[string][]*node.Node{}
	for _, n := range nodes {
		if n.Claim == nil || !slices.ContainsFunc(n.Claim.VIFs, func(id string) bool { return slices.Contains(vifs, id) }) {
			continue
		}
		attached, _ := c.VIFs(ctx, n) // another node's trouble must not stop this claim
		for _, id := range *attached {
			holders[id] = append(holders[id], n)
		}
	}
	return holders, err
}

// neutron is nil unless the credentials are a project's, and the catalogue leaves no doubt where Neutron is.
func (c *Client) neutron() *gophercloud.ServiceClient {
	token, ok := c.http.GetAuthResult().(issuedToken)
	if !ok || c.project().ID == "" {
		return nil
	}
	_, matching, err := c.config.Keystone.endpoints(token, "network")
	if err != nil || len(matching) != 1 {
		return nil
	}
	root := strings.TrimSuffix(strings.TrimRight(matching[0], "/"), "/v2.0")
	return &gophercloud.ServiceClient{ProviderClient: c.http, Endpoint: root + "/v2.0/"}
}
