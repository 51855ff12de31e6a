package host

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.App.ImportHost(ctx, req.ID)
	if !bridge.Show(diags, result.Report) {
		return
	}
	// Read, which follows, fills in the rest.
	id := result.State.Spec.ID
	diags.Append(resp.State.SetAttribute(ctx, path.Root("uuid"), result.State.UUID)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("namespace"), id.Namespace)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("name"), id.Name)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("hardware"), bridge.NewHardwareModel(result.Hardware))...)
	bridge.PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, diags)
}

// describe fills an empty model from a node, so that a generated configuration changes nothing.
func (m *Model) describe(n *node.Node, ports []node.Port, s bridge.Settings) {
	record := n.HostRecord()
	m.UUID = &n.UUID
	m.setID(app.ImportedID(n, s.Namespace))
	m.BootMode, m.CleaningMode, m.RebootMode = new(string(spec.UEFI)), new(string(spec.CleanAuto)), new(string(spec.Soft))
	m.InspectionMode, m.Detached, m.Paused = new(string(spec.InspectAgent)), new(false), new(false)
	m.External = new(n.State.Running() && n.Consumer() == "")
	m.Online, m.RebootTrigger = record.Power.Online, bridge.OrNull(record.Power.Trigger)
	m.InspectTrigger, m.UnparkTrigger = bridge.OrNull(record.Inspection.Trigger), bridge.OrNull(record.UnparkTrigger)
	m.EraseTrigger = bridge.OrNull(cmp.Or(record.Erase.Due, record.Erase.Trigger))
	m.TakeOverFrom, m.BootMAC = bridge.OrNull(record.TakenFrom), bridge.OrNull(record.BootMAC)
	if i := slices.IndexFunc(ports, func(port node.Port) bool { return port.PXE }); i >= 0 && n.Host == nil {
		m.BootMAC = &ports[i].MAC
	}
	m.Lessee, m.wiringModel = bridge.OrNull(record.Lessee), describeWiring(record.Wiring.Declared)
	m.Expect, m.BurnIn = newExpectModel(record.Expect), newBurnInModel(record.Preparation.BurnIn)
	m.describeAccess(n, s)
	m.describePreparation(record.Preparation)
	m.refresh(n, ports, s)
}

func (m *Model) describeAccess(node *node.Node, s bridge.Settings) {
	record := node.HostRecord()
	passwordVersion, secretsVersion, _ := strings.Cut(record.CredentialsVersion, versionSeparator)
	override := overrideModel{Driver: &node.Driver, SecretsVersion: bridge.OrNull(secretsVersion)}
	address := ironic.Address(node)
	bmc, err := ironic.ParseBMC(address)
	implied := ramdiskOf(s, bmc.BootsISO || err != nil, node.NetworkData != "")
	if err == nil {
		m.BMC = &bmcModel{
			Address: &address, Username: bridge.OrNull(node.DriverInfo[bmc.UsernameKey()]),
			PasswordVersion: bridge.OrNull(passwordVersion), Insecure: bridge.OrNull(skipsVerification(node, bmc)),
		}
		override.Driver = nil
		maps.Copy(implied, bmc.DriverInfo)
		implied[bmc.UsernameKey()], implied[bmc.VerifyKey()] = bridge.Value(m.BMC.Username), "false"
	}

	owned := func(keys []string, found, implied spec.Settings) bridge.StringMap {
		entries := map[string]string{}
		for _, key := range keys {
			if text, isImplied := implied[key]; (!isImplied || text != found[key]) && !strings.Contains(found[key], spec.Mask) {
				entries[key] = found[key]
			}
		}
		return bridge.StringMap(nil).Refreshed(entries)
	}
	override.Interfaces = owned(slices.AppendSeq(slices.Clone(record.Owned.Interfaces), maps.Keys(bmc.Interfaces)), node.Interfaces, bmc.Interfaces)
	override.DriverInfo = owned(record.Owned.DriverInfo, node.DriverInfo, implied)
	override.Properties = owned(spec.Without(record.Owned.Properties, spec.SkipDisksProperty), node.Properties, nil)
	if record.Owned.ResourceClass {
		override.ResourceClass = &node.ResourceClass
	}
	if record.Owned.ConductorGroup {
		override.ConductorGroup = &node.ConductorGroup
	}
	if !reflect.ValueOf(override).IsZero() {
		m.Ironic = &override
	}
}
