package simulate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// role is the provider block of an actor's configuration.
type role struct{ namespace, manager string }

// The actors. Each has a configuration and a state of its own.
const (
	operator = "ops"
	// successor is a second operator, who takes hosts over.
	successor = "ops2"
	// staff claims hosts in the operator's own namespace, and so is no tenant.
	staff = "staff"
	// copycat has a copy of alice's configuration. tools is a second state of alice's, for what attaches to her claims.
	copycat = "copy"
	tools   = "tools"
)

const hostNamespace = "infra"

var cast = map[string]role{
	operator: {hostNamespace, operator}, successor: {hostNamespace, successor}, staff: {hostNamespace, staff},
	"alice": {"alice", "alice"}, "bob": {"bob", "bob"}, "carol": {"carol", "carol"},
	copycat: {"alice", "alice"}, tools: {"alice", "alice"},
}

// actorOrder is the order in which the actors apply at the end: each after those whose work it needs.
var actorOrder = []string{operator, successor, copycat, "alice", "bob", "carol", staff, tools}

// declarations is a configuration as a scenario writes it.
type declarations map[terraform.Address]Arguments

func (d declarations) addresses(kind string) []terraform.Address {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d)), func(address terraform.Address) bool { return kindOf(address) != kind })
}

// actor is somebody who runs Terraform. Only one run at a time has the state, as under a state lock.
type actor struct {
	name string
	role
	declared declarations
	// removed has the last attributes of each resource that has been taken out of the configuration.
	removed declarations
	// saved is the plan that "plan" has made for "apply-saved".
	saved *savedPlan
	// running is closed when the last run ends. It is nil before the first.
	running chan struct{}

	mu    sync.Mutex
	state terraform.State
	// strays are the creates that have begun and left nothing in state, though Ironic may have their objects.
	strays map[terraform.Address]terraform.Config
	// created has the last create at each address, whatever has become of it.
	created map[terraform.Address]terraform.Config
	// destroyed are the addresses at which a destroy has begun.
	destroyed []terraform.Address
}

func (a *actor) currentState() terraform.State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

func (a *actor) save(state terraform.State) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state = state
	maps.DeleteFunc(a.strays, func(address terraform.Address, _ terraform.Config) bool {
		return state.Objects[address].Instance != nil
	})
}

func (a *actor) noteStray(address terraform.Address, config terraform.Config) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A create under another name leaves the earlier one's object where it is.
	earlier, wasClaim := a.strays[address].(terraform.Claim)
	if next, _ := config.(terraform.Claim); wasClaim && next.ID != earlier.ID {
		a.strays[address+terraform.Address("-"+earlier.ID.Name)] = earlier
	}
	// A backup may bring a destroyed hold back on its former host.
	former, wasHold := a.created[address].(terraform.Hold)
	if next, _ := config.(terraform.Hold); wasHold && next.Host != former.Host {
		onFormerHost := address + terraform.Address("-"+former.Host.Name)
		a.created[onFormerHost], a.destroyed = former, append(a.destroyed, onFormerHost)
	}
	if a.strays[address] = config; a.created == nil {
		a.created = map[terraform.Address]terraform.Config{}
	}
	a.created[address] = config
}

// noteMove says where to look for a hold that a backup brings back, after an update that may have moved it to another host.
func (a *actor) noteMove(address terraform.Address, config terraform.Config) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.created[address] != nil {
		a.created[address] = config
	}
}

func (a *actor) noteDestroy(address terraform.Address) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.destroyed = append(a.destroyed, address)
}

// suspectDestroyed takes all that the actor has destroyed for a stray, since a backup or a late write may have brought it back.
func (a *actor) suspectDestroyed() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for address, config := range a.created {
		if a.state.Objects[address].Instance == nil && slices.Contains(a.destroyed, address) {
			a.strays[address] = config
		}
	}
}

// awaitRun returns once the actor has no run under way.
func (a *actor) awaitRun() {
	if a.running != nil {
		<-a.running
	}
}

func (a *actor) set(address terraform.Address, changes Arguments) {
	a.declared[address] = a.declared[address].with(changes)
}

func (a *actor) remove(address terraform.Address) {
	if attributes, found := a.declared[address]; found {
		a.removed[address] = attributes
		delete(a.declared, address)
	}
}

// userDataPrefix begins all user data. The checks look for the word in state, logs and errors.
const (
	secretWord     = "HUSH"
	userDataPrefix = "#cloud-config " + secretWord + " "
)

// userData names a claim's system by its namespace and address, which a rename leaves alone.
func userData(namespace string, address terraform.Address) string {
	return userDataPrefix + namespace + "/" + nameOf(address)
}

// OwnerOf is whose system has this user data, as in "alice/a".
func OwnerOf(userData string) string {
	return cmp.Or(strings.TrimPrefix(userData, userDataPrefix), person)
}
