package site

import (
	"context"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/provider"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"
)

// AddNetwork makes a VLAN that a project owns, and returns its id.
func (n *Neutron) AddNetwork(ctx context.Context, projectID string) (string, error) {
	return n.addNetwork(ctx, networks.CreateOpts{ProjectID: projectID}, provider.Segment{NetworkType: "vlan", SegmentationID: int(n.vlans.Add(1))})
}

func (n *Neutron) addNetwork(ctx context.Context, options networks.CreateOpts, segment provider.Segment) (string, error) {
	segment.PhysicalNetwork = PhysicalNetwork
	network, err := networks.Create(ctx, n.admin, provider.CreateOptsExt{CreateOptsBuilder: options, Segments: []provider.Segment{segment}}).Extract()
	if err != nil {
		return "", err
	}
	subnet := subnets.CreateOpts{NetworkID: network.ID, ProjectID: options.ProjectID, IPVersion: gophercloud.IPv4, CIDR: "198.51.100.0/24"}
	return network.ID, subnets.Create(ctx, n.admin, subnet).Err
}

// NeutronPort is what Ironic changes of a port.
type NeutronPort struct {
	ID  string `json:"id"`
	MAC string `json:"mac_address"`
	// BoundTo is the UUID of the node that Ironic has bound the port to, or empty.
	BoundTo string `json:"binding:host_id"`
}

// AddPort makes a port for a project, and returns its id.
func (n *Neutron) AddPort(ctx context.Context, networkID, projectID string) (string, error) {
	port, err := ports.Create(ctx, n.admin, ports.CreateOpts{NetworkID: networkID, ProjectID: projectID}).Extract()
	if err != nil {
		return "", err
	}
	return port.ID, nil
}

// Port reads a port as an administrator sees it.
func (n *Neutron) Port(ctx context.Context, id string) (NeutronPort, error) {
	var port NeutronPort
	err := ports.Get(ctx, n.admin, id).ExtractInto(&port)
	return port, err
}
