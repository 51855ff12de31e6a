package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	metadataWiped    = "Nothing is overwritten: the data stays readable on the raw disks"
	disksOverwritten = "each is overwritten, or erases itself securely"
	// anyLoss matches a plan's announcement of each kind of erase.
	anyLoss = "will (erase|fully erase|wipe)"
)

// wipedOnRelease is on_release for a metadata erase. It takes the host's id.
const wipedOnRelease = "the metadata of all disks of host %s is wiped (the data stays readable on the raw disks)"

func TestPlansSayWhichKindOfErase(t *testing.T) {
	t.Parallel()
	for mode, wording := range map[string]struct{ onRelease, warning, other string }{
		"auto":     {wipedOnRelease, metadataWiped, disksOverwritten},
		"metadata": {wipedOnRelease, metadataWiped, disksOverwritten},
		"full":     {"all disks of host %s are erased (in full)", disksOverwritten, metadataWiped},
	} {
		t.Run(mode, func(t *testing.T) {
			w := sharedOn(t, setup{Profile: site.Metal3})
			s := w.workspace()
			w.workspace().apply(host("a", w.server("a"), setting("automated_cleaning_mode", mode)))
			firstClaim := s.apply(w.claim("web", w.onHost("a"), cleanReinstall, reprovisionTrigger(1)))
			assert.Equal(t, fmt.Sprintf(wording.onRelease, w.id("a")), s.state("host_claim.web").text("on_release"))

			for step, plan := range map[string]string{
				"first claim":     firstClaim,
				"clean reinstall": s.plan(w.claim("web", w.onHost("a"), cleanReinstall, reprovisionTrigger(2))),
				"release":         s.planExpecting(2, "-destroy"),
			} {
				assert.Contains(t, plan, wording.warning, step)
				assert.NotContains(t, plan, wording.other, step)
			}
		})
	}
}

func TestAnEraseThatWasDisabledAfterThePlanFailsTheApply(t *testing.T) {
	w := sharedOn(t, setup{Profile: site.Metal3})
	server, operator, s := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server, `automated_cleaning_mode = "full"`))
	s.apply(w.claim("web", cleanReinstall, reprovisionTrigger(1)))
	s.plan(w.claim("web", cleanReinstall, reprovisionTrigger(2)))
	s.planExpecting(2, "-destroy", "-out=destroy.plan")
	before, saved := server.Record(), s.readFile("terraform.tfstate")

	for _, weaker := range []string{"metadata", "disabled"} {
		operator.apply(host("a", server, setting("automated_cleaning_mode", weaker)))
		for _, plan := range []string{"saved.plan", "destroy.plan"} {
			s.writeFile("terraform.tfstate", saved)
			assert.Contains(t, s.expect(1, "apply", plan), "Plan again", "%s with %s", plan, weaker)
		}
	}
	assert.Equal(t, before, server.Record())
}

func TestFormatsThatIronicRefusesByDefaultGetAWarning(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	planWith := func(format string) string {
		return s.plan(fakeHost("a"), w.claim("web", after("a"), fmt.Sprintf("image = { url = %q, checksum = %q, format = %q }", w.ImageURL, w.ImageChecksum, format)))
	}
	assert.Contains(t, planWith("vdi"), "permitted_image_formats")
	assert.Contains(t, planWith("vmdk"), "permitted_image_formats")
	assert.NotContains(t, planWith("qcow2"), "permitted_image_formats")
}

// Metal3's Ironic keeps no node history, and an undeploy clears the last error. The server boots from the network,
// because with virtual media Ironic clears the error itself, before the install has ended.
func TestAFailedInstallsReasonOutlastsTheRelease(t *testing.T) {
	w := sharedOn(t, setup{Profile: site.Metal3})
	server, operator, s := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server, networkBoot(server)))
	server.SetFaults(sim.Faults{FailWrite: true})
	assert.Contains(t, s.applyFails(w.claim("web")), "simulated write failure")
	s.destroy()
	operator.refresh()
	assert.Contains(t, operator.state("host.a").text("error_message"), "simulated write failure")
}
