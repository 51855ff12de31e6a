package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// EraseRequest is the part of a host's record about erase_trigger.
type EraseRequest struct {
	// Trigger is the last value that was carried out, or that needed no erase. Due is a value that still waits.
	Trigger string `json:"trigger,omitempty"`
	Due     string `json:"due,omitempty"`
	// OfParked says that the host was parked when Due was given. A request that has waited for a claim must not erase
	// that claim's system because Ironic has lost the binding.
	OfParked bool `json:"of_parked,omitempty"`
	// Former is the former manager's Trigger, in case the host is handed back.
	Former string `json:"former,omitempty"`
	// Inherited says that Due was given by another manager, and so waits whatever this one's trigger is.
	Inherited bool      `json:"inherited,omitempty"`
	Job       *EraseJob `json:"job,omitempty"`
}

// EraseJob is stored once every earlier proof has been dropped, so a proof that is found afterwards is this erase's.
type EraseJob struct {
	Trigger string            `json:"trigger"`
	Mode    spec.CleaningMode `json:"mode"`
}

// EraseWaiting says what a requested erase waits for. It is empty if none is requested.
func (n *Node) EraseWaiting() string {
	switch request := n.HostRecord().Erase; {
	case request.Due == "":
		return ""
	case n.Custody().LeftWithData() && !request.OfParked:
		return "An erase of all disks was asked for before the host was parked, and waits until it is free, or erase_trigger changes again."
	case n.Custody().LeftWithData():
		return "An erase of all disks waits for the first apply that may touch the machine."
	}
	return "An erase of all disks waits for the first apply that finds the host free."
}
