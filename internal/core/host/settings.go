package host

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	updateStep         = "update the node"
	becomeExternalStep = "become externally provisioned"
)

// syncSettings writes the node's fields and the record together.
func (d decision) syncSettings() step.Step {
	n := d.Node
	switch {
	case !d.want.External || d.record.External:
	case n.Custody().ReleaseHasStopped():
		return step.Refuse(becomeExternalStep, "it is parked", n.ReleaseProblem())
	case n.Claim != nil && n.Custody().InUse() || n.IsKept() || n.Custody().InRelease():
		return step.Refuse(becomeExternalStep, "claim "+n.Consumer()+" holds it", "Destroy the claim first, or leave externally_provisioned unset.")
	}
	record, update := d.wantedRecord(), d.settingsUpdate()
	if record.Parked != d.record.Parked && n.HasTrait(node.ReclaimedTrait) {
		return step.Do("park", step.RemoveTrait{Trait: node.ReclaimedTrait})
	}
	if n.HasTrait(node.FormerSuspendedTrait) && !n.Custody().InUse() && update.AutomatedClean == nil {
		return step.Do("take automated cleaning back from the claim", step.RemoveTrait{Trait: node.FormerSuspendedTrait})
	}
	// Clearing the fault of a lost BMC tests the login anyway. Marking old details as untested would keep a later cordon
	// from leaving that BMC alone.
	onlyResends := n.BMCLost() && !d.hasNewSecrets()
	record.Unverified = record.Unverified || update.Driver != nil || len(update.Secrets) > 0 && !onlyResends || d.accessDiffers()
	if record.CredentialsVersion != d.record.CredentialsVersion || record.AccessDigest != d.record.AccessDigest || d.Tried(updateKey) {
		record.Paused = d.record.Paused // new BMC details are tested first, and the end of the run pauses
	}
	if spec.Same(update, step.UpdateNode{}) && spec.Same(record, d.record) {
		return step.Step{}
	}
	needsMaintenance := update.Driver != nil || !update.Interfaces.Empty()
	if needsMaintenance && !n.State.Idle() && n.State != node.Enroll && !n.Maintenance {
		return d.checkEnabled(update.Interfaces.Set).OrElse(func() step.Step {
			return step.Do("allow a change of driver", step.StartMaintenance{For: node.ForOneWrite})
		})
	}
	record.Cleaning, update.Host = d.want.Cleaning, &record
	return step.Do(updateStep, update).As(updateKey)
}

// checkEnabled refuses interfaces that Ironic has not enabled. It runs before the node is put into maintenance for the
// update, because a refused update would leave the node there.
func (d decision) checkEnabled(interfaces spec.Settings) step.Step {
	switch {
	case d.want.Access.Driver == "fake-hardware":
		return step.Step{} // it takes more interfaces than Ironic lists for it
	case d.Driver == nil:
		return step.Ask("look up the driver", step.ReadDriver{Name: d.want.Access.Driver})
	}
	for _, kind := range spec.SortedKeys(interfaces) {
		if enabled := d.Driver.Enabled[kind]; !d.Driver.Assumed && !slices.Contains(enabled, interfaces[kind]) {
			return step.Refuse(updateStep, fmt.Sprintf("Ironic has no %s interface %q for driver %s", kind, interfaces[kind], d.want.Access.Driver),
				fmt.Sprintf("It has %q. Choose one of those, or enable the interface in Ironic.", enabled))
		}
	}
	return step.Step{}
}

// wantedRecord is the record with the configuration's part brought up to date.
func (d decision) wantedRecord() node.HostRecord {
	want, r := d.want, d.record
	r.Labels, r.RootDeviceHints, r.Detached = want.Labels, want.RootDeviceHints, want.Detached
	r.Cordoned, r.Erase, r.Unidentified = want.Cordoned, d.wantedErase(), d.wantedUnidentified()
	if r.Cleaning != "" || d.Node.CleaningMode() != want.Cleaning {
		r.Cleaning = want.Cleaning // an older record that means the same needs no write
	}
	r.Wiring, r.Expect, r.Standby = d.wantedWiring(), want.Expect, want.Standby
	if !maps.Equal(r.Addresses, want.Addresses) {
		r.Addresses, r.FormerIPs = want.Addresses, d.Node.IPsInUse()
	}
	r.Paused = r.Paused || want.Paused && !r.Unfinished
	r.AccessDigest, r.CredentialsVersion = spec.Digest(want.Access.DriverInfo), want.Access.CredentialsVersion
	r.Owned = node.Owned{
		DriverInfo: spec.SortedKeys(want.Access.DriverInfo), Interfaces: spec.SortedKeys(want.Access.Interfaces),
		Properties: spec.SortedKeys(want.declaredProperties()), WriteOnly: d.writeOnlyKeys(),
		ResourceClass: want.ResourceClass != nil, ConductorGroup: want.ConductorGroup != nil,
	}
	if r.BootMAC == "" {
		r.BootMAC = want.BootMAC // a change waits until the old port is dealt with
	}
	if want.TakeOverFrom == "" {
		r.TakenFrom = ""
	}
	if r.External && !want.External {
		r.Parked = node.ParkedAfterExternal
	}
	r.External, r.Preparation = want.External, d.wantedPreparation()

	firstInspection := r.Inspection.Mode == spec.InspectDisabled && r.Hardware == nil
	due := r.Inspection.Due || firstInspection || spec.Fires(want.InspectTrigger, r.Inspection.Trigger)
	r.Inspection.Due = due && want.Inspection != spec.InspectDisabled && !want.External
	r.Inspection.Mode, r.Inspection.Trigger = want.Inspection, want.InspectTrigger
	if !d.unparking() && !d.vouches() {
		r.UnparkTrigger = want.UnparkTrigger
	}
	return r
}

// writeOnlyKeys lists the secret entries of driver_info that the host owns. A secret that the configuration no longer gives
// stays listed until the credentials' version changes, because a pipeline may supply a password only to rotate it.
func (d decision) writeOnlyKeys() []string {
	if d.record.CredentialsVersion == d.want.Access.CredentialsVersion {
		keys := slices.Concat(d.record.Owned.WriteOnly, spec.SortedKeys(d.want.Access.Secrets))
		slices.Sort(keys)
		return slices.Compact(keys)
	}
	return spec.SortedKeys(d.want.Access.Secrets)
}

// settingsUpdate is the difference between the node's fields and the configuration.
func (d decision) settingsUpdate() step.UpdateNode {
	n, want, owned := d.Node, d.want, d.record.Owned
	update := step.UpdateNode{
		Name:            spec.Changed(n.Name, want.ID.NodeName()),
		Description:     spec.Changed(n.Description, want.Description),
		Driver:          spec.Changed(n.Driver, want.Access.Driver),
		NetworkData:     spec.Changed(n.NetworkData, want.NetworkData.String()),
		DisablePowerOff: spec.Changed(n.DisablePowerOff, want.DisablePowerOff),
		ResourceClass:   ownedField(n.ResourceClass, want.ResourceClass, owned.ResourceClass),
		ConductorGroup:  ownedField(n.ConductorGroup, want.ConductorGroup, owned.ConductorGroup),
		Interfaces:      spec.Difference(n.Interfaces, want.Access.Interfaces, owned.Interfaces),
		Properties:      spec.Difference(n.Properties, d.wantedProperties(), owned.Properties),
		DriverInfo:      d.driverInfoEdits(),
	}
	if update.Driver != nil {
		update.Interfaces = spec.Difference(nil, want.Access.Interfaces, nil) // Ironic resets all that are not named
	}
	if d.mustSendSecrets() {
		update.Secrets = want.Access.Secrets
	}
	// Leaving parking goes through an undeploy, which must not clean.
	cleans := want.Cleaning != spec.CleanDisabled && (!d.unparking() && !d.erasing() || !n.State.Deployed())
	if (n.AutomatedClean == nil || *n.AutomatedClean != cleans) && !d.leavesCleaningSuspended() {
		update.AutomatedClean = &cleans
	}
	return update
}

// leavesCleaningSuspended is true while a claim has automated_clean off for an erase that the operator still wants.
func (d decision) leavesCleaningSuspended() bool {
	n := d.Node
	// Between its undeploy and its lock, a release whose traits were replaced has only the maintenance to show for it.
	return n.CleaningSuspended() && (n.Custody().InUse() || n.MaintainedBy(node.ForErase)) && d.want.Cleaning != spec.CleanDisabled
}

func (d decision) driverInfoEdits() spec.Edits {
	n, wanted := d.Node, d.want.Access.DriverInfo
	observed := maps.Clone(n.DriverInfo)
	if d.record.AccessDigest == spec.Digest(wanted) {
		for key, value := range wanted {
			if strings.Contains(observed[key], spec.Mask) {
				observed[key] = value
			}
		}
	}
	edits := spec.Difference(observed, wanted, d.record.Owned.DriverInfo)
	for _, key := range d.record.Owned.WriteOnly {
		_, present := n.DriverInfo[key]
		if _, plain := wanted[key]; present && !plain && !slices.Contains(d.writeOnlyKeys(), key) && len(d.want.Access.Secrets) > 0 {
			edits.Remove = append(edits.Remove, key)
		}
	}
	edits.Remove = slices.DeleteFunc(edits.Remove, func(key string) bool { _, secret := d.want.Access.Secrets[key]; return secret })
	// Debian's Ironic 29 makes a node its own parent, then cannot power it on because "the parent" is locked.
	if n.OwnParent && n.DriverInfo[dedicatedPowerKey] == "" {
		edits.Set[dedicatedPowerKey] = strconv.FormatBool(true)
	}
	return edits
}

const dedicatedPowerKey = "has_dedicated_power_supply"

func (d decision) accessDiffers() bool {
	edits := d.driverInfoEdits()
	delete(edits.Set, dedicatedPowerKey)
	return !edits.Empty()
}

// mustSendSecrets reports whether the update must carry the BMC's secrets. Ironic masks them, so they cannot be compared.
// They are sent with any change of access, and once in a run that starts from a failed login.
func (d decision) mustSendSecrets() bool {
	loginFailed := (d.record.Unverified || d.Node.Fault == node.PowerFault && !d.Node.ForeignMaintenance() && !d.outForRepair()) && !d.Node.Detached() && !d.Node.Paused()
	return d.hasNewSecrets() || d.accessDiffers() || loginFailed && !d.Tried(updateKey)
}

func (d decision) hasNewSecrets() bool {
	for key := range d.want.Access.Secrets {
		if _, present := d.Node.DriverInfo[key]; !present || !slices.Contains(d.record.Owned.WriteOnly, key) {
			return true
		}
	}
	return d.record.CredentialsVersion != d.want.Access.CredentialsVersion
}

// changesBeyondDrift reports a change of configuration that the record alone does not show.
func (d decision) changesBeyondDrift() bool {
	update := d.settingsUpdate()
	update.DriverInfo, update.Secrets = spec.Edits{}, nil
	free := d.Node.Custody().In(node.Free, node.External)
	return !spec.Same(update, step.UpdateNode{}) || d.want.BootMAC != d.record.BootMAC || d.want.Lessee != d.record.Lessee || d.unparking() || d.vouches() ||
		free && step.AsksForPower(d.want.Power, d.record.Power, d.Node)
}

// declaredProperties are the entries of the node's properties that the configuration owns.
func (h Spec) declaredProperties() spec.Settings {
	if h.SkipDisks == nil {
		return h.Properties
	}
	return h.Properties.Edited(spec.Edits{Set: spec.Settings{spec.SkipDisksProperty: h.SkipDisks.Property()}})
}

func (d decision) wantedProperties() spec.Settings {
	wanted := spec.Settings{}
	if d.want.Architecture != "" {
		wanted[spec.ArchitectureProperty] = d.want.Architecture
	}
	maps.Copy(wanted, d.want.declaredProperties())

	observed := spec.ParseCapabilities(d.Node.Properties[spec.CapabilitiesProperty])
	capabilities := maps.Clone(observed)
	capabilities["boot_mode"] = "uefi"
	if d.want.BootMode == spec.Legacy {
		capabilities["boot_mode"] = "bios"
	}
	if d.want.BootMode == spec.UEFISecureBoot {
		capabilities["secure_boot"] = "true"
	} else if capabilities["secure_boot"] == "true" {
		delete(capabilities, "secure_boot")
	}
	maps.Copy(capabilities, spec.ParseCapabilities(wanted[spec.CapabilitiesProperty]))

	wanted[spec.CapabilitiesProperty] = d.Node.Properties[spec.CapabilitiesProperty]
	if !maps.Equal(capabilities, observed) {
		entries := spec.SortedKeys(capabilities)
		for i, key := range entries {
			entries[i] = key + ":" + capabilities[key]
		}
		wanted[spec.CapabilitiesProperty] = strings.Join(entries, ",")
	}
	return wanted
}

func ownedField(observed string, wanted *string, owned bool) *string {
	switch {
	case wanted != nil:
		return spec.Changed(observed, *wanted)
	case owned:
		return spec.Changed(observed, "")
	}
	return nil
}
