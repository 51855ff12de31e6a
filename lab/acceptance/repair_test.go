package acceptance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	cordoned   = "cordoned = true"
	abandoning = `on_release_failure = "abandon"`
	replaceWeb = "-replace=baremetal_host_claim.web"
)

func TestAClaimLeavesACordonedHost_Long(t *testing.T) {
	w := shared(t)
	operator, tenant := w.workspace(), w.workspace()
	operator.apply(fakeHost("a"))
	tenant.apply(w.claim("web"))

	operator.converge(fakeHost("a", cordoned), fakeHost("b"))
	assert.Equal(t, "4", w.node("a").field("extra.baremetal.version"), "an earlier version must not read the host as free")
	tenant.apply(w.claim("web", `reboot_trigger = "1"`))
	assert.Equal(t, "True Cordoned", tenant.state("host_claim.web").condition("Cordoned"))

	tenant.expect(0, "apply", "-auto-approve", replaceWeb)
	assert.Equal(t, w.id("b"), tenant.state("host_claim.web").text("host"))
	assert.Contains(t, w.workspace().applyFails(w.claim("other")), "1 cordoned")

	operator.apply(fakeHost("a"), fakeHost("b"))
	assert.Equal(t, "True Available", operator.state("host.a").condition("Available"))
	assert.Equal(t, "4", w.node("a").field("extra.baremetal.version"))
}

func TestTheHardwareOfAClaimedHostIsRefreshedOrShownAsStale_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server, noCleaning))
	tenant.apply(w.claim("web", "image = null"))

	operator.converge(host("a", server, noCleaning, byBMC))
	assert.NotEmpty(t, operator.state("host.a").text("hardware.ram_mebibytes"))
	assert.Equal(t, w.id("web"), operator.state("host.a").text("consumer"))
	assert.Empty(t, server.Record().Boots)

	tenant.apply(w.claim("web"))
	installed := server.Record()
	assert.Contains(t, operator.converge(host("a", server, noCleaning, byBMC, `inspect_trigger = "1"`)), "its hardware is stale")
	assert.Equal(t, "True InspectionPending", operator.state("host.a").condition("HardwareStale"))
	assert.Equal(t, installed, server.Record())
}

func TestADeadServerIsAbandonedAndThenErased_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspaceWith("terraform")
	disks := w.ledger(server)
	operator.apply(host("a", server))
	tenant.apply(w.claim("web"))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)

	server.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, tenant.destroyFails(), abandoning)
	assert.Contains(t, operator.planIsEmpty(), "Host "+w.id("a")+" is parked with a claim's data")

	tenant.apply(w.claim("web", abandoning))
	output := tenant.destroy()
	assert.Contains(t, output, "or else abandon it")
	assert.Contains(t, output, "has abandoned host "+w.id("a"))
	assert.Contains(t, operator.apply(), "has abandoned it")
	assert.Equal(t, "parked", operator.state("host.a").text("provisioning_state"))

	server.SetFaults(sim.Faults{})
	assert.Contains(t, tenant.applyFails(), "1 parked")
	disks.kept("abandoning", w.ImageURL)

	assert.Contains(t, operator.converge(host("a", server, eraseTrigger(1))), "Host "+w.id("a")+" will have all its disks erased")
	disks.erased("erase_trigger", "", sim.EraseFull)
	assert.Equal(t, "True Available", operator.state("host.a").condition("Available"))
}

// The host and the claim are in one state, so neither may fail on the BMC, and the choice has no apply of its own.
func TestOneApplyReplacesAClaimWhoseBMCIronicHasLost_Long(t *testing.T) {
	w := private(t, site.Options{Release: site.Ironic29, Config: site.Config{"conductor": {
		"sync_power_state_interval": "1", "power_state_sync_max_retries": "1", "power_failure_recovery_interval": "0",
	}}})
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server), w.claim("web", after("a")))
	server.SetFaults(sim.Faults{BMCDown: true})
	w.eventually("a power fault", func() bool { return w.node("a").field("fault") == "power failure" })

	s.configure(host("a", server, cordoned), fakeHost("b"), w.claim("web", after("a", "b"), abandoning))
	assert.Contains(t, s.expect(0, "apply", "-auto-approve", replaceWeb), "has abandoned host "+w.id("a"))
	require.Equal(t, w.id("b"), s.state("host_claim.web").text("host"))
	assert.Contains(t, s.planIsEmpty(), "is parked with a claim's data")
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content)
}

func TestATaintedClaimCanAbandonItsHost(t *testing.T) {
	w := shared(t)
	s := w.workspaceWith("terraform")
	s.apply(fakeHost("a"), w.claim("web", after("a")))
	w.node("a").maintain("on fire")
	s.expect(0, "taint", "baremetal_host_claim.web")

	assert.Contains(t, s.apply(fakeHost("a"), fakeHost("b"), w.claim("web", after("a", "b"), abandoning)), "has abandoned host "+w.id("a"))
	assert.Equal(t, w.id("b"), s.state("host_claim.web").text("host"))
	assert.Equal(t, "active", w.node("a").field("provision_state"))
}

func TestAClaimWhosePodsCannotBeEvictedAbandonsItsHost_Long(t *testing.T) {
	k := shared(t).on(startCluster(t))
	role, err := os.ReadFile(examplesFolder + "/cluster/role.yaml")
	require.NoError(t, err)
	require.NoError(t, k.cluster.GrantRole(t.Context(), k.user.Name, string(role), cluster.Rule{Verbs: []string{"patch"}}))
	k.addNode("a", k.providerID("a"), nil) // with no kubelet, it is not Ready
	_, err = cluster.Create(t.Context(), k.cluster.DisruptionBudgets(), `{apiVersion: policy/v1, kind: PodDisruptionBudget,
		metadata: {name: database}, spec: {minAvailable: 1, selector: {matchLabels: {app: database}}}}`)
	require.NoError(t, err)
	require.NoError(t, k.patch(k.cluster.DisruptionBudgets(), "database", `{"status": {"observedGeneration": 1,
		"disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1}}`, "status"))

	s := k.connected("tofu")
	s.apply(fakeHost("a"), k.claim("web", after("a"), abandoning, `group = { name = "g" }`, `drain = { timeout = "1s" }`))
	k.addPod("database", "a", "")
	s.proxy.Reset()
	output := s.apply(fakeHost("a"))
	assert.Contains(t, output, "has abandoned host "+k.id("a"))
	assert.Contains(t, output, "default/database: ")
	assert.Empty(t, s.verbs())
	assert.Equal(t, "cordoned database", k.standing("a"))
	assert.Equal(t, []any{"CUSTOM_BAREMETAL_RELEASE_FAILED"}, k.node("a").get().at("traits"))
}

func TestAHostWhoseClaimLeftStateDuringAFailedReleaseIsParked_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	disks := w.ledger(server)
	operator.apply(host("a", server))
	tenant.apply(w.claim("web"))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)

	server.SetFaults(sim.Faults{FailNextErase: true})
	tenant.destroyFails()
	require.NoError(t, tenant.cli.Command(t.Context(), tenant.dir, "state", "rm", "baremetal_host_claim.web").Run())
	assert.Contains(t, operator.apply(), "Host "+w.id("a")+" is parked with a claim's data")
	assert.Equal(t, "parked", operator.state("host.a").text("provisioning_state"))
	assert.Contains(t, tenant.applyFails(), "1 parked")

	assert.Contains(t, operator.converge(host("a", server, `unpark_trigger = "1"`)), "will return to the pool")
	disks.kept("unpark_trigger", w.ImageURL)
	tenant.apply()
	disks.erased("the next claim", w.ImageURL, sim.EraseMetadata)
}
