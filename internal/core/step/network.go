package step

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type (
	// ListPortGroups fills PortGroups.
	ListPortGroups struct{ question }
	// ListVIFs fills VIFs.
	ListVIFs struct{ question }
	// CheckNeutron asks Neutron for these ports, and fills Neutron.
	CheckNeutron struct {
		question
		VIFs []string
	}

	// UpdatePort gives a port the details of To.
	UpdatePort struct {
		write
		From, To node.Port
	}
	// CreatePortGroup adds a group with no members.
	CreatePortGroup struct {
		write
		Group node.PortGroup
	}
	// UpdatePortGroup gives a group the address, mode and properties of To.
	UpdatePortGroup struct {
		write
		From, To node.PortGroup
	}
	// DeletePortGroup removes a group that has no members.
	DeletePortGroup struct {
		write
		UUID string
	}
	// AttachVIF connects a Neutron port to a port or port group of Ironic's choice.
	AttachVIF struct {
		write
		ID string
	}
	// DetachVIF disconnects a Neutron port.
	DetachVIF struct {
		write
		ID string
	}
)

// AskVIFs is the step that lists a node's Neutron ports.
func AskVIFs() Step { return Ask("list the attached Neutron ports", ListVIFs{}) }

// DetachNeutronPort is the step that detaches one of them.
func DetachNeutronPort(id string) Step { return Do("detach Neutron port "+id, DetachVIF{ID: id}) }

// NeutronCheck is what could be learnt of the networks before an install. The zero value is nothing.
type NeutronCheck struct {
	// Missing are the ports that Neutron has said it does not have.
	Missing []string
	// Holders has, by port, the nodes to which a claim has attached it.
	Holders map[string][]*node.Node
	// Demanding are the network interfaces with which this Ironic fails an install that has no Neutron port.
	Demanding []string
	// Rewrites says that this Ironic replaces network data in which a link has no MTU.
	Rewrites bool
}

// PortGroupsAfter are the port groups once Ironic has carried out the write.
func PortGroupsAfter(groups []node.PortGroup, w Write) []node.PortGroup {
	without := func(uuid string) []node.PortGroup {
		return slices.DeleteFunc(slices.Clone(groups), func(group node.PortGroup) bool { return group.UUID == uuid })
	}
	switch w := w.(type) {
	case CreateNode:
		return nil
	case CreatePortGroup:
		return append(slices.Clone(groups), w.Group)
	case UpdatePortGroup:
		return append(without(w.From.UUID), w.To)
	case DeletePortGroup:
		return without(w.UUID)
	}
	return groups
}

// VIFsAfter are the attached Neutron ports once Ironic has carried out the write.
func VIFsAfter(vifs []string, w Write) []string {
	switch w := w.(type) {
	case AttachVIF:
		return append(slices.Clone(vifs), w.ID)
	case DetachVIF:
		return spec.Without(vifs, w.ID)
	case SetState:
		if w.Verb == node.Undeploy {
			return nil
		}
	}
	return vifs
}
