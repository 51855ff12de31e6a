package core_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// handOffCase is a claimed host that managers a and b both declare. Manager c takes no part.
type handOffCase struct {
	mark, takenFrom string
	present         []string
	takeOverFrom    map[string]string
}

func everyHandOffCase() (cases []handOffCase) {
	for _, mark := range [][2]string{{"a", ""}, {"a", "b"}, {"a", "c"}, {"b", ""}, {"b", "a"}, {"b", "c"}, {"c", ""}, {"c", "a"}, {"c", "b"}} {
		for _, present := range [][]string{{}, {"a"}, {"b"}, {"c"}, {"a", "b"}, {"a", "c"}, {"b", "c"}, {"a", "b", "c"}} {
			for _, a := range []string{"", "b", "c"} {
				for _, b := range []string{"", "a", "c"} {
					cases = append(cases, handOffCase{mark[0], mark[1], present, map[string]string{"a": a, "b": b}})
				}
			}
		}
	}
	return cases
}

func (c handOffCase) observed() step.Observed {
	_, node := installed()
	node.Host.Manager, node.Host.TakenFrom = c.mark, c.takenFrom
	registry := &spec.Registry{}
	for _, manager := range c.present {
		registry.Entries = append(registry.Entries, spec.ManagerEntry(manager))
	}
	return step.Observed{Node: node, Registry: registry}
}

func (c handOffCase) host(manager string, n *node.Node) host.Spec {
	want := testHost()
	want.UUID, want.Prior, want.Manager, want.TakeOverFrom = nodeUUID, n.Host, manager, c.takeOverFrom[manager]
	want.Labels, want.InspectTrigger, want.Power.RebootTrigger = map[string]string{"by": manager}, manager, manager
	return want
}

// takes is the rule as the guide states it.
func (c handOffCase) takes(manager string) bool {
	if c.takenFrom == manager {
		return !slices.Contains(c.present, c.mark)
	}
	return c.takeOverFrom[manager] == c.mark && slices.Contains(c.present, manager)
}

func TestHandOffInEveryCombination(t *testing.T) {
	for _, c := range everyHandOffCase() {
		seen := c.observed()
		want := c.host("a", seen.Node)
		update, removal := core.Foresee(want.Goal(), seen), core.Foresee(want.RemovalGoal(), seen)
		want.UUID, want.Prior, want.UID = "", nil, "a new create"
		create := core.Foresee(want.Goal(), seen)

		require.Nil(t, update.Failure, c)
		assert.Equal(t, step.NoEffect, max(update.Effect(), create.Effect(), removal.Effect()), c)
		if c.mark == "a" {
			require.NotNil(t, create.Failure, c)
			assert.Equal(t, c.takeOverFrom["a"] == "", removal.Failure != nil, "a claimed host can only be handed back: %v", c)
			continue
		}
		owner := fmt.Sprintf("%q", c.mark)
		assert.True(t, removal.Idle(), c)
		assert.Contains(t, removal.Notice, owner, c)
		if c.takes("a") {
			require.Nil(t, create.Failure, c)
			assert.Equal(t, []string{"a", "a"}, []string{update.Seen.Node.Host.Manager, create.Seen.Node.Host.Manager}, c)
			continue
		}
		assert.True(t, update.Idle(), c)
		assert.Contains(t, update.Notice, owner, c)
		require.NotNil(t, create.Failure, c)
		assert.Contains(t, create.Failure.Reason, owner, c)
		assert.Empty(t, create.Steps, c)
	}
}

func TestTwoManagersNeverFight(t *testing.T) {
	for _, c := range everyHandOffCase() {
		seen := c.observed()
		claim := seen.Node.Claim
		for round := range 5 {
			for _, manager := range []string{"a", "b"} {
				forecast := core.Foresee(c.host(manager, seen.Node).Goal(), seen)
				require.Nil(t, forecast.Failure, c)
				require.Equal(t, step.NoEffect, forecast.Effect(), c)
				require.True(t, round < 2 || forecast.Idle(), "%s still writes in round %d of %v", manager, round, c)
				seen.Node = forecast.Seen.Node
			}
		}
		assert.Equal(t, claim, seen.Node.Claim, c)
	}
}
