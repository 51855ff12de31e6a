package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// BootDevice is what a machine boots from, in Ironic's words.
type BootDevice string

// Boot devices.
const (
	BootFromDisk BootDevice = "disk"
	BootFromCD   BootDevice = "cdrom"
)

type (
	// SetBootDevice holds for every later boot. Ironic answers once the BMC has.
	SetBootDevice struct {
		write
		Device BootDevice
	}
	// CheckRescue has Ironic validate the node's settings for its rescue ramdisk, and fills RescueCheck.
	CheckRescue struct{ question }
)

func (SetBootDevice) describe() description {
	return description{effect: harmless, reply: ByReading, words: bookKeeping, model: unmodelled, outdates: noAnswer}
}

// RescueCheck is the answer to CheckRescue. Problem is empty if Ironic lacks nothing but the password.
type RescueCheck struct{ Problem string }

// WhileRescued explains why only the host's baremetal_rescue may use its power, drive and disks now, or is zero.
func (o Observed) WhileRescued(name string) Step {
	n := o.Node
	r := n.CurrentRescue()
	if r == nil {
		return Step{}
	}
	return Refuse(name, fmt.Sprintf("host %s is in rescue, for manager %q", n.Label(), r.Manager), RescueAdvice(n))
}

// RescueAdvice says how to end the node's rescue, whoever has begun it.
func RescueAdvice(n *node.Node) string {
	return "Destroy its baremetal_rescue first, which boots the installed system. If no state has that rescue, import it " +
		"and then destroy it:\n\n" + ImportBlock("baremetal_rescue", "rescue", n.Label())
}
