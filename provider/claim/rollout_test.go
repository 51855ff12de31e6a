package claim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

var inCluster = plantest.Arguments{"group": `{"name": "g", "max_unavailable": 2}`, "ready_when": `{"tcp": "192.0.2.1:22"}`, "drain": `{}`}

func TestJoiningOrLeavingAGroupWarnsOfNothing(t *testing.T) {
	joining := plantest.InstallOnNewHost(t, plantest.ClaimArguments).Plan(plantest.ClaimArguments.With(inCluster))
	leaving := plantest.InstallOnNewHost(t, plantest.ClaimArguments.With(inCluster)).Plan(plantest.ClaimArguments)
	for _, plan := range []plantest.Result{joining, leaving} {
		assert.False(t, plan.Empty)
		assert.Empty(t, plan.Warnings)
		assert.Empty(t, plan.UnknownOf(t, "install_id", "host"))
	}
}

func TestAPlanSaysHowAMemberTakesItsTurn(t *testing.T) {
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments.With(inCluster))
	assert.True(t, c.Plan(plantest.ClaimArguments.With(inCluster)).Empty)
	assert.Equal(t, "\n\nIt waits its turn in group g, where max_unavailable is 2. Its Kubernetes Node is drained first.", bridge.TurnNote(c.Want.Rollout, c.Node))
	assert.Contains(t, c.Plan(nil).Details[0], "does not wait for its turn")

	c.Node.Traits = append(c.Node.Traits, node.TurnTrait("g"), node.UnprovenTrait)
	c.Refresh()
	assert.Contains(t, bridge.TurnNote(c.Want.Rollout, c.Node), "goes before the other members")
	plan := c.Plan(plantest.ClaimArguments.With(inCluster))
	assert.False(t, plan.Empty)
	assert.Equal(t, []string{"Claim default/web has not been seen ready since it was last worked on"}, plan.Warnings)
}
