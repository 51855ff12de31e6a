package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestAWipeSharesTheInstallsRamdisk_Long(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic21}}, func(w *world, _ setup) {
		t, server, operator, tenant := w.t, w.server("a"), w.workspace(), w.workspace()
		disks, boots := w.ledger(server), &bootLog{server: server}
		operator.apply(host("a", server))

		tenant.apply(w.claim("web", cleanReinstall))
		assert.Equal(t, ramdiskThenDisk, boots.next())
		disks.erased("first claim", w.ImageURL, sim.EraseMetadata)
		operator.apply()
		assert.Equal(t, "metadata", operator.state("host.a").text("last_erase.mode"))

		tenant.converge(w.claim("web", cleanReinstall, `reprovision_trigger = "2"`))
		assert.Equal(t, ramdiskThenDisk, boots.next())
		disks.erased("clean reinstall", w.ImageURL, sim.EraseMetadata)
	})
}

func TestTheWipeOfAnInstallThatNobodyWatchedIsFoundInTheHistory_Long(t *testing.T) {
	w := private(t, site.Options{Config: site.Config{"api": {"max_limit": "1"}}}) // the install's end is not on the history's first page
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	disks := w.ledger(server)
	operator.apply(host("a", server))

	tenant.configure(w.claim("web")).killAfter(asksFor("active"), autoApply...)
	w.node("a").await("active")
	tenant.converge()
	disks.erased("the killed create", w.ImageURL, sim.EraseMetadata)
	assert.Len(t, server.Record().Writes, 1)
	operator.apply()
	assert.Equal(t, "metadata", operator.state("host.a").text("last_erase.mode"))
}

func TestAFailedWipeInstallsNothingAndIsMadeAgain(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server))
	tenant.apply(w.claim("web", "image = null"))

	server.SetFaults(sim.Faults{FailNextErase: true})
	assert.Contains(t, tenant.applyFails(w.claim("web")), "simulated erase failure")
	assert.Empty(t, server.Record().Writes)
	operator.apply()
	assert.Empty(t, operator.state("host.a").text("last_erase.mode"))

	disks := w.ledger(server)
	assert.Contains(t, tenant.plan(), `"erase_metadata"`)
	tenant.converge()
	disks.erased("second attempt", w.ImageURL, sim.EraseMetadata)
}

func TestASiteThatAllowsNoWipeInAnInstallGetsACleaning_Long(t *testing.T) {
	w := private(t, site.Options{Config: site.Config{"api": {"disallow_deploy_steps": "deploy.erase_devices_metadata"}}})
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	s.apply(host("a", server))

	w.workspace().converge(w.claim("web"))
	assert.Equal(t, []string{"deploy.erase_devices_metadata"}, server.Record().CleanSteps)
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)
}
