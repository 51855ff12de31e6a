package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestARestoredBackupIsNotTakenForTheTruth(t *testing.T) {
	w := private(t, site.Options{})
	server, operator, owner, rival := w.server("a"), w.workspace(), w.workspace(), w.workspace()
	operator.apply(host("a", server, "erase_trigger = 1"))
	require.NoError(t, w.BackUp(t.Context()))
	operator.apply(host("a", server, "erase_trigger = 2"))
	owner.apply(w.claim("web"))
	server.SetDiskContent(1, tenantData)
	operator.refresh()
	before := server.Record()

	require.NoError(t, w.Restore(t.Context()))
	assert.Contains(t, operator.apply(), "backup")
	assert.Contains(t, rival.applyFails(w.claim("rival")), "No host fits")

	owner.converge()
	operator.converge()
	assert.Equal(t, w.id("web"), operator.state("host.a").text("consumer"))
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	assert.Equal(t, before, server.Record(), "the machine was not touched")

	owner.destroy()
	assert.Equal(t, []string{"", ""}, diskContents(server))
}

func TestAClaimTakesItsHostBackFromTheClaimInABackup_Long(t *testing.T) {
	w := private(t, site.Options{})
	server, earlier, later := w.server("a"), w.workspace(), w.workspace()
	w.workspace().apply(host("a", server))
	earlier.apply(w.claim("earlier"))
	require.NoError(t, w.BackUp(t.Context()))
	earlier.destroy()
	later.apply(w.claim("later"))
	before := server.Record()

	require.NoError(t, w.Restore(t.Context()))
	later.converge()
	assert.Equal(t, before, server.Record(), "the machine was not touched")
	assert.Contains(t, w.node("a").field("instance_info"), "later")
}

func TestAfterANodesLossOnlyItsLastClaimReturnsToIt_Long(t *testing.T) {
	w := shared(t)
	server, operator, earlier, later := w.server("a"), w.workspace(), w.workspace(), w.workspace()
	operator.apply(host("a", server))
	earlier.apply(w.claim("earlier"))
	outdated := earlier.readFile("terraform.tfstate")
	earlier.destroy()
	earlier.writeFile("terraform.tfstate", outdated)
	later.apply(w.claim("later"))
	server.SetDiskContent(1, tenantData)
	operator.refresh()

	w.node("a").lose()
	operator.apply()
	earlier.startApply().wait()
	earlier.run("destroy", "-auto-approve")
	untouched(t, server)

	later.converge()
	assert.Equal(t, w.id("a"), later.state("host_claim.later").text("host"))
	untouched(t, server)
}
