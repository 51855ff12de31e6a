package acceptance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
)

func TestADrainLosesNoPodForGood(t *testing.T) {
	k := shared(t).on(startCluster(t))
	role, err := os.ReadFile(examplesFolder + "/cluster/role.yaml")
	require.NoError(t, err)
	require.NoError(t, k.cluster.GrantRole(t.Context(), k.user.Name, string(role), cluster.Rule{Verbs: []string{"patch"}}))
	k.addNode("a", k.providerID("a"), nil)
	server, s := k.server("a"), k.connected("tofu")
	config := func(lines ...string) []string {
		return []string{host("a", server, noCleaning), k.pinned("a", lines...)}
	}
	s.apply(config(`reboot_trigger = "0"`, "drain = {}")...)
	k.addPod("debug", "a", "ownerReferences: []")
	k.addPod("web", "a", "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]")
	before := server.Record()

	assert.Contains(t, s.applyFails(config(`reboot_trigger = "1"`, "drain = {}")...), "default/debug: has no controller")
	assert.Contains(t, s.destroyFails(), "default/debug: has no controller")
	assert.Equal(t, "debug web", k.standing("a"))
	assert.Equal(t, before, server.Record())

	assert.Contains(t, s.planFails(config(`drain = { skip_pods = " " }`)...), "Expected a label selector")
	s.converge(config(`reboot_trigger = "1"`, `drain = { skip_pods = "app in (debug, agent)" }`)...)
	assert.Equal(t, "debug", k.standing("a"))
	assert.Len(t, server.Record().Boots, len(before.Boots)+1)
}
