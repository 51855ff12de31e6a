package acceptance

import (
	"fmt"
	"net/url"
	"time"

	"github.com/stretchr/testify/require"

	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// sweptGroupOperations must leave no mark of a turn behind, which the sweep compares with the other traits.
var sweptGroupOperations = []sweptOperation{
	{
		name: "deploy in a group", creates: true, costly: true, verbs: []string{"provide", "active", "power on"},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{rackedSweptHost}, sweptConfig{rackedSweptHost, inGroup(w, rebootedClaim("0"))}
		},
	},
	{
		name: "reinstall in a group", repeatable: true, costly: true, verbs: []string{"deleted", "provide", "active"},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return eachRound(func(trigger string) sweptConfig {
				return sweptConfig{rackedSweptHost, inGroup(w, reinstalledClaim(spec.ByCleaning, trigger))}
			})(w)
		},
	},
	{
		name: "reboot in a group", repeatable: true, verbs: []string{"soft power off", "power on"},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return eachRound(func(trigger string) sweptConfig {
				return sweptConfig{rackedSweptHost, inGroup(w, rebootedClaim(trigger))}
			})(w)
		},
	},
}

var rackedSweptHost = sweptHost{
	name: "a", lines: []string{`labels = { rack = "r1" }`}, set: func(h *corehost.Spec) { h.Labels = map[string]string{"rack": "r1"} },
}

// inGroup probes the lab's file server, since fake hardware runs no system.
func inGroup(w *sweptWorld, c sweptClaim) sweptClaim {
	files, err := url.Parse(w.ImageURL)
	require.NoError(w.t, err)
	return sweptClaim{
		lines: append(c.lines, `group = { name = "g", spread_by = "rack" }`, fmt.Sprintf(`ready_when = { tcp = %q, timeout = "1m" }`, files.Host)),
		set: func(want *coreclaim.Spec) {
			c.set(want)
			want.Rollout = spec.Rollout{
				Group: spec.Group{Name: "g", MaxUnavailable: 1, SpreadBy: "rack"}, Ready: spec.ReadyCheck{TCP: files.Host, Timeout: time.Minute},
			}
		},
	}
}
