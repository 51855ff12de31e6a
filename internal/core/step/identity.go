package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// ReadIdentity has Ironic ask the BMC which machine it controls, and fills Identity.
type ReadIdentity struct{ question }

// Identity answers ReadIdentity. System is the machine's UUID, or empty if the BMC gives none or cannot be asked.
type Identity struct{ System string }

// AskIdentity is the step that asks the BMC which machine it controls.
func AskIdentity() Step { return Ask("identify the machine", ReadIdentity{}) }

// CheckMachine is zero unless the BMC's address may lead to another machine than the host's.
func (o Observed) CheckMachine(name string) Step {
	switch record := o.Node.HostRecord(); {
	case record.Unidentified != "":
		return Refuse(name, node.UnidentifiedReason, node.UnidentifiedAdvice)
	case record.System == "":
	case o.Identity == nil:
		return AskIdentity()
	case o.Identity.System != "" && o.Identity.System != record.System:
		return o.OtherMachine(name)
	}
	return Step{}
}

// OtherMachine is the refusal for a BMC that names another machine than the host's.
func (o Observed) OtherMachine(name string) Step {
	return Refuse(name, fmt.Sprintf("the BMC address of host %s leads to another machine: its system UUID is %s, and the host's is %s",
		o.Node.Label(), o.Identity.System, o.Node.HostRecord().System),
		"That machine was not touched. The operator must correct bmc.address or, if the machine or its mainboard has been "+
			"replaced, change the host's unpark_trigger.")
}
