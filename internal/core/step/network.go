package step

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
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
