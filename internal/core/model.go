package core

import (
	"cmp"
	"maps"
	"slices"
)

// This file says what Ironic does with a write when nothing goes wrong.

// verbPaths gives the state that a verb leads into, and the one that it ends in.
var verbPaths = map[Verb][2]State{
	Manage:   {Verifying, Manageable},
	Inspect:  {Inspecting, Manageable},
	Provide:  {Cleaning, Available},
	Deploy:   {Deploying, Active},
	Rebuild:  {Deploying, Active},
	Undeploy: {Deleting, Available},
	Adopt:    {Adopting, Active},
	Clean:    {Cleaning, Manageable},
	Service:  {Servicing, Active},
}

var abortedStates = map[State]State{
	InspectWait: InspectFailed, CleanWait: CleanFailed, CleanHold: CleanFailed, DeployHold: DeployFailed,
	ServiceWait: ServiceFailed, ServiceHold: ServiceFailed, RescueWait: RescueFailed,
}

// later is some other instant.
func (i Instant) later() Instant { return i + "+" }

// launched is the node just after Ironic has accepted the write.
func (n *Node) launched(w Write) *Node {
	if create, ok := w.(CreateNode); ok {
		return (&Node{UUID: cmp.Or(create.UUID, "new"), State: Enroll}).launched(create.Fields)
	}
	after := *n
	switch w := w.(type) {
	case DeleteNode:
		return nil
	case UpdateNode:
		after.update(w)
	case SetState:
		after.State, after.TargetState = verbPaths[w.Verb][0], verbPaths[w.Verb][1]
		if w.Verb == Abort {
			after.State = abortedStates[n.State]
		}
		after.StateChangedAt, after.LastError = n.StateChangedAt.later(), ""
	case SetPower:
		after.TargetPower, after.PowerChangedAt, after.LastError = w.Target, n.PowerChangedAt.later(), ""
	case InsertMedium, EjectMedium:
		after.Locked, after.LastError = true, ""
	case SetRAIDTarget:
		after.HasSoftwareRAID, after.RAIDVolumes = w.RAID.BuildsSoftwareRAID(), nil
	case SetMaintenance:
		after.Maintenance, after.MaintenanceReason = w.Reason != "", w.Reason
		if w.Reason == "" {
			after.Fault = ""
		}
	case AddTrait:
		after.Traits = append(without(n.Traits, w.Trait), w.Trait)
	case RemoveTrait:
		after.Traits = without(n.Traits, w.Trait)
	}
	return &after
}

func (n *Node) update(u UpdateNode) {
	assign(&n.Name, u.Name)
	assign(&n.Description, u.Description)
	assign(&n.Driver, u.Driver)
	assign(&n.ResourceClass, u.ResourceClass)
	assign(&n.ConductorGroup, u.ConductorGroup)
	assign(&n.NetworkData, u.NetworkData)
	assign(&n.DisablePowerOff, u.DisablePowerOff)
	assign(&n.Protected, u.Protected)
	assign(&n.InstanceUUID, u.InstanceUUID)
	n.AutomatedClean = cmp.Or(u.AutomatedClean, n.AutomatedClean)
	n.Host, n.Claim = cmp.Or(u.Host, n.Host), cmp.Or(u.Claim, n.Claim)
	n.Interfaces = n.Interfaces.edited(u.Interfaces)
	n.Properties = n.Properties.edited(u.Properties)
	n.DriverInfo = n.DriverInfo.edited(u.DriverInfo)
	for key := range u.Secrets {
		n.DriverInfo[key] = Mask
	}
	if u.RetiredReason != nil {
		n.Retired, n.RetiredReason = *u.RetiredReason != "", *u.RetiredReason
	}
	if u.ClearInstance {
		n.Claim, u.DeployInterface = nil, new("")
	}
	if u.Deployment != nil {
		u.DeployInterface = new(u.Deployment.DeployInterface())
	}
	if u.DeployInterface != nil {
		n.overrideDeploy(*u.DeployInterface)
	}
	if n.DataImage = cmp.Or(u.DataImage, n.DataImage); u.ClearDataImage || u.ClearInstance {
		n.DataImage = nil
	}
}

func (n *Node) overrideDeploy(name string) {
	n.DeployOverride, n.Autodetects = name, name == "" && n.Interfaces["deploy"] == "autodetect"
}

// settled is the node once Ironic has finished what it is doing.
func (n *Node) settled() *Node {
	after := *n
	after.Locked, after.TargetPower = false, ""
	switch n.TargetPower {
	case PowerOff, SoftPowerOff:
		after.Power = PowerOff
	case PowerOn, Reboot, SoftReboot:
		after.Power = PowerOn
	}
	if n.State.AtRest() {
		return &after
	}

	after.State, after.TargetState, after.StateChangedAt = n.TargetState, "", n.StateChangedAt.later()
	if !after.State.AtRest() {
		after.State = Manageable
		if n.boundClaim().Installed != nil {
			after.State = Active
		}
	}
	if after.State == Available && n.Retired && n.cleansByItself() {
		after.State = Manageable
	}
	switch n.State {
	case Deleting:
		after.InstanceUUID, after.Claim, after.DataImage, after.Power = "", nil, nil, PowerOff
		after.overrideDeploy("")
	case Cleaning, CleanWait:
		if n.TargetState == Manageable || n.cleansByItself() {
			after.Power, after.Receipts.Clean, after.Receipts.CleaningCutShort = PowerOff, n.Receipts.Clean.later(), false
		}
	case Inspecting, InspectWait:
		after.InspectedAt = n.InspectedAt.later()
	case Deploying, DeployWait:
		after.Power, after.Receipts.Deploy = PowerOn, n.Receipts.Deploy.later()
	case Servicing, ServiceWait:
		after.Power, after.PowerChangedAt = PowerOn, n.PowerChangedAt.later()
	case Verifying:
		// A node that was registered again has no known power yet. Assuming the usual avoids a false alarm.
		after.Power = cmp.Or(n.Power, PowerOn)
	}
	return &after
}

func portsAfter(ports []Port, w Write) []Port {
	switch w := w.(type) {
	case CreateNode:
		return nil
	case CreatePort:
		return append(slices.Clone(ports), w.Port)
	case DeletePort:
		return without(ports, w.Port)
	case EnablePXE:
		return append(without(ports, w.Port), Port{UUID: w.Port.UUID, MAC: w.Port.MAC, PXE: true})
	}
	return ports
}

func (s Settings) edited(e Edits) Settings {
	after := Settings{}
	maps.Copy(after, s)
	maps.Copy(after, e.Set)
	for _, key := range e.Remove {
		delete(after, key)
	}
	return after
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return item == unwanted })
}
