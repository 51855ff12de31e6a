package step

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// CreateNode registers a node, under the given UUID if there is one.
type CreateNode struct {
	write
	UUID   string
	Fields UpdateNode
}

func (c CreateNode) describe() description {
	return description{
		effect: harmless, reply: InReply, words: say("register it"),
		model: func(w *World) {
			w.Node, w.Ports, w.PortGroups = &node.Node{UUID: cmp.Or(c.UUID, "new"), State: node.Enroll}, nil, nil
			applyUpdate(w.Node, c.Fields)
		},
		outdates: func(o *Observed) { o.PortGroups = nil },
	}
}

// DeleteNode removes the node and its ports.
type DeleteNode struct{ write }

func (DeleteNode) describe() description {
	return description{effect: harmless, reply: InReply, words: bookKeeping, model: func(w *World) { w.Node = nil }, outdates: noAnswer}
}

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
	// Past replaces the host's past.
	Past node.Past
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

// WritesInstanceInfo reports whether the update changes the field that a claim, a data image and a rescue share.
func (u UpdateNode) WritesInstanceInfo() bool {
	return !u.MayWrite(HostRecord) || u.DeployInterface != nil || u.InstallFailure != "" || u.Past != "" || u.EraseSetup != nil || u.EndEraseSetup
}

// SettingsWords are those of an update that changes more than a record.
const SettingsWords = "update its settings in Ironic"

func (u UpdateNode) describe() description {
	return description{
		effect: harmless, reply: InReply, words: u.words, refusal: u.refusal,
		model: func(w *World) { applyUpdate(w.Node, u) }, outdates: u.outdates,
	}
}

func (u UpdateNode) words(*node.Node) string {
	if u.Host, u.Claim, u.DataImage, u.InstanceUUID, u.Past = nil, nil, nil, nil, ""; spec.Same(u, UpdateNode{}) {
		return ""
	}
	return SettingsWords
}

func (u UpdateNode) refusal(n *node.Node) error {
	if u.InstanceUUID != nil && *u.InstanceUUID != "" && n.InstanceUUID != "" && n.InstanceUUID != *u.InstanceUUID {
		return fmt.Errorf("%w: the node is bound to %s", ErrConflict, n.InstanceUUID)
	}
	return nil
}

func (u UpdateNode) outdates(o *Observed) {
	if !u.DriverInfo.Empty() || len(u.Secrets) > 0 {
		o.BMC, o.Identity = nil, nil
	}
	if u.Claim != nil && !slices.Equal(u.Claim.VIFs, o.Node.BoundClaim().VIFs) && len(u.Claim.VIFs) > 0 {
		o.Neutron = nil // another claim may have attached one of the ports while this one erased
	}
	if u.Claim != nil && u.Claim.Requests() && o.Fleet != nil {
		o.Fleet = &Fleet{Nodes: o.Fleet.Nodes, Partial: o.Fleet.Partial} // only a later listing shows who has bound at the same time
	}
}

func applyUpdate(n *node.Node, u UpdateNode) {
	assign(&n.Name, u.Name)
	assign(&n.Description, u.Description)
	assign(&n.Driver, u.Driver)
	assign(&n.ResourceClass, u.ResourceClass)
	assign(&n.ConductorGroup, u.ConductorGroup)
	assign(&n.Lessee, u.Lessee)
	assign(&n.NetworkData, u.NetworkData)
	assign(&n.DisablePowerOff, u.DisablePowerOff)
	assign(&n.Protected, u.Protected)
	assign(&n.InstanceUUID, u.InstanceUUID)
	n.AutomatedClean = cmp.Or(u.AutomatedClean, n.AutomatedClean)
	n.Host, n.Claim = cmp.Or(u.Host, n.Host), cmp.Or(u.Claim, n.Claim)
	n.Interfaces = n.Interfaces.Edited(u.Interfaces)
	n.Properties = n.Properties.Edited(u.Properties)
	n.DriverInfo = n.DriverInfo.Edited(u.DriverInfo)
	for key := range u.Secrets {
		n.DriverInfo[key] = spec.Mask
	}
	if u.RetiredReason != nil {
		n.Retired, n.RetiredReason = *u.RetiredReason != "", *u.RetiredReason
	}
	if u.EmptyInstanceInfo {
		u.ClearInstance, n.InstallFailure, n.Past = true, "", ""
	}
	n.Past = cmp.Or(u.Past, n.Past)
	if u.ClearInstance {
		n.Claim, n.Source, u.DeployInterface = nil, node.Image{}, new("")
	}
	if n.EraseSetup = cmp.Or(u.EraseSetup, n.EraseSetup); u.EndEraseSetup || u.EmptyInstanceInfo {
		n.EraseSetup = nil
	}
	if u.Deployment != nil {
		u.DeployInterface, n.Receipts.ConfigDrive, n.InstallFailure = new(u.Deployment.DeployInterface()), false, ""
		n.Source = node.ImageOf(u.Deployment.Workload)
	}
	n.InstallFailure = cmp.Or(u.InstallFailure, n.InstallFailure)
	n.Revisions.Claim.First = n.Revisions.Claim.First && u.Claim == nil
	n.Revisions.DataImage.First = n.Revisions.DataImage.First && u.DataImage == nil
	if u.DeployInterface != nil {
		overrideDeploy(n, *u.DeployInterface)
	}
	if n.DataImage = cmp.Or(u.DataImage, n.DataImage); u.ClearDataImage || u.ClearInstance {
		n.DataImage = nil
	}
	if n.Rescue = cmp.Or(u.Rescue, n.Rescue); u.ClearRescue || u.ClearInstance {
		n.Rescue = nil
	}
}

func overrideDeploy(n *node.Node, name string) {
	n.DeployOverride, n.Autodetects = name, name == "" && n.Interfaces["deploy"] == "autodetect"
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
