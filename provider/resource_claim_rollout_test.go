package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

var inCluster = arguments{"group": `{"name": "g", "max_unavailable": 2}`, "ready_when": `{"tcp": "192.0.2.1:22"}`, "drain": `{}`}

func TestJoiningOrLeavingAGroupWarnsOfNothing(t *testing.T) {
	joining := installOnNewHost(t, claimArguments).plan(claimArguments.with(inCluster))
	leaving := installOnNewHost(t, claimArguments.with(inCluster)).plan(claimArguments)
	for _, plan := range []planResult{joining, leaving} {
		assert.False(t, plan.empty)
		assert.Empty(t, plan.warnings)
		assert.Empty(t, plan.unknownOf(t, "install_id", "host"))
	}
}

func TestAPlanSaysHowAMemberTakesItsTurn(t *testing.T) {
	c := installOnNewHost(t, claimArguments.with(inCluster))
	assert.True(t, c.plan(claimArguments.with(inCluster)).empty)
	assert.Equal(t, "\n\nIt waits its turn in group g, where max_unavailable is 2. Its Kubernetes Node is drained first.", turnNote(c.want.Rollout, c.node))
	assert.Contains(t, releaseNote(c.want.Rollout), "does not wait for its turn")

	c.node.Traits = append(c.node.Traits, node.TurnTrait("g"), node.UnprovenTrait)
	c.refresh()
	assert.Contains(t, turnNote(c.want.Rollout, c.node), "goes before the other members")
	plan := c.plan(claimArguments.with(inCluster))
	assert.False(t, plan.empty)
	assert.Equal(t, []string{"Claim default/web has not been seen ready since it was last worked on"}, plan.warnings)
}
