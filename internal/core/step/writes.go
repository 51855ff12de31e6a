package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Write is an action that changes the node in focus.
type Write interface {
	Action
	isWrite()
}

type write struct{}

func (write) isAction() {}

func (write) isWrite() {}

type (
	// CreateNode registers a node, under the given UUID if there is one.
	CreateNode struct {
		write
		UUID   string
		Fields UpdateNode
	}
	// DeleteNode removes the node and its ports.
	DeleteNode struct{ write }
	// SetState sends a verb.
	SetState struct {
		write
		Verb         node.Verb
		ConfigDrive  *spec.ConfigDrive
		CustomMethod string
		// KeepDisks leaves the steps that write out of a Deploy.
		KeepDisks bool
		// Steps are for Clean and Service.
		Steps spec.DriverSteps
		// RescuePassword is for BootRescue. It stays out of the write's key.
		RescuePassword string `json:"-"`
	}
	// SetRAIDTarget tells Ironic the volumes that a cleaning is to build. It touches no disk.
	SetRAIDTarget struct {
		write
		RAID spec.RAID
	}
	// SetPower asks for a power change.
	SetPower struct {
		write
		Target node.PowerState
	}
	// StartMaintenance puts the node into maintenance, or changes what that is for.
	StartMaintenance struct {
		write
		For node.Maintainer
	}
	// EndMaintenance also clears the fault.
	EndMaintenance struct{ write }
	// AddTrait adds one trait.
	AddTrait struct {
		write
		Trait string
	}
	// RemoveTrait removes one trait.
	RemoveTrait struct {
		write
		Trait string
	}
	// CreatePort adds a port.
	CreatePort struct {
		write
		Port node.Port
	}
	// EnablePXE lets a port boot from the network.
	EnablePXE struct {
		write
		Port node.Port
	}
	// DeletePort removes a port.
	DeletePort struct {
		write
		Port node.Port
	}
)

// UpdateNode changes fields of a node, all or none. A nil field is left alone; an empty text clears it.
type UpdateNode struct {
	write
	Name           *string
	Description    *string
	Driver         *string
	ResourceClass  *string
	ConductorGroup *string
	Lessee         *string
	NetworkData    *string
	Interfaces     spec.Edits
	DriverInfo     spec.Edits
	Properties     spec.Edits
	// Secrets are entries of driver_info that must never be shown.
	Secrets         spec.Settings
	AutomatedClean  *bool
	DisablePowerOff *bool
	Protected       *bool
	RetiredReason   *string
	// InstanceUUID fails the whole update if the node has another, which makes it a guard as well as a binding.
	InstanceUUID *string
	Host         *node.HostRecord
	Claim        *node.ClaimRecord
	// Deployment replaces the image settings in instance_info.
	Deployment *spec.Deployment
	// DeployInterface overrides the node's own, in instance_info.
	DeployInterface *string
	// EraseSetup gives the node the agent's RAID interface, in instance_info. EndEraseSetup takes that back.
	EraseSetup    *node.EraseSetup
	EndEraseSetup bool
	// ClearInstance removes the claim's record and image settings, and the records of a data image and a rescue.
	ClearInstance  bool
	DataImage      *node.DataImageRecord
	ClearDataImage bool
	Rescue         *node.RescueRecord
	ClearRescue    bool
	// InstallFailure is kept in instance_info until the next install is announced.
	InstallFailure string
	// EmptyInstanceInfo removes all of instance_info, whoever wrote it. It is for a free host that leaves its lessee.
	EmptyInstanceInfo bool
}

// MayWrite reports whether the update keeps to the given record, and leaves the others to their own writers.
func (u UpdateNode) MayWrite(record Record) bool {
	return (u.Host == nil && !u.EmptyInstanceInfo || record == HostRecord) &&
		(u.Claim == nil && u.Deployment == nil && !u.ClearInstance || record == ClaimRecord) &&
		(u.DataImage == nil && !u.ClearDataImage || record == DataImageRecord) &&
		(u.Rescue == nil && !u.ClearRescue || record == RescueRecord)
}

func (u UpdateNode) writesInstanceInfo() bool {
	return !u.MayWrite(HostRecord) || u.DeployInterface != nil || u.InstallFailure != "" || u.EraseSetup != nil || u.EndEraseSetup
}

// Do is the step that makes a write. Two equal writes have the same key.
func Do(name string, w Write) Step { return Step{Name: name, Action: w, Key: KeyOf(w)} }

// KeyOf is the key of a write that was given none. It leaves out a record's serial, which is new at every write.
func KeyOf(w Write) Key {
	if update, ok := w.(UpdateNode); ok {
		if update.Host != nil {
			update.Host = new(*update.Host)
			update.Host.Serial = 0
		}
		if update.Claim != nil {
			update.Claim = new(*update.Claim)
			update.Claim.Serial = 0
		}
		w = update
	}
	return Key(fmt.Sprintf("%T:%s", w, spec.ShortDigest(w)))
}

// Send is the step that sends a verb.
func Send(name string, verb node.Verb) Step { return Do(name, SetState{Verb: verb}) }
