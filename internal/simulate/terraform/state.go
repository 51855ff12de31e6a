// Package terraform is a small Terraform over package app, for tests. It refreshes, plans, applies saved plans in
// parallel and in the order of their dependencies, taints, replaces, destroys and imports, with the calls that the
// provider makes. It has no HCL: a configuration is a map of the core's specs.
package terraform

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Address names a resource, as in "claim.web".
type Address string

// Configuration is what one folder of HCL declares.
type Configuration map[Address]Resource

// Resource is one resource block.
type Resource struct {
	Config    Config
	DependsOn []Address
	// On is the claim of this configuration from which an Attachment takes its host. It is a dependency too.
	On                  Address
	CreateBeforeDestroy bool
	Timeout             time.Duration
}

func (r Resource) dependencies() []Address {
	if r.On == "" {
		return r.DependsOn
	}
	return append(slices.Clip(r.DependsOn), r.On)
}

// Config is the arguments of a resource: a Host, Claim, Hold, DataImage, Rescue, LabelSync or Entry.
type Config interface {
	plan(ctx context.Context, a *app.App, request planRequest) planned
	importExisting(ctx context.Context, a *app.App) (Instance, app.Report)
}

// Attachment is the Config of a resource that names a claim's host.
type Attachment interface {
	Config
	// At fills in the claim's host and install. Both are zero while they are unknown.
	At(host spec.ID, installID string) Config
}

// Instance is the state of a resource: a HostState, ClaimState, HoldState, DataImageState, RescueState, LabelSyncState or
// EntryState.
type Instance interface {
	// Private is the JSON that the provider keeps in private state.
	Private() []byte
	// refresh returns nil for a resource that is gone.
	refresh(ctx context.Context, a *app.App) (Instance, app.Report)
	planDestroy(request destroyRequest) planned
}

// Object is an instance with what Terraform itself notes about it.
type Object struct {
	Instance
	Tainted   bool
	dependsOn []Address
	timeout   time.Duration
}

// State is a state file. The zero value is empty.
type State struct {
	// Serial grows with each write, which makes saved plans stale.
	Serial  int
	Objects map[Address]Object
	// Deposed are the objects that create_before_destroy has replaced and not yet destroyed.
	Deposed map[Address]Object
}

// WithTimeoutsOfAtLeast is the state after an apply that has only raised each shorter timeout. It reports whether there was one.
func (s State) WithTimeoutsOfAtLeast(least time.Duration) (after State, raised bool) {
	after = s.Clone()
	for address, object := range after.Objects {
		if object.timeout < least {
			object.timeout, raised = least, true
			after.Objects[address] = object
		}
	}
	return after, raised
}

// Clone returns a state that can be changed without changing this one.
func (s State) Clone() State {
	clone := State{Serial: s.Serial, Objects: map[Address]Object{}, Deposed: map[Address]Object{}}
	maps.Copy(clone.Objects, s.Objects)
	maps.Copy(clone.Deposed, s.Deposed)
	return clone
}

// Taint makes the next plan replace the object, if there is one.
func (s *State) Taint(address Address) {
	if object, found := s.Objects[address]; found {
		object.Tainted = true
		s.Objects[address] = object
		s.Serial++
	}
}

// Forget is "terraform state rm".
func (s *State) Forget(address Address) {
	delete(s.Objects, address)
	s.Serial++
}

// Import is "terraform import", with the id that the configuration implies.
func (s *State) Import(ctx context.Context, a *app.App, address Address, config Config) app.Report {
	instance, report := config.importExisting(ctx, a)
	if report.Failed() {
		return report
	}
	if instance, report = instance.refresh(ctx, a); report.Failed() {
		return report
	} else if instance == nil {
		return refusal("Cannot import non-existent remote object", "There is no "+string(address)+" to import.")
	}
	*s = s.Clone()
	s.Objects[address] = Object{Instance: instance}
	s.Serial++
	return report
}

func refusal(summary, detail string) app.Report {
	return app.Report{Errors: []app.Message{{Summary: summary, Detail: detail}}}
}

// private is a resource's memory as JSON.
type private []byte

// Private implements Instance.
func (p private) Private() []byte { return p }

// store passes the memory through JSON, which drops what the provider does not keep between runs.
func store(memory *app.Memory) private {
	encoded, err := json.Marshal(memory)
	if err == nil {
		*memory = app.Memory{}
		err = json.Unmarshal(encoded, memory)
	}
	if err != nil {
		panic(fmt.Sprintf("a memory does not survive JSON: %v", err))
	}
	return encoded
}

func sortedKeys[V any](m map[Address]V) []Address { return slices.Sorted(maps.Keys(m)) }
