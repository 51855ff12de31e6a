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
	Host             string        `json:"host"`
	ReleaseEraseMode sim.EraseKind `json:"release_erase_mode"`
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

// serverOf returns the name of the server that the claim at this address has.
func (s shownState) serverOf(address string) string {
	for _, resource := range s.Values.Root.Resources {
		if resource.Address == address {
			return path.Base(resource.Values.Host)
		}
	}
	return ""
}

// announcement is what a plan has said of a server's disks.
type announcement int

const (
	noErase announcement = iota
	// eraseUnlessBlank is for a new claim, which needs no erase on a host that is known to be erased.
	eraseUnlessBlank
	metadataErase
	fullErase
)

func (a announcement) String() string {
	return [...]string{"no erase", "an erase before the install", "a metadata erase", "a full erase"}[a]
}

// announcedErases reads a plan, by server. A new claim announces an erase by an unknown install_id, and a released
// one by release_erase_mode. Only the state after the apply says which host a new claim took.
func announcedErases(plan shownPlan, after shownState) map[string]announcement {
	releases := map[sim.EraseKind]announcement{sim.EraseMetadata: metadataErase, sim.EraseFull: fullErase}
	announced := map[string]announcement{}
	for _, planned := range plan.Changes {
		switch change := planned.Change; {
		case planned.Type != claimType:
		case slices.Contains(change.Actions, "delete"):
			announced[path.Base(change.Before.Host)] = releases[change.Before.ReleaseEraseMode]
		case slices.Contains(change.Actions, "create") && change.Unknown.InstallID:
			announced[after.serverOf(planned.Address)] = eraseUnlessBlank
		}
	}
	return announced
}

// snapshot is what a server has recorded about its disks at one moment.
type snapshot struct {
	erases     int
	overwrites []int
	holdsData  bool
}

func snapshotOf(server *sim.Server) snapshot {
	return snapshot{erases: server.Record().Erases, overwrites: server.Overwrites(), holdsData: len(server.Data()) > 0}
}

func snapshotsOf(servers map[string]*sim.Server) map[string]snapshot {
	snapshots := map[string]snapshot{}
	for name, server := range servers {
		snapshots[name] = snapshotOf(server)
	}
	return snapshots
}

// overwrittenSince reports whether every disk has been overwritten in full, and nothing is left to read.
func (s snapshot) overwrittenSince(before snapshot) bool {
	return !s.holdsData && slices.EqualFunc(s.overwrites, before.overwrites, func(now, then int) bool { return now > then })
}

// overwrittenOnceAtMost reports whether no disk has had more than one overwrite, which takes hours on a real server.
func (s snapshot) overwrittenOnceAtMost(before snapshot) bool {
	return slices.EqualFunc(s.overwrites, before.overwrites, func(now, then int) bool { return now <= then+1 })
}

// keptBetween judges by what happened to the disks. One announced erase may take several cleanings, but only one overwrite.
func (a announcement) keptBetween(before, after snapshot) bool {
	erased, noneOverwritten := after.erases > before.erases, slices.Equal(after.overwrites, before.overwrites)
	switch a {
	case eraseUnlessBlank:
		return (erased || !before.holdsData) && after.overwrittenOnceAtMost(before)
	case metadataErase:
		return erased && noneOverwritten
	case fullErase:
		return after.overwrittenSince(before) && after.overwrittenOnceAtMost(before)
	default:
		return !erased && noneOverwritten
	}
}

// checkErases fails if a server missed an erase that was announced, or had one that was not.
func checkErases(announced map[string]announcement, before, after map[string]snapshot) error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if was, is := before[name], after[name]; !announced[name].keptBetween(was, is) {
			failures = append(failures, fmt.Errorf("the plan announced %s for %s; its erases went from %d to %d, and its disks' overwrites from %v to %v",
				announced[name], name, was.erases, is.erases, was.overwrites, is.overwrites))
		}
	}
	return errors.Join(failures...)
}
