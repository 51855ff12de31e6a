package acceptance

import (
	"fmt"
	"strconv"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// sweptPreparations are the rows of the fault sweep for RAID and firmware.
var sweptPreparations = []sweptOperation{
	{
		name: "change RAID", repeatable: true, costly: true, verbs: []string{"clean"}, machine: &machineCounts{},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{stripedHost(w, w.round+1)}, sweptConfig{stripedHost(w, w.round+2)}
		},
		check: func(w *sweptWorld) {
			assert.Len(w.t, w.machine.Record().RAID, 1+2*(w.round+1), "one delete and one create in each round")
			assert.EqualValues(w.t, w.round+2, w.machine.Volumes()[0].Gibibytes)
		},
	},
	{
		name: "change BIOS settings", repeatable: true, costly: true, verbs: []string{"clean"},
		change: eachRound(func(round string) sweptConfig {
			return sweptConfig{sweptHost{
				name: "a", lines: []string{fmt.Sprintf("firmware_settings = { AssetTag = %q }", round)},
				set: func(h *corehost.Spec) { h.Firmware.Settings = spec.Settings{"AssetTag": round} },
			}}
		}),
	},
	{
		name: "flash", repeatable: true, costly: true, verbs: []string{"clean"}, machine: &machineCounts{boots: 2, media: 2},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{flashedHost(w, w.round)}, sweptConfig{flashedHost(w, w.round+1)}
		},
		check: func(w *sweptWorld) { assert.Len(w.t, w.machine.Record().Flashes, w.round+2) },
	},
	{
		name: "flash at a reboot", repeatable: true, costly: true, verbs: []string{"soft power off", "service"}, machine: &machineCounts{boots: 3, media: 2},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{flashedHost(w, w.round), rebootedClaim(strconv.Itoa(w.round))},
				sweptConfig{flashedHost(w, w.round+1), rebootedClaim(strconv.Itoa(w.round + 1))}
		},
		check: func(w *sweptWorld) { assert.Len(w.t, w.machine.Record().Flashes, w.round+2) },
	},
}

// bmcOnlyHost is bmcOnly in both forms. Its plan always allows a RAID change; the verbs show how many were made.
func bmcOnlyHost(w *sweptWorld, set func(*corehost.Spec), lines ...string) sweptHost {
	return sweptHost{name: "a", lines: append(lines, bmcOnly(w.machine)), set: func(h *corehost.Spec) {
		h.Access.Interfaces = spec.Settings{"raid": "redfish", "firmware": "redfish"}
		h.Access.Secrets = spec.Settings{"redfish_password": w.machine.Password}
		h.Access.DriverInfo = spec.Settings{
			"redfish_address": w.machine.RedfishURL(), "redfish_system_id": w.machine.SystemPath(), "redfish_username": w.machine.Username,
			"redfish_verify_ca": "false",
		}
		h.Permit, h.RAIDID = step.AnyLoss, uuid.NewString()
		set(h)
	}}
}

func stripedHost(w *sweptWorld, size int) sweptHost {
	return bmcOnlyHost(w, func(h *corehost.Spec) {
		h.RAID = &spec.RAID{Kind: spec.HardwareRAID, Volumes: []spec.Volume{{Level: "0", SizeGibibytes: int64(size)}}}
	}, fmt.Sprintf("raid = { hardware_volumes = [{ level = 0, size_gibibytes = %d }] }", size))
}

// flashedHost has an agent, because only that leaves a receipt of a flash.
func flashedHost(w *sweptWorld, version int) sweptHost {
	url := w.AddFirmware("bios", strconv.Itoa(version))
	return sweptHost{name: "a", server: w.machine, lines: []string{components("bios", url), onReboot}, set: func(h *corehost.Spec) {
		h.Firmware = spec.FirmwareConfig{Components: []spec.Component{spec.NewComponent("bios", url)}, SettingsOnReboot: true, UpdatesOnReboot: true}
	}}
}
