package acceptance

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// sweptOperations are the changes that the fault sweep breaks at every write. To add one, add a row.
var sweptOperations = append([]sweptOperation{
	{
		name: "enrol", creates: true, sample: killed, verbs: []string{"manage", "inspect"},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			mac := sweptMAC(w.world)
			return nil, sweptConfig{sweptHost{name: "a",
				lines: []string{fmt.Sprintf("boot_mac_address = %q", mac), `inspection_mode = "agent"`},
				set:   func(h *corehost.Spec) { h.BootMAC, h.Inspection = mac, spec.InspectAgent },
			}}
		},
	},
	{
		// An install leaves fake hardware without power.
		name: "deploy", creates: true, sample: killed, verbs: []string{"provide", "active", "power on"},
		change: func(*sweptWorld) (before, after sweptConfig) {
			a, spare := sweptHost{name: "a"}, sweptHost{name: "b"}
			return sweptConfig{a, spare}, sweptConfig{a, spare, sweptClaim{}}
		},
	},
	{
		name: "rebuild", repeatable: true, sample: killed, verbs: []string{"rebuild"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, reinstalledClaim(spec.ByRebuild, trigger)}
		}),
	},
	sweptUndo,
	{
		name: "clean reinstall", repeatable: true, sample: interrupted, verbs: []string{"deleted", "provide", "active"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, sweptHost{name: "b"}, reinstalledClaim(spec.ByCleaning, trigger)}
		}),
	},
	{
		name: "reboot", repeatable: true, sample: interrupted, verbs: []string{"soft power off", "power on"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, rebootedClaim(trigger)}
		}),
	},
	{
		name: "reboot without power off", repeatable: true, verbs: []string{"soft rebooting"},
		change: eachRound(func(trigger string) sweptConfig {
			alwaysOn := sweptHost{name: "a", lines: []string{"disable_power_off = true"}, set: func(h *corehost.Spec) { h.DisablePowerOff = true }}
			return sweptConfig{alwaysOn, rebootedClaim(trigger)}
		}),
	},
	{
		name: "attach a data image", repeatable: true, creates: true, machine: &machineCounts{media: 1},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningHost(w)}, sweptConfig{runningHost(w), sweptImage{url: w.ISOURL}}
		},
	},
	{
		name: "swap a data image", repeatable: true, costly: true, sample: interrupted,
		verbs: []string{"soft power off", "power on"}, machine: &machineCounts{boots: 1, media: 2},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningHost(w), sweptImage{url: w.iso(w.round), reboot: true}},
				sweptConfig{runningHost(w), sweptImage{url: w.iso(w.round + 1), reboot: true}}
		},
		check: func(w *sweptWorld) {
			media := w.machine.Record().Media
			assert.Equal(w.t, sim.MediaEvent{Action: sim.MediaInsert, Image: w.iso(w.round + 1)}, media[len(media)-1])
		},
	},
	{
		name: "eject a data image", repeatable: true, machine: &machineCounts{media: 1},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningHost(w), sweptImage{url: w.ISOURL}}, sweptConfig{runningHost(w)}
		},
	},
	{
		name: "arrive as a manager", creates: true,
		change: func(*sweptWorld) (before, after sweptConfig) { return nil, sweptConfig{sweptManager{}} },
	},
	{
		name: "take over", creates: true, sample: killed, given: formerManagerEnrols,
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptManager{}}, sweptConfig{sweptManager{}, takenOverHost(w)}
		},
	},
	{
		name: "hand back", given: formerManagerEnrols,
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptManager{}, takenOverHost(w)}, sweptConfig{sweptManager{}}
		},
		check: func(w *sweptWorld) { assert.Equal(w.t, formerManager(w), w.node("a").field("extra.baremetal.manager")) },
	},
	{
		name: "release", repeatable: true, sample: interrupted, verbs: []string{"deleted"},
		change: func(*sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a"}, sweptClaim{}}, sweptConfig{sweptHost{name: "a"}}
		},
	},
	{
		name: "delete", verbs: []string{"power off"},
		change: func(*sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a", lines: []string{"online = true"}, set: func(h *corehost.Spec) { h.Power.Online = new(true) }}}, nil
		},
	},
}, slices.Concat(sweptPreparations, sweptRepairs, sweptRescues, sweptGroupOperations, sweptOpenStack)...)

// eachRound changes a trigger from one round's value to the next.
func eachRound(config func(trigger string) sweptConfig) func(*sweptWorld) (before, after sweptConfig) {
	return func(w *sweptWorld) (before, after sweptConfig) {
		return config(strconv.Itoa(w.round)), config(strconv.Itoa(w.round + 1))
	}
}

func reinstalledClaim(mode spec.ReprovisionMode, trigger string) sweptClaim {
	return sweptClaim{
		lines: []string{fmt.Sprintf("reprovision_mode = %q", mode), fmt.Sprintf("reprovision_trigger = %q", trigger)},
		set:   func(c *coreclaim.Spec) { c.ReprovisionMode, c.ReprovisionTrigger = mode, trigger },
	}
}

func rebootedClaim(trigger string) sweptClaim {
	return sweptClaim{
		lines: []string{fmt.Sprintf("reboot_trigger = %q", trigger)},
		set:   func(c *coreclaim.Spec) { c.Power.RebootTrigger = trigger },
	}
}

// runningHost is the world's simulated server, with a system that somebody else has installed.
func runningHost(w *sweptWorld) sweptHost {
	return sweptHost{
		name: "a", server: w.machine, lines: []string{"externally_provisioned = true", "online = true"},
		set: func(h *corehost.Spec) { h.External, h.Power.Online = true, new(true) },
	}
}

// iso is another image for each round.
func (w *sweptWorld) iso(round int) string { return w.AddISO(fmt.Sprintf("%s-%d", w.namespace, round)) }

func formerManager(w *sweptWorld) string { return w.namespace + "-former" }

func formerManagerEnrols(w *sweptWorld) {
	require.NoError(w.t, coreApplierOf(w.world, formerManager(w)).apply(w.t.Context(), sweptConfig{sweptHost{name: "a"}}, false))
}

func takenOverHost(w *sweptWorld) sweptHost {
	return sweptHost{
		name: "a", lines: []string{fmt.Sprintf("take_over_from = %q", formerManager(w))},
		set: func(h *corehost.Spec) { h.TakeOverFrom = formerManager(w) },
	}
}

// sweptMAC is an address that no other test's port has.
func sweptMAC(w *world) string {
	digits := spec.DerivedUUID("mac", w.namespace)[24:]
	return fmt.Sprintf("02:%s:%s:%s:%s:%s", digits[0:2], digits[2:4], digits[4:6], digits[6:8], digits[8:10])
}
