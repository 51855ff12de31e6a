package qemu

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const (
	// HostAddress is the host's address for the guest. It is outside the guest's subnet, so QEMU routes to it as it is.
	HostAddress = "10.0.1.1"
	// guestAddress is what QEMU's DHCP server gives the first card.
	guestAddress = "10.0.2.15"
	agentPort    = 9999
)

// setUpNetwork puts both addresses on loopback. A URL with HostAddress then works for Ironic and for the
// guest, and Ironic's calls to the agent reach the port that QEMU forwards.
func setUpNetwork(ctx context.Context, tools rootfs.Sandbox) error {
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	// Only a new namespace has nothing but a loopback interface that is down.
	if len(links) != 1 || links[0].Flags&net.FlagUp != 0 {
		return errors.New("a machine runs only in a new network namespace, where its guest can reach nothing else")
	}
	// Without the route, calls would reach the guest from its own address, and hang.
	return tools.Run(ctx, "sh", "-ec", fmt.Sprintf(`ip link set lo up
		ip address add %[1]s/32 dev lo
		ip address add %[2]s/32 dev lo
		ip route replace table local local %[2]s dev lo src 127.0.0.1`, HostAddress, guestAddress))
}
