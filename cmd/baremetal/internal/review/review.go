// Package review reads a saved plan, and says what its apply does to which machine. It needs no Ironic.
//
// Unknown is unsafe: whatever a plan does not rule out counts as an erase.
package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Review is what a plan does. Its JSON names are the output of the command, so they are a released format.
type Review struct {
	// Changes has those that lose data first. A replacement is two changes: a destroy and a create.
	Changes []Change `json:"changes"`
	// Harmless counts the provider's changes that touch no machine, and Foreign the changes of other providers.
	Harmless int `json:"harmless_changes"`
	Foreign  int `json:"other_providers_changes"`
}

// Change is what one resource or action does to one machine.
type Change struct {
	Address   string    `json:"address"`
	Operation Operation `json:"operation"`
	// Replacement says that the change is one half of a replacement.
	Replacement bool `json:"replacement"`
	// Host is empty if only the apply will know it.
	Host   string `json:"host"`
	Effect Effect `json:"effect"`
	// Actions are words of planned_actions. Uncertain says that the apply may do more than they say.
	Actions   []string `json:"actions"`
	Uncertain bool     `json:"uncertain"`
	// Remark is fixed text, and Detail the plan's own: an image's URL, a claim's id, or what a release loses.
	Remark string `json:"remark"`
	Detail string `json:"detail"`
}

// Operation is what happens to a resource or an action.
type Operation string

// Operations.
const (
	Create  Operation = "create"
	Update  Operation = "update"
	Destroy Operation = "destroy"
	Invoke  Operation = "invoke"
)

// Effect is the gravest thing that a change can do to its machine.
type Effect string

// Effects.
const (
	// Erases is for a machine that a resource names or holds already.
	Erases Effect = "erases"
	// ErasesFreeHost is for the host that a new claim takes.
	ErasesFreeHost Effect = "erases_free_host"
	// Touches loses no data.
	Touches Effect = "touches"
)

// effects are in the order of a report.
var effects = []Effect{Erases, ErasesFreeHost, Touches}

// With lists the changes that have the effect.
func (r Review) With(effect Effect) []Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return c.Effect != effect })
}

const (
	typePrefix = "baremetal_"
	claimType  = "baremetal_host_claim"
	hostType   = "baremetal_host"
)

// withoutMachine are the types of resource that never touch a machine.
var withoutMachine = []string{"baremetal_host_deploy_policy", "baremetal_manager", "baremetal_namespace", "baremetal_node_labels"}

// Read reviews the JSON of a saved plan. An error that is about the content follows the input's name, as in "x.json is ...".
func Read(input io.Reader) (Review, error) {
	p, err := readPlan(input)
	if err != nil {
		return Review{}, err
	}
	r := Review{Changes: []Change{}}
	for _, resource := range p.Changes {
		if err := r.addResource(resource); err != nil {
			return Review{}, err
		}
	}
	for _, action := range p.Invocations {
		if strings.HasPrefix(action.Type, typePrefix) {
			r.Changes = append(r.Changes, judgeInvocation(action))
		} else {
			r.Foreign++
		}
	}
	slices.SortStableFunc(r.Changes, func(a, b Change) int {
		return cmp.Or(slices.Index(effects, a.Effect)-slices.Index(effects, b.Effect), overview.CompareNames(a.Address, b.Address))
	})
	return r, nil
}

func (r *Review) addResource(resource resourceChange) error {
	verbs := resource.Change.Actions
	switch {
	case resource.Mode == "data" || slices.Equal(verbs, []string{"no-op"}):
		return nil
	case resource.Type == "" || len(verbs) == 0:
		return fmt.Errorf("%w: a change in it has no type or no action", ErrNoPlan)
	case !strings.HasPrefix(resource.Type, typePrefix):
		r.Foreign++
		return nil
	case slices.Contains(withoutMachine, resource.Type):
		r.Harmless++
		return nil
	}
	before := attributes{values: resource.Change.Before.object(), sensitive: resource.Change.BeforeSensitive}
	after := attributes{resource.Change.After.object(), resource.Change.AfterUnknown.object(), resource.Change.AfterSensitive}
	listed := len(r.Changes)
	for _, verb := range verbs {
		var change Change
		switch verb {
		case "forget":
			continue
		case "create":
			change = judgeApply(Create, resource.Type, attributes{}, after)
		case "update":
			change = judgeApply(Update, resource.Type, before, after)
		case "delete":
			change = judgeDestroy(resource.Type, before)
		default:
			return fmt.Errorf("has the action %.40q for %s, which this version of baremetal does not know", verb, resource.Address)
		}
		if change.Effect != "" {
			change.Address, change.Replacement = resource.Address, len(verbs) > 1
			r.Changes = append(r.Changes, change)
		}
	}
	if len(r.Changes) == listed {
		r.Harmless++
	}
	return nil
}

// permits are the attributes that a plan leaves unknown to let its apply erase, by type of resource. A type that is not
// listed here is of a newer provider.
var permits = map[string][]string{
	claimType: {"install_id"}, hostType: {"raid_id", "last_erase"},
	"baremetal_power_hold": nil, "baremetal_data_image": nil, "baremetal_rescue": nil,
}

// keepingData are the words of planned_actions that lose nothing. Any other, even one of a newer provider, is an erase.
var keepingData = (^step.DataLoss).Words()

// judgeApply judges a create or an update. The result has no effect if the machine is left alone.
//
// planned_actions may be unknown, and is absent from the plans of versions before 0.3.0. So an open permit counts as an
// erase, whatever that list says.
func judgeApply(operation Operation, kind string, before, after attributes) Change {
	change := Change{Operation: operation, Host: hostOf(kind, before, after), Actions: []string{}}
	listed := after.values["planned_actions"]
	change.Uncertain = json.Unmarshal(listed.RawMessage, &change.Actions) != nil || after.unknown["planned_actions"].hasTrue()
	if change.Actions == nil {
		change.Actions = []string{}
	}
	names, isKnownKind := permits[kind]
	listsErase := slices.ContainsFunc(change.Actions, func(word string) bool { return !slices.Contains(keepingData, word) })
	mayErase := change.Uncertain && !isKnownKind || slices.ContainsFunc(names, func(name string) bool { return after.unknown[name].hasTrue() })

	switch {
	case !listsErase && mayErase:
		change.Effect, change.Uncertain, change.Remark = Erases, true, "The plan allows an erase."
	case listsErase:
		change.Effect = Erases
	case change.Uncertain:
		change.Effect, change.Remark = Touches, "The plan allows no erase."
	case len(change.Actions) > 0:
		change.Effect = Touches
	}
	if kind != claimType || change.Effect != Erases {
		return change
	}
	change.Detail = spec.RedactURLs(after.show("image", "url"))
	if operation == Create {
		change.Effect = ErasesFreeHost
	} else if after.unknown["host"].isTrue() {
		change.Remark = strings.TrimSpace(change.Remark + " The claim may take another host, and erase that.")
	}
	return change
}

func hostOf(kind string, before, after attributes) string {
	switch kind {
	case hostType:
		return cmp.Or(after.show("id"), before.show("id"), after.show("name"))
	case claimType:
		return cmp.Or(before.show("host"), after.show("host"), after.show("host_selector", "name"))
	}
	return after.show("host")
}

func judgeInvocation(action invocation) Change {
	config := attributes{values: action.Config.object(), sensitive: action.Sensitive}
	change := Change{Address: action.Address, Operation: Invoke, Host: config.show("host"), Effect: Touches, Actions: []string{}}
	switch action.Type {
	case "baremetal_reboot":
		if change.Actions, change.Detail = step.Reboot.Words(), config.show("claim"); change.Detail != "" {
			change.Remark = "The host is that of this claim:"
		}
	case "baremetal_inspect":
		change.Actions = (step.Inspect | step.Reboot).Words()
	default:
		change.Effect, change.Uncertain, change.Remark = Erases, true, unknownKind
	}
	return change
}

const unknownKind = "This version of baremetal does not know its type."
