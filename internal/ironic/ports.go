package ironic

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type portJSON struct {
	UUID            string   `json:"uuid,omitempty"`
	NodeUUID        string   `json:"node_uuid"`
	MAC             string   `json:"address"`
	PXE             bool     `json:"pxe_enabled"`
	PhysicalNetwork string   `json:"physical_network,omitempty"`
	Link            linkJSON `json:"local_link_connection,omitzero"`
	Group           string   `json:"portgroup_uuid,omitempty"`
}

type linkJSON struct {
	ID   string `json:"switch_id,omitempty"`
	Port string `json:"port_id,omitempty"`
	Name string `json:"switch_info,omitempty"`
}

func (p portJSON) port() node.Port {
	return node.Port{UUID: p.UUID, MAC: p.MAC, PXE: p.PXE, PhysicalNetwork: p.PhysicalNetwork, Switch: spec.Switch(p.Link), Group: p.Group}
}

func (c *Client) listPorts(ctx context.Context, query url.Values) ([]portJSON, error) {
	query.Set("fields", fieldsOf[portJSON]())
	return list[portJSON](ctx, c, "ports", query)
}

func (c *Client) ports(ctx context.Context, nodeUUID string) (*[]node.Port, error) {
	replies, err := c.listPorts(ctx, url.Values{"node_uuid": {nodeUUID}})
	ports := make([]node.Port, len(replies))
	for i, reply := range replies {
		ports[i] = reply.port()
	}
	return &ports, err
}

func (c *Client) createPort(ctx context.Context, n *node.Node, port node.Port) error {
	err := c.send(ctx, request{method: http.MethodPost, path: []string{"ports"}, body: portJSON{
		UUID: port.UUID, NodeUUID: n.UUID, MAC: port.MAC, PXE: port.PXE, PhysicalNetwork: port.PhysicalNetwork, Link: linkJSON(port.Switch), Group: port.Group,
	}})
	if !isKind(err, Outdated) {
		return err
	}
	others, listErr := c.listPorts(ctx, url.Values{"address": {port.MAC}})
	if listErr != nil || len(others) == 0 || others[0].NodeUUID == n.UUID {
		return err
	}
	owner := others[0].NodeUUID
	if other, _ := c.Node(ctx, owner); other != nil {
		owner = other.Label()
	}
	setting := "boot_mac_address"
	if port.UUID == n.OwnPortUUID(port.MAC) {
		setting = "ports"
	}
	return &Error{
		Reason: fmt.Sprintf("MAC address %s belongs to node %s", port.MAC, owner),
		advice: "Check " + setting + ". If that node is this machine, import it instead of enrolling it again.",
	}
}

// updatePortRequest names only what changes, so that other entries of the link stay.
func updatePortRequest(w step.UpdatePort) request {
	var p patch
	from, to := w.From, w.To
	p.flag("/pxe_enabled", spec.Changed(from.PXE, to.PXE))
	p.text("/physical_network", spec.Changed(from.PhysicalNetwork, to.PhysicalNetwork))
	p.text("/portgroup_uuid", spec.Changed(from.Group, to.Group))
	const link = "/local_link_connection"
	if to.Switch.ID == "" && from.Switch != to.Switch {
		p.set(link, linkJSON{})
	} else {
		p.text(link+"/switch_id", spec.Changed(from.Switch.ID, to.Switch.ID))
		p.text(link+"/port_id", spec.Changed(from.Switch.Port, to.Switch.Port))
		p.text(link+"/switch_info", spec.Changed(from.Switch.Name, to.Switch.Name))
	}
	return request{method: http.MethodPatch, path: []string{"ports", from.UUID}, body: p}
}

type portGroupJSON struct {
	UUID            string `json:"uuid"`
	NodeUUID        string `json:"node_uuid"`
	Name            string `json:"name"`
	MAC             string `json:"address"`
	Mode            string `json:"mode,omitempty"`
	Properties      object `json:"properties,omitempty"`
	PhysicalNetwork string `json:"physical_network,omitempty"`
}

// portGroups lists them by the UUID of their node.
func (c *Client) portGroups(ctx context.Context, query url.Values) (map[string][]node.PortGroup, error) {
	query.Set("detail", "true")
	replies, err := list[portGroupJSON](ctx, c, "portgroups", query)
	byNode := map[string][]node.PortGroup{}
	for _, g := range replies {
		byNode[g.NodeUUID] = append(byNode[g.NodeUUID], node.PortGroup{
			UUID: g.UUID, Name: g.Name, MAC: g.MAC, Mode: g.Mode, Properties: g.Properties.settings(), PhysicalNetwork: g.PhysicalNetwork,
		})
	}
	return byNode, err
}

func (c *Client) portGroupsOf(ctx context.Context, nodeUUID string) (*[]node.PortGroup, error) {
	byNode, err := c.portGroups(ctx, url.Values{"node": {nodeUUID}})
	return new(byNode[nodeUUID]), err
}

// RefreshPortGroups is Refresh for a node's port groups.
func (c *Client) RefreshPortGroups(ctx context.Context, uuid string) (*[]node.PortGroup, error) {
	if c.fleet.refreshes.Load() <= singleReads || !c.fleet.lastWrite(uuid).IsZero() {
		return c.portGroupsOf(ctx, uuid)
	}
	byNode, err := c.fleet.portGroups.get(ctx, Recent, func() (map[string][]node.PortGroup, error) { return c.portGroups(ctx, url.Values{}) })
	return new(byNode[uuid]), err
}

func createPortGroupRequest(n *node.Node, group node.PortGroup) request {
	body := portGroupJSON{UUID: group.UUID, NodeUUID: n.UUID, Name: group.Name, MAC: group.MAC, Mode: group.Mode, Properties: object{}}
	for key, text := range group.Properties {
		body.Properties[key] = spec.Encode(text)
	}
	return request{method: http.MethodPost, path: []string{"portgroups"}, body: body}
}

func updatePortGroupRequest(w step.UpdatePortGroup) request {
	var p patch
	p.text("/address", spec.Changed(w.From.MAC, w.To.MAC))
	p.text("/mode", spec.Changed(w.From.Mode, w.To.Mode))
	p.edit("/properties/", spec.Difference(w.From.Properties, w.To.Properties, spec.SortedKeys(w.From.Properties)))
	return request{method: http.MethodPatch, path: []string{"portgroups", w.From.UUID}, body: p}
}
