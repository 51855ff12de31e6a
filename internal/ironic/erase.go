package ironic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Names of the agent's clean steps.
const (
	dissolveStep = "delete_configuration"
	buildStep    = "create_configuration"
	// burnInPrefix is followed by the part that the step tests.
	burnInPrefix = "burnin_"
)

var eraseSteps = map[spec.CleaningMode]string{spec.CleanMetadata: "erase_devices_metadata", spec.CleanFull: "erase_devices"}

// eraseSetupKey is in instance_info for as long as raid_interface there is ours.
const eraseSetupKey = "baremetal_erase"

// eraseSetup overrides the node's RAID interface in instance_info, which a claim may write, or takes that back.
func (p *patch) eraseSetup(n *node.Node, u step.UpdateNode) {
	const field = "/instance_info/"
	if u.EraseSetup != nil {
		p.set(field+"raid_interface", spec.AgentRAID)
		p.set(field+eraseSetupKey, encodeOpaque("an erase", u.EraseSetup))
	}
	for _, key := range []string{"raid_interface", eraseSetupKey} {
		if u.EndEraseSetup && slices.Contains(n.InstanceKeys, key) {
			p.remove(field + key)
		}
	}
}

// stepName identifies a step in the lists of driver_internal_info.
type stepName struct {
	Interface string `json:"interface"`
	Step      string `json:"step"`
}

// wipeStep reads the steps of the install under way, once Ironic has checked them against those that the agent offers.
func (j nodeJSON) wipeStep() node.WipeStep {
	var steps []stepName
	settled := j.State.In(node.Deploying, node.DeployWait, node.DeployHold) && j.Internal.text("steps_validated") == "true"
	switch {
	case !settled || json.Unmarshal(j.Internal["deploy_steps"], &steps) != nil || len(steps) == 0:
		return node.WipeUnknown
	case slices.Contains(steps, stepName{"deploy", eraseSteps[spec.CleanMetadata]}):
		return node.Wipes
	}
	return node.NoWipe
}

// cleanWork reads the steps of the cleaning under way.
func (j nodeJSON) cleanWork() node.CleanWork {
	if !j.State.In(node.Cleaning, node.CleanWait, node.CleanHold) {
		return node.CleanWork{}
	}
	var steps []stepName
	_ = json.Unmarshal(j.Internal["clean_steps"], &steps) // there are none until the agent has listed the site's

	work := node.CleanWork{Running: j.Internal.text("clean_step_index") != ""}
	byAgent := cmp.Or(j.InstanceInfo.text("raid_interface"), j.RAID) == spec.AgentRAID
	for _, s := range steps {
		switch ofRAID := s.Interface == "raid" && byAgent; {
		case ofRAID && s.Step == dissolveStep:
			work.Dissolves = work.Erase != spec.CleanFull || work.Dissolves // after the overwrite it comes too late
		case ofRAID && s.Step == buildStep:
			work.Rebuilds = true
		case s.Interface == "deploy" && s.Step == eraseSteps[spec.CleanFull]:
			work.Erase = spec.CleanFull
		case s.Interface == "deploy" && s.Step == eraseSteps[spec.CleanMetadata]:
			work.Erase = cmp.Or(work.Erase, spec.CleanMetadata)
		case s.Interface == "deploy" && strings.HasPrefix(s.Step, burnInPrefix):
			work.BurnIn = spec.Part(strings.TrimPrefix(s.Step, burnInPrefix))
		}
	}
	return work
}

// shredsNothing reads the settings that Ironic has passed to the agent for the last cleaning.
func (j nodeJSON) shredsNothing() bool {
	return j.Internal.text("agent_erase_devices_iterations") == "0" && j.Internal.text("agent_erase_devices_zeroize") == "false"
}
