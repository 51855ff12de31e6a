package acceptance

import (
	"fmt"
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

// sweptOperations are the changes that the fault sweep breaks at every write. To add one, add a row.
var sweptOperations = []sweptOperation{
	{
		name: "enrol", creates: true, verbs: []string{"manage", "inspect"},
		change: func(w *world, _ int) (before, after sweptConfig) {
			mac := sweptMAC(w)
			return nil, sweptConfig{sweptHost{name: "a",
				lines: []string{fmt.Sprintf("boot_mac_address = %q", mac), `inspection_mode = "agent"`},
				set:   func(h *core.Host) { h.BootMAC, h.Inspection = mac, core.InspectAgent },
			}}
		},
	},
	{
		// An install leaves fake hardware without power.
		name: "deploy", creates: true, verbs: []string{"provide", "active", "power on"},
		change: func(*world, int) (before, after sweptConfig) {
			a, spare := sweptHost{name: "a"}, sweptHost{name: "b"}
			return sweptConfig{a, spare}, sweptConfig{a, spare, sweptClaim{}}
		},
	},
	{
		name: "rebuild", repeatable: true, verbs: []string{"rebuild"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, reinstalledClaim(core.ByRebuild, trigger)}
		}),
	},
	{
		name: "clean reinstall", repeatable: true, verbs: []string{"deleted", "provide", "active"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, sweptHost{name: "b"}, reinstalledClaim(core.ByCleaning, trigger)}
		}),
	},
	{
		name: "reboot", repeatable: true, verbs: []string{"soft power off", "power on"},
		change: eachRound(func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, rebootedClaim(trigger)}
		}),
	},
	{
		name: "reboot without power off", repeatable: true, verbs: []string{"soft rebooting"},
		change: eachRound(func(trigger string) sweptConfig {
			alwaysOn := sweptHost{name: "a", lines: []string{"disable_power_off = true"}, set: func(h *core.Host) { h.DisablePowerOff = true }}
			return sweptConfig{alwaysOn, rebootedClaim(trigger)}
		}),
	},
	{
		name: "release", repeatable: true, verbs: []string{"deleted"},
		change: func(*world, int) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a"}, sweptClaim{}}, sweptConfig{sweptHost{name: "a"}}
		},
	},
	{
		name: "delete", verbs: []string{"power off"},
		change: func(*world, int) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a", lines: []string{"online = true"}, set: func(h *core.Host) { h.Power.Online = new(true) }}}, nil
		},
	},
}

// eachRound changes a trigger from one round's value to the next.
func eachRound(config func(trigger string) sweptConfig) func(*world, int) (before, after sweptConfig) {
	return func(_ *world, round int) (before, after sweptConfig) {
		return config(strconv.Itoa(round)), config(strconv.Itoa(round + 1))
	}
}

func reinstalledClaim(mode core.ReprovisionMode, trigger string) sweptClaim {
	return sweptClaim{
		lines: []string{fmt.Sprintf("reprovision_mode = %q", mode), fmt.Sprintf("reprovision_trigger = %q", trigger)},
		set:   func(c *core.Claim) { c.ReprovisionMode, c.ReprovisionTrigger = mode, trigger },
	}
}

func rebootedClaim(trigger string) sweptClaim {
	return sweptClaim{
		lines: []string{fmt.Sprintf("reboot_trigger = %q", trigger)},
		set:   func(c *core.Claim) { c.Power.RebootTrigger = trigger },
	}
}

// sweptMAC is an address that no other test's port has.
func sweptMAC(w *world) string {
	digits := core.DerivedUUID("mac", w.namespace)[24:]
	return fmt.Sprintf("02:%s:%s:%s:%s:%s", digits[0:2], digits[2:4], digits[4:6], digits[6:8], digits[8:10])
}
