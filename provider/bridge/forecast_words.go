package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file puts a forecast into words. They say what happens to the machine, and never name a step.

// PowerOutcome completes "the host will be" for a forecast that switches the machine.
func PowerOutcome(forecast core.Forecast) string {
	switch {
	case forecast.Effect() == step.Reboots:
		return "rebooted"
	case forecast.Seen.Node.Power == node.PowerOff:
		return "powered off"
	}
	return "powered on"
}

// StepList says in a sentence what a forecast does to the machine and its node. Use it only for a forecast that erases
// nothing.
func StepList(forecast core.Forecast) string {
	var actions []string
	for _, taken := range forecast.Steps {
		w, isWrite := taken.Action.(step.Write)
		if !isWrite {
			continue
		}
		if action := step.Words(w, forecast.Seen.Node); action != "" && !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
	}
	if forecast.Seen.BMC != nil {
		// The login tests the settings, before anything is done to the machine.
		actions = slices.Insert(actions, slices.Index(actions, step.SettingsWords)+1, "log in to its BMC")
	}
	outcome := " No disk is erased."
	if forecast.Effect() == step.NoEffect {
		outcome = " The machine is not switched, and no disk is erased."
	}
	switch last := len(actions) - 1; {
	case last < 0:
		return "Apply changes only what Ironic has on record." + outcome
	case last > 0:
		actions[last] = "then " + actions[last]
	}
	return "Apply will " + strings.Join(actions, ", ") + "." + outcome
}

// TurnNote is a paragraph for a warning that a claim's machine goes down. It says whether the claim waits for its
// group, and whether its Node is drained. The paragraph is empty for a claim with neither a group nor a drain.
func TurnNote(r spec.Rollout, n *node.Node) string {
	var note []string
	switch {
	case r.Group.Name == "" || n == nil || n.OnlyReserved():
	case group.IsDown(n):
		note = append(note, "It is unavailable already, so it goes before the other members of group "+r.Group.Name+".")
	case n.Unproven():
		note = append(note, "It has not been seen ready since it last went down. If it fails its ready_when, it goes before the other members of group "+
			r.Group.Name+". Otherwise it waits its turn.")
	default:
		note = append(note, fmt.Sprintf("It waits its turn in group %s, where max_unavailable is %d.", r.Group.Name, r.Group.MaxUnavailable))
		if r.Ready.IsZero() {
			note = append(note, "It has no ready_when, so the next member may go down as soon as this one is powered on.")
		}
	}
	if !r.Drain.IsZero() && n != nil && n.RunsClaimsSystem() {
		note = append(note, "Its Kubernetes Node is drained first.")
	}
	return Paragraph(note)
}

// Paragraph joins sentences into a paragraph that can be appended to a text. No sentences give an empty string.
func Paragraph(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return "\n\n" + strings.Join(sentences, " ")
}
