package step

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// ReadIdentity has Ironic ask the BMC which machine it controls, and fills Identity.
type ReadIdentity struct{ question }

// Identity answers ReadIdentity.
type Identity struct {
	// System is the machine's UUID. It is empty if the BMC gives none, or was not reached.
	System string
	// Problem is why the BMC was not reached.
	Problem string
	// Forbidden says that the credentials may not ask.
	Forbidden bool
}

// GivesNone reports whether the BMC has answered, and has named no machine.
func (i Identity) GivesNone() bool { return i == Identity{} }

// AskIdentity is the step that asks the BMC which machine it controls.
func AskIdentity() Step { return Ask("identify the machine", ReadIdentity{}) }

// CheckMachine is zero unless the BMC's address may lead to another machine than the host's.
func (o Observed) CheckMachine(name string) Step {
	switch record := o.Node.HostRecord(); {
	case record.Unidentified != "":
		return Refuse(name, node.UnidentifiedReason, node.UnidentifiedAdvice)
	case record.System == "" || !o.Node.HasVirtualMedia(): // only a Redfish BMC names its machine
	case o.Identity == nil:
		return AskIdentity()
	case o.Identity.GivesNone(), o.Identity.System != "" && o.Identity.System != record.System:
		return o.OtherMachine(name)
	}
	return Step{}
}

// checkMachineAnswered stops a write to the disks if the BMC could not be asked which machine it controls. CheckMachine
// alone lets that pass, which is safe enough only for a change of power.
func (o Observed) checkMachineAnswered(name string) Step {
	if o.Identity == nil || o.Identity.Problem == "" || o.Node.HostRecord().System == "" {
		return Step{}
	}
	return Fail(name, "the BMC did not say which machine it controls: "+o.Identity.Problem,
		"This step was not begun. Have the host's operator check its BMC, then apply again.")
}

// OtherMachine is the refusal for a BMC that names another machine than the host's.
func (o Observed) OtherMachine(name string) Step {
	return Refuse(name, fmt.Sprintf("the BMC address of host %s leads to another machine: its system UUID is %s, and the host's is %s",
		o.Node.Label(), cmp.Or(o.Identity.System, "not given"), o.Node.HostRecord().System),
		"That machine was not touched. The operator must correct bmc.address or, if the machine or its mainboard has been "+
			"replaced, change the host's unpark_trigger.")
}
