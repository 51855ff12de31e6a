package ironic

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/suitability"
)

// historySample is how many nodes' histories a survey reads at most.
const historySample = 5

// Endpoint is Ironic's URL. With Keystone it may be empty until the client has connected.
func (c *Client) Endpoint() string { return *c.endpoint.Load() }

// Survey reads all that the API shows of how this Ironic is set up. A read that the credentials may not make is no error.
func (c *Client) Survey(ctx context.Context) (facts suitability.Facts, err error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return facts, err
	}
	facts = suitability.Facts{Endpoint: c.Endpoint(), API: int(version), Access: c.access()}
	if facts.Nodes, err = c.Nodes(ctx, Recent); err != nil {
		return facts, err
	}
	if _, err = get[object](ctx, c, url.Values{"limit": {"1"}}, "chassis"); err != nil && !IsForbidden(err) {
		return facts, err
	}
	facts.Access.ReadsPolicies = err == nil
	if facts.Conductors, err = listIfAllowed(ctx, c, "conductors", decodeConductor); err != nil {
		return facts, err
	}
	if facts.Drivers, err = listIfAllowed(ctx, c, "drivers", decodeDriver); err != nil {
		return facts, err
	}
	facts.History, err = c.sampleHistory(ctx, facts.Nodes)
	return facts, err
}

// listIfAllowed lists a collection in detail. It returns nil if the credentials may not.
func listIfAllowed[T, Converted any](ctx context.Context, c *Client, collection string, convert func(T) Converted) (*[]Converted, error) {
	items, err := listAs(ctx, c, collection, url.Values{"detail": {"true"}}, convert)
	if IsForbidden(err) {
		return nil, nil
	}
	return &items, err
}

type conductorJSON struct {
	Hostname string   `json:"hostname"`
	Group    string   `json:"conductor_group"`
	Alive    bool     `json:"alive"`
	Drivers  []string `json:"drivers"`
}

func decodeConductor(j conductorJSON) suitability.Conductor {
	return suitability.Conductor{Name: j.Hostname, Group: j.Group, Alive: j.Alive, Drivers: j.Drivers}
}

func decodeDriver(j object) suitability.Driver {
	driver := suitability.Driver{Name: j.text("name"), Hosts: j.list("hosts"), Enabled: map[string][]string{}, Default: map[string]string{}}
	for _, kind := range InterfaceKinds {
		if key := "enabled_" + kind + "_interfaces"; j[key] != nil {
			driver.Enabled[kind], driver.Default[kind] = j.list(key), j.text("default_"+kind+"_interface")
		}
	}
	return driver
}

func (c *Client) access() suitability.Access {
	access := suitability.Access{SeesAll: c.limitedTo() == "", Project: c.project().Name}
	if c.UsesKeystone() {
		access.Login = suitability.KeystoneLogin
	} else if c.config.Username != "" {
		access.Login = suitability.BasicLogin
	}
	if token, ok := c.http.GetAuthResult().(interface{ ExtractRoles() ([]tokens.Role, error) }); ok {
		roles, _ := token.ExtractRoles() // a token with no list of roles has none
		for _, role := range roles {
			access.Roles = append(access.Roles, strings.ToLower(role.Name))
		}
	}
	if endpoint, err := url.Parse(c.Endpoint()); err == nil {
		address, _ := netip.ParseAddr(endpoint.Hostname()) // a name gives the zero address, which is not loopback
		access.Cleartext = endpoint.Scheme == "http" && !address.IsLoopback() && endpoint.Hostname() != "localhost"
		access.Unverified = endpoint.Scheme == "https" && c.config.TLS != nil && c.config.TLS.InsecureSkipVerify
	}
	return access
}

// sampleHistory reads the histories of the nodes that an agent has worked on last, and that have finished that work. With
// no such node it reads any one, to learn whether the credentials may.
func (c *Client) sampleHistory(ctx context.Context, nodes []*node.Node) (history suitability.History, err error) {
	workedAt := func(n *node.Node) string { return max(n.Receipts.Clean.Seconds(), n.Receipts.Deploy.Seconds()) }
	sample := slices.DeleteFunc(slices.Clone(nodes), func(n *node.Node) bool { return workedAt(n) == "" || !n.State.AtRest() })
	slices.SortFunc(sample, func(a, b *node.Node) int { return strings.Compare(workedAt(b), workedAt(a)) })
	sample = sample[:min(len(sample), historySample)]
	if history.Worked = len(sample); len(sample) == 0 {
		sample = nodes[:min(len(nodes), 1)]
	}
	for _, n := range sample {
		events, err := list[eventJSON](ctx, c, "nodes/"+n.UUID+"/history", url.Values{"detail": {"true"}})
		if IsForbidden(err) {
			return suitability.History{Hidden: true}, nil
		} else if err != nil && !isKind(err, NotFound) {
			return history, err
		}
		history.HasEvents = history.HasEvents || len(events) > 0
		history.HasJobs = history.HasJobs || slices.ContainsFunc(events, func(event eventJSON) bool {
			return strings.HasSuffix(event.Type, "_start") || strings.HasSuffix(event.Type, "_end")
		})
	}
	return history, nil
}
