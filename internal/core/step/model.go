package step

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file says what Ironic does with a write when nothing goes wrong.

// verbPaths gives the state that a verb leads into, and the one that it ends in.
var verbPaths = map[node.Verb][2]node.State{
	node.Manage:   {node.Verifying, node.Manageable},
	node.Inspect:  {node.Inspecting, node.Manageable},
	node.Provide:  {node.Cleaning, node.Available},
	node.Deploy:   {node.Deploying, node.Active},
	node.Rebuild:  {node.Deploying, node.Active},
	node.Undeploy: {node.Deleting, node.Available},
	node.Adopt:    {node.Adopting, node.Active},
	node.Clean:    {node.Cleaning, node.Manageable},
	node.Service:  {node.Servicing, node.Active},

	node.BootRescue: {node.Rescuing, node.Rescue},
	node.Unrescue:   {node.Unrescuing, node.Active},
}

var abortedStates = map[node.State]node.State{
	node.InspectWait: node.InspectFailed, node.CleanWait: node.CleanFailed, node.CleanHold: node.CleanFailed, node.DeployWait: node.DeployFailed, node.DeployHold: node.DeployFailed,
	node.ServiceWait: node.ServiceFailed, node.ServiceHold: node.ServiceFailed, node.RescueWait: node.RescueFailed,
}

// maxSoftwareArrays is as many as Ironic builds, and so is no fewer than any layout has.
const maxSoftwareArrays = 2

// later is the instant one second after the given one, or after the epoch if that is empty.
func later(i node.Instant) node.Instant {
	t, _ := time.Parse(time.RFC3339Nano, string(i)) // the zero time will do
	return node.Instant(t.Add(time.Second).Format(time.RFC3339Nano))
}

// legalFrom is where Ironic's state machine takes each verb.
var legalFrom = map[node.Verb][]node.State{
	node.Manage:  {node.Enroll, node.Available, node.CleanFailed, node.InspectFailed, node.AdoptFailed},
	node.Inspect: {node.Manageable, node.InspectFailed},
	node.Provide: {node.Manageable},
	node.Deploy:  {node.Available, node.DeployFailed},
	node.Rebuild: {node.Active, node.DeployFailed, node.TeardownFailed},
	node.Undeploy: {
		node.Active, node.DeployWait, node.DeployFailed, node.TeardownFailed, node.Rescue, node.RescueWait, node.RescueFailed,
		node.UnrescueFailed, node.ServiceWait, node.ServiceFailed,
	},
	node.Adopt:   {node.Manageable, node.AdoptFailed},
	node.Clean:   {node.Manageable},
	node.Service: {node.Active, node.ServiceFailed, node.ServiceHold},
	node.Abort:   slices.Collect(maps.Keys(abortedStates)),

	node.BootRescue: {node.Active, node.Rescue, node.RescueFailed, node.UnrescueFailed},
	node.Unrescue:   {node.Rescue, node.RescueFailed, node.UnrescueFailed},
}

// Refusal is the error with which Ironic refuses the write on this node, or nil.
func Refusal(n *node.Node, w Write) error {
	switch w := w.(type) {
	case SetState:
		if !n.State.In(legalFrom[w.Verb]...) {
			return fmt.Errorf("%w: a node in state %q does not take %q", ErrConflict, n.State, w.Verb)
		}
	case UpdateNode:
		if w.InstanceUUID != nil && *w.InstanceUUID != "" && n.InstanceUUID != "" && n.InstanceUUID != *w.InstanceUUID {
			return fmt.Errorf("%w: the node is bound to %s", ErrConflict, n.InstanceUUID)
		}
	}
	return nil
}

// Accepted is the node just after Ironic has accepted the write.
func Accepted(n *node.Node, w Write) *node.Node {
	if create, ok := w.(CreateNode); ok {
		return Accepted((&node.Node{UUID: cmp.Or(create.UUID, "new"), State: node.Enroll}), create.Fields)
	}
	after := *n
	switch w := w.(type) {
	case DeleteNode:
		return nil
	case UpdateNode:
		applyUpdate(&after, w)
	case SetState:
		after.State, after.TargetState = verbPaths[w.Verb][0], verbPaths[w.Verb][1]
		if after.CleanWork = node.WorkOf(w.Steps); w.Steps.RAID != nil {
			after.CleanWork.Rebuilds = w.Steps.RAID.BuildsSoftwareRAID()
		}
		if w.Verb == node.Abort {
			after.State = abortedStates[n.State]
		}
		after.StateChangedAt, after.LastError, after.Trouble = later(n.LastKnownChange()), "", node.Trouble{}
	case SetPower:
		after.TargetPower, after.PowerChangedAt, after.LastError, after.Trouble = w.Target, later(n.PowerChangedAt), "", node.Trouble{}
	case InsertMedium, EjectMedium:
		after.Locked, after.LastError = true, ""
	case SetRAIDTarget:
		after.HasSoftwareRAID, after.RAIDVolumes = w.RAID.BuildsSoftwareRAID(), nil
	case StartMaintenance:
		after.Maintenance, after.Maintainer = true, w.For
	case EndMaintenance:
		after.Maintenance, after.Maintainer, after.MaintenanceReason, after.Fault = false, "", "", ""
	case AddTrait:
		after.Traits = append(spec.Without(n.Traits, w.Trait), w.Trait)
	case RemoveTrait:
		after.Traits = spec.Without(n.Traits, w.Trait)
	}
	return &after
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
		u.ClearInstance, n.InstallFailure = true, ""
	}
	if u.ClearInstance {
		n.Claim, u.DeployInterface = nil, new("")
	}
	if n.EraseSetup = cmp.Or(u.EraseSetup, n.EraseSetup); u.EndEraseSetup || u.EmptyInstanceInfo {
		n.EraseSetup = nil
	}
	if u.Deployment != nil {
		u.DeployInterface, n.Receipts.ConfigDrive, n.InstallFailure = new(u.Deployment.DeployInterface()), false, ""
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

// Finished is the node once Ironic has finished what it is doing.
func Finished(n *node.Node) *node.Node {
	after := *n
	after.Locked, after.TargetPower = false, ""
	switch n.TargetPower {
	case node.PowerOff, node.SoftPowerOff:
		after.Power = node.PowerOff
	case node.PowerOn, node.Reboot, node.SoftReboot:
		after.Power = node.PowerOn
	}
	if n.State.AtRest() {
		return &after
	}

	after.State, after.TargetState, after.StateChangedAt = n.TargetState, "", later(n.StateChangedAt)
	after.CleanWork = node.CleanWork{}
	if !after.State.AtRest() {
		after.State = node.Manageable
		if n.BoundClaim().Installed != nil {
			after.State = node.Active
		}
	}
	if after.State == node.Available && n.Retired && n.CleansByItself() {
		after.State = node.Manageable
	}
	switch n.State {
	case node.Deleting:
		after.InstanceUUID, after.Claim, after.DataImage, after.Power = "", nil, nil, node.PowerOff
		after.Receipts.ConfigDrive, after.Rescue, after.EraseSetup = false, nil, nil
		overrideDeploy(&after, "")
	case node.Cleaning, node.CleanWait:
		if n.TargetState == node.Manageable || n.CleansByItself() {
			after.Power, after.Receipts.Clean, after.Receipts.CleaningCutShort = node.PowerOff, later(n.Receipts.Clean), false
		}
		if n.CleanWork.Rebuilds {
			after.RAIDVolumes = new(maxSoftwareArrays)
		} else if n.CleanWork.Dissolves {
			after.RAIDVolumes = nil
		}
	case node.Inspecting, node.InspectWait:
		if after.InspectedAt = later(n.InspectedAt); n.InspectsByAgent() {
			after.PowerChangedAt = later(n.PowerChangedAt)
		}
	case node.Deploying, node.DeployWait:
		askedAt := max(n.Receipts.Deploy.Seconds(), n.StateChangedAt.Seconds())
		after.Power, after.Receipts.Deploy, after.Receipts.ConfigDrive = node.PowerOn, later(node.Instant(askedAt)), true
	case node.Servicing, node.ServiceWait:
		after.Power, after.PowerChangedAt, after.Receipts.Service = node.PowerOn, later(n.PowerChangedAt), later(n.Receipts.Service)
	case node.Rescuing, node.RescueWait, node.Unrescuing:
		after.Power, after.PowerChangedAt = node.PowerOn, later(n.PowerChangedAt)
	case node.Verifying:
		// A node that was registered again has no known power yet. Assuming the usual avoids a false alarm.
		after.Power = cmp.Or(n.Power, node.PowerOn)
	}
	return &after
}

// PortsAfter are the ports once Ironic has carried out the write.
func PortsAfter(ports []node.Port, w Write) []node.Port {
	switch w := w.(type) {
	case CreateNode:
		return nil
	case CreatePort:
		return append(slices.Clone(ports), w.Port)
	case DeletePort:
		return spec.Without(ports, w.Port)
	case EnablePXE:
		booting := w.Port
		booting.PXE = true
		return append(spec.Without(ports, w.Port), booting)
	case UpdatePort:
		return append(spec.Without(ports, w.From), w.To)
	}
	return ports
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// BIOSAfter is the BIOS once it has taken a write.
func BIOSAfter(b *spec.BIOSConfig, w Write) *spec.BIOSConfig {
	after := &spec.BIOSConfig{Settings: map[string]spec.BIOSSetting{}, HasRegistry: b.HasRegistry}
	maps.Copy(after.Settings, b.Settings)
	if request, ok := w.(SetState); ok {
		for _, change := range request.Steps.Settings {
			setting := after.Settings[change.Name]
			setting.Value = change.Value
			after.Settings[change.Name] = setting
		}
	}
	return after
}

// DriveAfter is the drive once Ironic has carried out the write.
func DriveAfter(drive *Drive, w Write) *Drive {
	switch w.(type) {
	case InsertMedium:
		return &Drive{Medium: DataMedium}
	case EjectMedium:
		return &Drive{Medium: NoMedium}
	}
	return drive
}
