package acceptance

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// These tests judge an erase by what can still be read on the server's disks.

const alwaysInFull = `automated_cleaning_mode = "full"`

// tenantWorkspace is in the namespace that admittingWeb lets in.
func (w *world) tenantWorkspace() *workspace {
	return w.workspace(fmt.Sprintf("namespace = %q", w.namespace+"-web"))
}

func asksForCleaning(request faultproxy.Request) bool {
	return strings.HasSuffix(request.Path, "/states/provision") && strings.Contains(request.Body, `"clean"`)
}

// awaitCleanStep waits until the agent works on the step.
func (n node) awaitCleanStep(step string) {
	n.t.Helper()
	n.eventually(step, func() bool {
		found := n.get()
		return found.text("provision_state") == "clean wait" && found.text("clean_step.step") == step && found.text("reservation") == ""
	})
}

// withData installs the owner's claim "web" on host "a", and has its system write to every disk.
func (w *world) withData(server *sim.Server, hostLines ...string) (operator, owner *workspace) {
	w.t.Helper()
	operator, owner = w.workspace(), w.workspace()
	operator.apply(host("a", server, hostLines...))
	owner.apply(w.claim("web"))
	server.WriteData(tenantData)
	return operator, owner
}

func TestByDefaultNoTenantReadsWhatWasOnTheDisks(t *testing.T) {
	onEach(t, []setup{{}, {Profile: site.Metal3}}, func(w *world, _ setup) {
		t, server, operator, tenant := w.t, w.server("a"), w.workspace(), w.tenantWorkspace()
		operator.apply(host("a", server, byAgent), w.admittingWeb())
		server.WriteData("the owner's data")

		assert.Regexp(t, `may have to wait for a full erase.* That takes up to about \d+ hours`, tenant.apply(w.claim("first")))
		assert.Equal(t, []string{w.ImageURL}, server.Data())
		server.WriteData(tenantData)
		server.BuildSoftwareRAID(1)

		assert.Contains(t, tenant.destroy(), "erase all its disks in full")
		assert.Empty(t, server.Data())
		assert.Equal(t, "available", w.node("a").field("provision_state"))
		operator.refresh()
		assert.Equal(t, "full", operator.state("host.a").text("last_erase.mode"))

		overwrites := server.Overwrites()
		tenant.converge(w.claim("second"))
		assert.Equal(t, overwrites, server.Overwrites(), "a host with the proof is not erased again")

		auditor := w.workspace()
		auditor.apply(fmt.Sprintf(`data "baremetal_host_history" "a" { host = %q }`, w.id("a")),
			`output "past" { value = join(", ", [for e in data.baremetal_host_history.a.events : "${e.kind} ${basename(coalesce(e.claim, e.mode, e.image))}" if e.time != null]) }`)
		image := path.Base(w.ImageURL)
		assert.Equal(t, "claim first, erase full, install "+image+", erase full, claim second, install "+image, auditor.run("output", "-raw", "past").raw)
	})
}

func TestAnOwnersReleaseIsQuickAndLeavesTheHostOutOfOtherToolsReach(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server)

	assert.Contains(t, owner.destroy(), "the data stays readable on the raw disks")
	assert.Equal(t, []int{0, 0}, server.Overwrites())
	operator.converge(host("a", server), w.admittingWeb())
	assert.Equal(t, "metadata", operator.state("host.a").text("last_erase.mode"))
	assert.Equal(t, "manageable", w.node("a").field("provision_state"))

	w.tenantWorkspace().apply(w.claim("first"))
	assert.NotContains(t, server.Data(), tenantData)
}

func TestSomebodyElsesCleaningIsNoProofOfAnErase(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server, alwaysInFull)

	operator.refresh()
	eraseAtInstall := operator.state("host.a").text("last_erase")

	refused := make(chan bool, 100)
	owner.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if !asksForCleaning(request) {
			return faultproxy.Pass()
		}
		refused <- true
		return faultproxy.Answer(http.StatusServiceUnavailable, "")
	})
	destroy := owner.start("destroy", "-auto-approve")
	<-refused
	destroy.interrupt()
	require.Equal(t, 1, destroy.wait().code)
	owner.proxy.SetRule(nil)
	w.node("a").move("clean", "manageable", document{"clean_steps": []document{{"interface": "deploy", "step": "erase_pstore"}}})

	operator.refresh()
	assert.Equal(t, eraseAtInstall, operator.state("host.a").text("last_erase"))
	owner.destroy()
	assert.Empty(t, server.Data())
}

func TestAnAbortedEraseIsDoneAgain(t *testing.T) {
	onEach(t, []setup{{}, {Profile: site.Metal3}}, func(w *world, _ setup) {
		t, server, n := w.t, w.server("a"), w.node("a")
		_, owner := w.withData(server, alwaysInFull)

		server.SetFaults(sim.Faults{StallErase: true})
		destroy := owner.start("destroy", "-auto-approve")
		n.awaitCleanStep("erase_devices")
		w.eventually("the erase to be marked", func() bool { return strings.Contains(n.field("traits"), "ERASING") })
		destroy.kill()
		destroy.wait()
		n.move("abort", "clean failed")
		n.call("DELETE", n.path()+"/maintenance", nil)
		n.move("manage", "manageable")
		server.SetFaults(sim.Faults{})
		require.Contains(t, server.Data(), tenantData)

		owner.destroy()
		assert.Empty(t, server.Data())
	})
}

func TestAnEraseThatEndsUnwatchedCountsOnlyByTheHistory_Long(t *testing.T) {
	onEach(t, []setup{{}, {Profile: site.Metal3}}, func(w *world, on setup) {
		t, server, n := w.t, w.server("a"), w.node("a")
		_, owner := w.withData(server, alwaysInFull)

		server.SetFaults(sim.Faults{StallErase: true})
		destroy := owner.start("destroy", "-auto-approve")
		w.eventually("the erase to be marked", func() bool { return strings.Contains(n.field("traits"), "ERASING") })
		destroy.kill()
		destroy.wait()
		server.SetFaults(sim.Faults{})
		n.await("manageable")
		before := server.Record().Erases

		owner.destroy()
		assert.Empty(t, server.Data())
		if on.Profile == site.Metal3 {
			assert.Equal(t, before+1, server.Record().Erases, "with the history off, it erases again")
		} else {
			assert.Equal(t, before, server.Record().Erases)
		}
	})
}

func TestAReleaseThatLosesAllTraitsStillErases_Long(t *testing.T) {
	w := shared(t)
	server, n := w.server("a"), w.node("a")
	_, owner := w.withData(server, alwaysInFull)

	server.SetFaults(sim.Faults{StallErase: true})
	destroy := owner.start("destroy", "-auto-approve")
	n.awaitCleanStep("erase_devices")
	destroy.kill()
	destroy.wait()
	n.call("PUT", n.path()+"/traits", document{"traits": []string{"CUSTOM_OTHER_TOOL"}})
	n.move("abort", "clean failed")
	n.call("DELETE", n.path()+"/maintenance", nil)
	n.move("manage", "manageable")
	server.SetFaults(sim.Faults{})

	owner.destroy()
	owner.apply(w.claim("next"))
	assert.NotContains(t, server.Data(), tenantData)
}

func TestAReleaseWithNoRoomForItsProofDoesNotBegin(t *testing.T) {
	w := shared(t)
	server, n := w.server("a"), w.node("a")
	_, owner := w.withData(server)
	var traits []string
	for i := range 48 {
		traits = append(traits, fmt.Sprintf("CUSTOM_OTHER_%d", i))
	}
	n.call("PUT", n.path()+"/traits", document{"traits": traits})

	assert.Contains(t, owner.destroyFails(), "6 traits too many")
	assert.Equal(t, "active", n.field("provision_state"))
	assert.True(t, server.PoweredOn())
}

func TestAProofLapsesWhileAHostIsDetached(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server, alwaysInFull)
	owner.destroy()

	operator.apply(host("a", server, alwaysInFull, "detached = true"))
	server.WriteData("written elsewhere")
	operator.converge(host("a", server, alwaysInFull))

	assert.Contains(t, owner.apply(w.claim("next")), "may have to wait for a full erase")
	assert.NotContains(t, server.Data(), "written elsewhere")
}

func TestAReleaseIsNoReasonToUnparkAHost_Long(t *testing.T) {
	w := shared(t)
	server, n := w.server("a"), w.node("a")
	operator, owner := w.withData(server, alwaysInFull, "unpark_trigger = 1")
	owner.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if asksForCleaning(request) {
			return faultproxy.Answer(http.StatusServiceUnavailable, "")
		}
		return faultproxy.Pass()
	})
	destroy := owner.start("destroy", "-auto-approve")
	n.await("manageable")
	destroy.kill()
	destroy.wait()
	owner.proxy.SetRule(nil)

	operator.apply(host("a", server, alwaysInFull, "unpark_trigger = 2"))
	assert.Contains(t, w.workspace().applyFails(w.claim("rival")), "No host fits")
	owner.destroy()
	assert.Empty(t, server.Data())
}

func TestAFullEraseThatCannotBeOneFailsAndSaysWhy(t *testing.T) {
	t.Parallel()
	fails := func(w *world, hardware sim.Hardware, advice string) {
		server, operator, tenant := w.AddServerWith(w.namespace, hardware), w.workspace(), w.tenantWorkspace()
		operator.apply(host("a", server), w.admittingWeb())
		server.WriteData(tenantData)

		assert.Contains(w.t, tenant.applyFails(w.claim("first")), advice)
		assert.Empty(w.t, server.Record().Writes)
		operator.refresh()
		assert.NotEqual(w.t, "full", operator.state("host.a").text("last_erase.mode"))
	}
	t.Run("a frozen disk", func(t *testing.T) {
		fails(shared(t), sim.Hardware{FrozenDisk: true}, "continue_if_disk_secure_erase_fails")
	})
	t.Run("no passes", func(t *testing.T) {
		noPasses := site.Config{"deploy": {"shred_random_overwrite_iterations": "0", "shred_final_overwrite_with_zeros": "false"}}
		fails(private(t, site.Options{Config: noPasses}), sim.Hardware{}, "shred_random_overwrite_iterations")
	})
}

func TestARequestedEraseOutlastsAHandOff_Long(t *testing.T) {
	w := shared(t)
	server, owner := w.server("a"), w.workspace()
	first, formerManager := w.manager("first")
	second, _ := w.manager("second")
	first.apply(host("a", server, "erase_trigger = 1"))
	owner.apply(w.claim("web"))
	server.WriteData(tenantData)
	first.apply(host("a", server, "erase_trigger = 2"))

	second.apply(presence, host("a", server, takeOverFrom(formerManager), afterPresence))
	owner.destroy()
	second.converge()
	assert.Empty(t, server.Data())
}

func TestARAIDChangeOnAHostThatWasClaimedSinceThePlanAsksForANewPlan_Long(t *testing.T) {
	w := shared(t)
	server, operator := w.AddServerWith(w.namespace, sim.Hardware{EqualDisks: true}), w.workspace()
	operator.apply(host("a", server))
	operator.plan(host("a", server, `raid = { hardware_volumes = [{ level = "1", size_gibibytes = 100 }] }`))
	w.workspace().apply(w.claim("web"))

	applied := operator.applySaved()
	assert.Equal(t, 1, applied.code)
	assert.Contains(t, applied.text, "Plan again")
	assert.Empty(t, server.Record().RAID)
}

func TestABIOSSettingThatATenantChangedIsPutBackBeforeTheNextClaim_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.tenantWorkspace()
	pool := []string{host("a", server, `firmware_settings = { Hyperthreading = "Disabled" }`), w.admittingWeb()}
	operator.apply(pool...)
	tenant.apply(w.claim("first"))
	server.SetBIOSSettingFromSystem("Hyperthreading", `"Enabled"`)
	tenant.destroy()

	assert.Contains(t, tenant.applyFails(w.claim("second")), "1 waiting for the operator to apply")
	operator.converge(pool...)
	tenant.apply(w.claim("second"))
	assert.JSONEq(t, `"Disabled"`, server.BIOSSetting("Hyperthreading"))
}

func TestALateWriteOfAReleaseLeavesTheNextClaimAlone_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server, alwaysInFull)
	// A gateway gives up on the first try of each change to the node, and passes it on much later.
	tried := map[string]bool{}
	owner.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		fields := regexp.MustCompile(`"/\w+(/raid_interface)?|"op":"\w+"`).FindAllString(request.Body, -1)
		if kind := strings.Join(fields, ""); request.Method == http.MethodPatch && !tried[kind] {
			tried[kind] = true
			return faultproxy.Withhold()
		}
		return faultproxy.Pass()
	})
	owner.destroy()
	require.Greater(t, owner.proxy.Withheld(), 3)
	next := w.workspace()
	next.apply(w.claim("next"))

	for owner.proxy.Withheld() > 0 {
		late, err := owner.proxy.DeliverWithheld()
		require.NoError(t, err)
		assert.GreaterOrEqual(t, late.Status, http.StatusBadRequest, late.Body)
	}
	next.planIsEmpty()
	operator.planIsEmpty()
}

func TestAnOwnerThatRemovesItsImageLeavesTheHostOutOfOtherToolsReach_Long(t *testing.T) {
	w := shared(t)
	_, owner := w.withData(w.server("a"))
	owner.apply(w.claim("web", "image = null"))
	owner.destroy()

	assert.Equal(t, "manageable", w.node("a").field("provision_state"))
}

func TestATenantThatImportsAReservationGetsAnErasedHost(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	w.workspace().apply(host("a", server), w.admittingWeb())
	server.WriteData(tenantData)
	w.node("a").set("/instance_uuid", "0b0e6c1c-1111-4222-8333-444455556666")

	w.tenantWorkspace().apply(w.claim("first"), importing("host_claim.first", w.id("a")))
	assert.Equal(t, []string{w.ImageURL}, server.Data())
}

func TestAClaimThatMovesToATenantIsToldWhatItTakesAlong(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server)
	operator.apply(host("a", server), w.admittingWeb())

	assert.Contains(t, owner.plan(w.claim("web", fmt.Sprintf("namespace = %q", w.namespace+"-web"))), "to a tenant as they are")
}
