package acceptance

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/stretchr/testify/assert"

	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// sweptRepairs are the rows of the fault sweep for cordoning, inspecting under a claim, abandoning and erasing.
var sweptRepairs = []sweptOperation{
	{
		name: "cordon", repeatable: true,
		change: func(*sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a"}}, sweptConfig{sweptHost{name: "a", lines: []string{cordoned}, set: func(h *corehost.Spec) { h.Cordoned = true }}}
		},
	},
	{
		name: "inspect a reserved host", repeatable: true, costly: true, traceless: true, verbs: []string{"inspect"}, machine: &machineCounts{},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			reservation := sweptClaim{lines: []string{"image = null"}, set: func(c *coreclaim.Spec) { c.Workload = spec.Workload{} }}
			return eachRound(func(trigger string) sweptConfig { return sweptConfig{hostInspectedByBMC(w, trigger), reservation} })(w)
		},
	},
	{
		name: "abandon", costly: true,
		change: func(*sweptWorld) (before, after sweptConfig) {
			claim := sweptClaim{lines: []string{abandoning}, set: func(c *coreclaim.Spec) { c.AbandonOnFailure = true }}
			return sweptConfig{sweptHost{name: "a"}, claim}, sweptConfig{sweptHost{name: "a"}}
		},
		meanwhile: func(w *sweptWorld) { w.node("a").maintain("on fire") },
		check: func(w *sweptWorld) {
			assert.Equal(w.t, []any{"CUSTOM_BAREMETAL_RELEASE_FAILED"}, w.node("a").get().at("traits"))
		},
	},
	{
		name: "erase", repeatable: true, costly: true, verbs: []string{"clean"}, machine: &machineCounts{boots: 1, erases: 1, media: 2},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{erasedHost(w, w.round)}, sweptConfig{erasedHost(w, w.round+1)}
		},
		// With the traces of an earlier erase to remove, the first round takes the same writes as the later ones.
		meanwhile: func(w *sweptWorld) {
			if w.round == 0 {
				w.call(http.MethodPut, w.node("a").path()+"/traits", document{"traits": []string{
					"CUSTOM_BAREMETAL_LAST_ERASE_20200101T000000Z_FULL_P0",
				}})
			}
		},
		check: func(w *sweptWorld) { assert.NotContains(w.t, w.machine.Record().EraseKinds, sim.EraseMetadata) },
	},
}

func hostInspectedByBMC(w *sweptWorld, trigger string) sweptHost {
	return sweptHost{name: "a", server: w.machine, lines: []string{byBMC, fmt.Sprintf("inspect_trigger = %q", trigger)}, set: func(h *corehost.Spec) {
		h.Inspection, h.InspectTrigger = spec.InspectFast, trigger
	}}
}

// erasedHost's plan always allows the erase. The server's record shows how many were made.
func erasedHost(w *sweptWorld, round int) sweptHost {
	return sweptHost{name: "a", server: w.machine, lines: []string{eraseTrigger(round)}, set: func(h *corehost.Spec) {
		h.EraseTrigger, h.EraseMode, h.Permit.Requested = strconv.Itoa(round), spec.CleanFull, spec.CleanFull
	}}
}
