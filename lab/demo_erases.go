package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const claimType = "baremetal_host_claim"

type claimValues struct {
	// Host is namespace/name, and the demo names each host after its server.
	Host      string `json:"host"`
	OnRelease string `json:"on_release"`
}

// shownPlan is what the demo needs from `show -json` of a saved plan.
type shownPlan struct {
	Changes []struct {
		Address string `json:"address"`
		Type    string `json:"type"`
		Change  struct {
			Actions []string    `json:"actions"`
			Before  claimValues `json:"before"`
			Unknown struct {
				InstallID bool `json:"install_id"`
			} `json:"after_unknown"`
		} `json:"change"`
	} `json:"resource_changes"`
}

// shownState is what the demo needs from `show -json` of the state.
type shownState struct {
	Values struct {
		Root struct {
			Resources []struct {
				Address string      `json:"address"`
				Values  claimValues `json:"values"`
			} `json:"resources"`
		} `json:"root_module"`
	} `json:"values"`
}

// announcedErases counts, by server, the erases that a plan announced: a new claim does so by an unknown install_id,
// and a released one by on_release. Only the state after the apply says which host a new claim took.
func announcedErases(plan shownPlan, after shownState) map[string]int {
	hosts := map[string]string{}
	for _, resource := range after.Values.Root.Resources {
		hosts[resource.Address] = resource.Values.Host
	}
	announced := map[string]int{}
	for _, planned := range plan.Changes {
		if planned.Type != claimType {
			continue
		}
		change := planned.Change
		if slices.Contains(change.Actions, "create") && change.Unknown.InstallID {
			announced[path.Base(hosts[planned.Address])]++
		}
		if slices.Contains(change.Actions, "delete") && change.Before.OnRelease != "" {
			announced[path.Base(change.Before.Host)]++
		}
	}
	return announced
}

func recordedErases(servers map[string]*sim.Server) map[string]int {
	recorded := map[string]int{}
	for name, server := range servers {
		recorded[name] = server.Record().Erases
	}
	return recorded
}

// checkErases fails if a server missed an erase that was announced, or had one that was not.
func checkErases(announced, recorded map[string]int) error {
	names := maps.Clone(recorded)
	maps.Copy(names, announced)
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if announced[name] != recorded[name] {
			failures = append(failures, fmt.Errorf("the plans announced %d erases of %s, and it recorded %d", announced[name], name, recorded[name]))
		}
	}
	return errors.Join(failures...)
}
