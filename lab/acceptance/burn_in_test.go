package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestAFailedBurnInKeepsClaimsOffUntilOnePasses(t *testing.T) {
	w := shared(t)
	server, s, tenant := w.server("a"), w.workspace(), w.workspace()
	tested := func(trigger string) string {
		return host("a", server, fmt.Sprintf(`burn_in = { memory = "1s", disk = "1s", trigger = %q }`, trigger))
	}
	server.SetDiskContent(0, tenantData)
	server.SetFaults(sim.Faults{FailBurnIn: sim.StepBurnInMemory})
	assert.Contains(t, s.applyFails(tested("delivery")), "vm stressor terminated on signal 7")
	assert.Equal(t, tenantData, server.Disks()[0].Content, "a failure ends the burn-in")

	assert.Contains(t, s.apply(host("a", server)), "has failed its burn-in")
	assert.Equal(t, "False Failed", s.state("host.a").condition("BurnInPassed"))
	assert.Contains(t, s.state("host.a").text("error_message"), "stress-ng (vm) failed")
	assert.Contains(t, tenant.applyFails(w.claim("web", "image = null")), "1 held back by a failed burn-in")

	server.SetFaults(sim.Faults{})
	plan := s.plan(tested("repaired"))
	assert.Contains(t, plan, "Host "+w.id("a")+erasesAll)
	assert.Contains(t, plan, `planned_actions = [ + "erase_metadata", + "burn_in", + "reboot", + "power_off", ]`)
	applied := s.applySaved()
	require.Zero(t, applied.code, applied.raw)
	s.planIsEmpty()
	assert.Equal(t, []string{"deploy.burnin_memory", "deploy.burnin_disk"}, server.Record().CleanSteps)
	assert.Empty(t, server.Disks()[0].Content)
	assert.Equal(t, "True Passed", s.state("host.a").condition("BurnInPassed"))
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
	assert.Empty(t, s.state("host.a").text("last_erase.mode"), "a test is no proof of an erase")
}

func TestARamdiskWithNoToolsCondemnsNoMachine_Long(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic21}}, func(w *world, _ setup) {
		t, server, s := w.t, w.server("a"), w.workspaceWith("terraform")
		s.apply(host("a", server))
		server.SetFaults(sim.Faults{NoBurnInTools: true})
		output := s.applyFails(host("a", server, `burn_in = { cpu = "1s" }`))
		assert.Contains(t, output, "No such file or directory: 'stress-ng'")
		assert.Contains(t, output, "The deploy ramdisk cannot run this test")

		s.converge(host("a", server))
		assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
	})
}

func TestAnInterruptedBurnInIsResumedOrStopped_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	interrupt := func(line string) {
		run := s.startApply(host("a", server, line))
		w.eventually("the test runs", func() bool { return w.node("a").field("clean_step.step") == sim.StepBurnInCPU })
		run.interrupt()
		run.wait()
	}
	s.apply(host("a", server))
	interrupt(`burn_in = { cpu = "6s" }`)
	w.node("a").await("manageable")
	s.converge()
	assert.Equal(t, []string{"deploy.burnin_cpu"}, server.Record().CleanSteps, "the history shows that the test has passed")

	interrupt(`burn_in = { cpu = "24h", trigger = "again" }`)
	s.converge(host("a", server))
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))

	interrupt(`burn_in = { cpu = "24h", trigger = "once more" }`)
	s.destroy()
	assert.False(t, w.node("a").exists())
	assert.Len(t, server.Record().CleanSteps, 1)
}

func TestADiskTestComesBeforeSoftwareRAIDAndHasItBuiltAgain_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.converge(host("a", server, softMirror, `burn_in = { disk = "1s" }`))
	built := server.Volumes()
	require.Len(t, built, 2)

	trigger := `resource "terraform_data" "delivery" {}`
	plan := s.plan(trigger, host("a", server, softMirror, `burn_in = { disk = "1s", trigger = terraform_data.delivery.id }`))
	assert.Contains(t, plan, "Host "+w.id("a")+" may have all its disks erased")
	applied := s.applySaved()
	require.Zero(t, applied.code, applied.raw)
	s.planIsEmpty()
	assert.Len(t, server.Volumes(), len(built))
	assert.Len(t, server.Record().RAID, 6, "built, destroyed by the test, and built again")
}
