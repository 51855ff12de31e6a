package core

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Keys of a node's properties.
const (
	ArchitectureProperty = "cpu_arch"
	CapabilitiesProperty = "capabilities"
)

const updateStep = "update the node"

// syncSettings writes the node's fields and the record together.
func (t hostTurn) syncSettings() Step {
	n := t.Node
	if t.want.External && !t.record.External && (n.Claim != nil && n.inUse() || n.kept() || n.releasing()) {
		return refused("become externally provisioned", "claim "+n.Consumer()+" holds it",
			"Destroy the claim first, or leave externally_provisioned unset.")
	}
	record, update := t.wantedRecord(), t.settingsUpdate()
	if record.Parked != t.record.Parked && n.hasTrait(reclaimedTrait) {
		return do("park", RemoveTrait{Trait: reclaimedTrait})
	}
	if n.hasTrait(suspendedTrait) && !t.leavesCleaningSuspended() && update.AutomatedClean == nil {
		return do("take automated cleaning back from the claim", RemoveTrait{Trait: suspendedTrait})
	}
	record.Unverified = record.Unverified || update.Driver != nil || len(update.Secrets) > 0 || t.accessDiffers()
	if record.CredentialsVersion != t.record.CredentialsVersion || record.AccessDigest != t.record.AccessDigest || t.tried(updateStep) {
		record.Paused = t.record.Paused // new BMC details are tested first, and the end of the run pauses
	}
	if same(update, UpdateNode{}) && same(record, t.record) {
		return Step{}
	}
	needsMaintenance := update.Driver != nil || !update.Interfaces.empty()
	if needsMaintenance && !n.State.idle() && n.State != Enroll && !n.Maintenance {
		return firstOf(func() Step { return t.checkEnabled(update.Interfaces.Set) },
			func() Step { return do("allow a change of driver", SetMaintenance{Reason: briefReason}) })
	}
	update.Host = &record
	return do(updateStep, update)
}

// checkEnabled comes before maintenance, in which an update that Ironic refuses would leave the node.
func (t hostTurn) checkEnabled(interfaces Settings) Step {
	switch {
	case t.want.Access.Driver == "fake-hardware":
		return Step{} // it takes more interfaces than Ironic lists for it
	case t.Driver == nil:
		return ask("look up the driver", ReadDriver{Name: t.want.Access.Driver})
	}
	for _, kind := range sortedKeys(interfaces) {
		if enabled := t.Driver.Enabled[kind]; !t.Driver.Assumed && !slices.Contains(enabled, interfaces[kind]) {
			return refused(updateStep, fmt.Sprintf("Ironic has no %s interface %q for driver %s", kind, interfaces[kind], t.want.Access.Driver),
				fmt.Sprintf("It has %q. Choose one of those, or enable the interface in Ironic.", enabled))
		}
	}
	return Step{}
}

// wantedRecord is the record with the configuration's part brought up to date.
func (t hostTurn) wantedRecord() HostRecord {
	want, r := t.want, t.record
	r.Labels, r.RootDeviceHints, r.Detached = want.Labels, want.RootDeviceHints, want.Detached
	r.FullErase = want.Cleaning == CleanFull
	r.Paused = r.Paused || want.Paused && !r.Unfinished
	r.AccessDigest, r.CredentialsVersion = digest(want.Access.DriverInfo), want.Access.CredentialsVersion
	r.Owned = Owned{
		DriverInfo: sortedKeys(want.Access.DriverInfo), Interfaces: sortedKeys(want.Access.Interfaces),
		Properties: sortedKeys(want.Properties), WriteOnly: t.writeOnlyKeys(),
		ResourceClass: want.ResourceClass != nil, ConductorGroup: want.ConductorGroup != nil,
	}
	if r.BootMAC == "" {
		r.BootMAC = want.BootMAC // a change waits until the old port is dealt with
	}
	if want.TakeOverFrom == "" {
		r.TakenFrom = ""
	}
	if r.External && !want.External {
		r.Parked = ParkedAfterExternal
	}
	r.External, r.Preparation = want.External, t.wantedPreparation()

	firstInspection := r.Inspection.Mode == InspectDisabled && r.Hardware == nil
	due := r.Inspection.Due || firstInspection || fires(want.InspectTrigger, r.Inspection.Trigger)
	r.Inspection.Due = due && want.Inspection != InspectDisabled && !want.External
	r.Inspection.Mode, r.Inspection.Trigger = want.Inspection, want.InspectTrigger
	if !t.unparking() {
		r.UnparkTrigger = want.UnparkTrigger
	}
	return r
}

// writeOnlyKeys keeps a secret that the configuration no longer gives until the version says that it has changed,
// as a pipeline may supply the password only when it rotates.
func (t hostTurn) writeOnlyKeys() []string {
	if t.record.CredentialsVersion == t.want.Access.CredentialsVersion {
		keys := slices.Concat(t.record.Owned.WriteOnly, sortedKeys(t.want.Access.Secrets))
		slices.Sort(keys)
		return slices.Compact(keys)
	}
	return sortedKeys(t.want.Access.Secrets)
}

// settingsUpdate is the difference between the node's fields and the configuration.
func (t hostTurn) settingsUpdate() UpdateNode {
	n, want, owned := t.Node, t.want, t.record.Owned
	update := UpdateNode{
		Name:            changed(n.Name, want.ID.NodeName()),
		Description:     changed(n.Description, want.Description),
		Driver:          changed(n.Driver, want.Access.Driver),
		NetworkData:     changed(n.NetworkData, want.NetworkData.String()),
		DisablePowerOff: changed(n.DisablePowerOff, want.DisablePowerOff),
		ResourceClass:   ownedField(n.ResourceClass, want.ResourceClass, owned.ResourceClass),
		ConductorGroup:  ownedField(n.ConductorGroup, want.ConductorGroup, owned.ConductorGroup),
		Interfaces:      difference(n.Interfaces, want.Access.Interfaces, owned.Interfaces),
		Properties:      difference(n.Properties, t.wantedProperties(), owned.Properties),
		DriverInfo:      t.driverInfoEdits(),
	}
	if update.Driver != nil {
		update.Interfaces = difference(nil, want.Access.Interfaces, nil) // Ironic resets all that are not named
	}
	if t.mustSendSecrets() {
		update.Secrets = want.Access.Secrets
	}
	// Leaving parking goes through an undeploy, which must not clean.
	cleans := want.Cleaning != CleanDisabled && (!t.unparking() || !n.State.deployed())
	if (n.AutomatedClean == nil || *n.AutomatedClean != cleans) && !t.leavesCleaningSuspended() {
		update.AutomatedClean = &cleans
	}
	return update
}

// leavesCleaningSuspended is true while a claim has automated_clean off for an erase that the operator still wants.
func (t hostTurn) leavesCleaningSuspended() bool {
	return t.Node.hasTrait(suspendedTrait) && t.Node.inUse() && t.want.Cleaning != CleanDisabled
}

func (t hostTurn) driverInfoEdits() Edits {
	n, wanted := t.Node, t.want.Access.DriverInfo
	observed := maps.Clone(n.DriverInfo)
	if t.record.AccessDigest == digest(wanted) {
		for key, value := range wanted {
			if strings.Contains(observed[key], Mask) {
				observed[key] = value
			}
		}
	}
	edits := difference(observed, wanted, t.record.Owned.DriverInfo)
	for _, key := range t.record.Owned.WriteOnly {
		_, present := n.DriverInfo[key]
		if _, plain := wanted[key]; present && !plain && !slices.Contains(t.writeOnlyKeys(), key) && len(t.want.Access.Secrets) > 0 {
			edits.Remove = append(edits.Remove, key)
		}
	}
	edits.Remove = slices.DeleteFunc(edits.Remove, func(key string) bool { _, secret := t.want.Access.Secrets[key]; return secret })
	// Debian's Ironic 29 makes a node its own parent, then cannot power it on because "the parent" is locked.
	if n.OwnParent && n.DriverInfo[dedicatedPowerKey] == "" {
		edits.Set[dedicatedPowerKey] = strconv.FormatBool(true)
	}
	return edits
}

const dedicatedPowerKey = "has_dedicated_power_supply"

func (t hostTurn) accessDiffers() bool {
	edits := t.driverInfoEdits()
	delete(edits.Set, dedicatedPowerKey)
	return !edits.empty()
}

// mustSendSecrets cannot compare them, so it sends them with any change of access, and once in a run that starts
// from a failed login.
func (t hostTurn) mustSendSecrets() bool {
	access := t.want.Access
	for key := range access.Secrets {
		if _, present := t.Node.DriverInfo[key]; !present || !slices.Contains(t.record.Owned.WriteOnly, key) {
			return true
		}
	}
	loginFailed := (t.record.Unverified || t.Node.Fault == PowerFault && !t.Node.foreignMaintenance()) && !t.Node.Detached() && !t.Node.Paused()
	return t.record.CredentialsVersion != access.CredentialsVersion || t.accessDiffers() ||
		loginFailed && !t.tried(updateStep) && !t.tried("register")
}

// changesBeyondDrift reports a change of configuration that the record alone does not show.
func (t hostTurn) changesBeyondDrift() bool {
	update := t.settingsUpdate()
	update.DriverInfo, update.Secrets = Edits{}, nil
	free := !t.Node.inUse() && !t.Node.Parked()
	return !same(update, UpdateNode{}) || t.want.BootMAC != t.record.BootMAC || t.unparking() ||
		free && t.want.Power.asks(t.record.Power, t.Node)
}

func (t hostTurn) wantedProperties() Settings {
	wanted := Settings{}
	if t.want.Architecture != "" {
		wanted[ArchitectureProperty] = t.want.Architecture
	}
	maps.Copy(wanted, t.want.Properties)

	observed := parseCapabilities(t.Node.Properties[CapabilitiesProperty])
	capabilities := maps.Clone(observed)
	capabilities["boot_mode"] = "uefi"
	if t.want.BootMode == Legacy {
		capabilities["boot_mode"] = "bios"
	}
	if t.want.BootMode == UEFISecureBoot {
		capabilities["secure_boot"] = "true"
	} else if capabilities["secure_boot"] == "true" {
		delete(capabilities, "secure_boot")
	}
	maps.Copy(capabilities, parseCapabilities(wanted[CapabilitiesProperty]))

	wanted[CapabilitiesProperty] = t.Node.Properties[CapabilitiesProperty]
	if !maps.Equal(capabilities, observed) {
		entries := sortedKeys(capabilities)
		for i, key := range entries {
			entries[i] = key + ":" + capabilities[key]
		}
		wanted[CapabilitiesProperty] = strings.Join(entries, ",")
	}
	return wanted
}

func parseCapabilities(text string) Settings {
	capabilities := Settings{}
	for entry := range strings.SplitSeq(text, ",") {
		if key, value, ok := strings.Cut(entry, ":"); ok {
			capabilities[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return capabilities
}

// BootMode is the mode that the node's capabilities ask for.
func (n *Node) BootMode() BootMode {
	switch capabilities := parseCapabilities(n.Properties[CapabilitiesProperty]); {
	case capabilities["boot_mode"] == "bios":
		return Legacy
	case capabilities["secure_boot"] == "true":
		return UEFISecureBoot
	}
	return UEFI
}

// difference sets what differs, and removes only what the configuration once set.
func difference(observed, wanted Settings, owned []string) Edits {
	edits := Edits{Set: Settings{}}
	for key, value := range wanted {
		if found, present := observed[key]; !present || found != value {
			edits.Set[key] = value
		}
	}
	for _, key := range owned {
		_, present := observed[key]
		if _, still := wanted[key]; present && !still {
			edits.Remove = append(edits.Remove, key)
		}
	}
	return edits
}

func ownedField(observed string, wanted *string, owned bool) *string {
	switch {
	case wanted != nil:
		return changed(observed, *wanted)
	case owned:
		return changed(observed, "")
	}
	return nil
}
