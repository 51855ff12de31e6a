package acceptance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	// tenantData is what a test leaves on a server's second disk, to which no install writes.
	tenantData     = "a tenant's data"
	cleanReinstall = `reprovision_mode = "clean"`
	byAgent        = `inspection_mode = "agent"`
)

func reprovisionTrigger(round int) string { return fmt.Sprintf("reprovision_trigger = %d", round) }

func diskContents(server *sim.Server) (contents []string) {
	for _, disk := range server.Disks() {
		contents = append(contents, disk.Content)
	}
	return contents
}

// eraseLedger follows one server through a test, and knows which erases it should have had so far.
type eraseLedger struct {
	t      *testing.T
	server *sim.Server
	node   node
	kinds  []sim.EraseKind
}

// ledger starts with data on the second disk. The server is that of host "a".
func (w *world) ledger(server *sim.Server) *eraseLedger {
	server.SetDiskContent(1, tenantData)
	return &eraseLedger{t: w.t, server: server, node: w.node("a")}
}

// erased checks that a step added these erases and no others, and left only rootDisk. Then it writes new data.
func (l *eraseLedger) erased(step, rootDisk string, kinds ...sim.EraseKind) {
	l.t.Helper()
	l.kinds = append(l.kinds, kinds...)
	l.holds(step, rootDisk, "")
	l.leftInOrder(step)
	l.server.SetDiskContent(1, tenantData)
}

// kept checks that a step erased nothing.
func (l *eraseLedger) kept(step, rootDisk string) {
	l.t.Helper()
	l.holds(step, rootDisk, tenantData)
}

func (l *eraseLedger) holds(step string, contents ...string) {
	l.t.Helper()
	record := l.server.Record()
	require.Equal(l.t, l.kinds, record.EraseKinds, step)
	require.Equal(l.t, len(l.kinds), record.Erases, step)
	require.Equal(l.t, contents, diskContents(l.server), step)
}

// leftInOrder checks that the claim has undone what it set up for the erase.
func (l *eraseLedger) leftInOrder(step string) {
	l.t.Helper()
	found := l.node.get()
	assert.Equal(l.t, "true", found.text("automated_clean"), step)
	assert.Equal(l.t, "false", found.text("maintenance"), step)
	assert.Equal(l.t, "false", found.text("retired"), step)
	assert.NotRegexp(l.t, "CUSTOM_BAREMETAL_(ERASING|RELEASE)", found.text("traits"), step)
}

func (w *world) liveISOClaim() string {
	return w.claim("web", fmt.Sprintf(`image = { url = %q, format = "live-iso" }`, w.ISOURL))
}

func (w *world) customDeployClaim() string {
	return w.claim("web", "image = null", fmt.Sprintf("custom_deploy = { method = %q }", sim.CustomStep))
}

// Left to itself, a stock Ironic would shred the disks, and Ironic 38 would not touch them.
func TestEveryAnnouncedEraseHappens(t *testing.T) {
	checkAnnouncedErases(t, slices.Clone(trickySetups))
}

func TestEveryAnnouncedEraseHappensOnOtherSetups_Long(t *testing.T) {
	checkAnnouncedErases(t, slices.DeleteFunc(everySetup(), func(s setup) bool { return slices.Contains(trickySetups, s) }))
}

var trickySetups = []setup{{Release: site.IronicNewest, Profile: site.Stock}, {Release: site.Ironic38, Profile: site.Stock}}

func checkAnnouncedErases(t *testing.T, setups []setup) {
	for i := range setups {
		setups[i].CustomDeploy = true
	}
	onEach(t, setups, func(w *world, _ setup) {
		t, server, s := w.t, w.server("a"), w.workspace()
		disks := w.ledger(server)
		release := func(step string) {
			t.Helper()
			assert.Contains(t, s.destroy(), "will release host "+w.id("a")+" and wipe the metadata of all its disks", step)
			disks.erased(step, "", sim.EraseMetadata)
			assert.Equal(t, "manageable", w.node("a").field("provision_state"), step)
			assert.Empty(t, w.node("a").field("instance_uuid"), step)
		}
		operator := w.workspace()
		operator.apply(host("a", server))

		assert.Contains(t, s.apply(w.claim("web", cleanReinstall, reprovisionTrigger(1))), "New claims erase the hosts that they take")
		disks.erased("first claim", w.ImageURL, sim.EraseMetadata)

		assert.Contains(t, s.apply(w.claim("web", cleanReinstall, reprovisionTrigger(2))), "will wipe the metadata of all disks of host "+w.id("a"))
		disks.erased("clean reinstall", w.ImageURL, sim.EraseMetadata)
		release("release of an image")

		s.apply(w.liveISOClaim())
		disks.kept("claim with a live ISO", "")
		release("release of a live ISO")

		s.apply(w.customDeployClaim())
		disks.kept("claim with a custom deploy", sim.CustomStep)
		release("release of a custom deploy")

		s.apply(w.claim("web"))
		server.SetFaults(sim.Faults{FailNextErase: true})
		assert.Contains(t, s.destroyFails(), "simulated erase failure")
		disks.kept("failed cleaning", w.ImageURL)
		release("second destroy")
		operator.planIsEmpty()
	})
}

func TestErasesHappenWhereIronicsCleaningErasesNothing(t *testing.T) {
	w := private(t, site.Options{Config: site.Config{"deploy": {"erase_devices_priority": "0", "erase_devices_metadata_priority": "0"}}})
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	s.apply(host("a", server), w.claim("web", after("a")))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)
	s.apply(host("a", server))
	disks.erased("release", "", sim.EraseMetadata)
}

// Metal3's Ironic would only wipe metadata by itself.
func TestFullErase(t *testing.T) {
	w := sharedOn(t, setup{Profile: site.Metal3})
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	w.workspace().converge(host("a", server, `automated_cleaning_mode = "full"`))
	s.apply(w.claim("web", cleanReinstall, reprovisionTrigger(1)))
	disks.erased("first claim", w.ImageURL, sim.EraseFull)
	s.apply(w.claim("web", cleanReinstall, reprovisionTrigger(2)))
	disks.erased("clean reinstall", w.ImageURL, sim.EraseFull)
	s.destroy()
	disks.erased("release", "", sim.EraseFull)
	assert.Equal(t, "available", disks.node.field("provision_state"))
}

func TestAvailableIsNoProofOfAnErase(t *testing.T) {
	onEach(t, []setup{{}, ironic38}, func(w *world, _ setup) {
		server, s, n := w.server("a"), w.workspace(), w.node("a")
		disks := w.ledger(server)
		withoutCleaning := func(verb string) {
			n.set("/automated_clean", false)
			n.move(verb, "available")
			n.set("/automated_clean", true)
		}
		w.workspace().apply(host("a", server))
		withoutCleaning("provide")
		s.apply(w.claim("web"))
		disks.erased("claim of a host that was provided by hand", w.ImageURL, sim.EraseMetadata)
		s.destroy()
		disks.erased("release", "", sim.EraseMetadata)

		// Another tool uses the host and leaves its data. The proof of our release is still on the node.
		withoutCleaning("provide")
		n.set("/instance_info", document{"image_source": w.ImageURL, "image_checksum": w.ImageChecksum})
		n.move("active", "active")
		withoutCleaning("deleted")
		require.Regexp(w.t, `CUSTOM_BAREMETAL_LAST_ERASE_\w+_METADATA_P`, n.field("traits"))
		s.apply(w.claim("web"))
		disks.erased("claim after another tool's install", w.ImageURL, sim.EraseMetadata)
	})
}

// By default only an administrator may turn automated_clean off, so a member gets the site's cleaning as well.
func TestAKeystoneMemberStillGetsItsErase(t *testing.T) {
	w := private(t, site.Options{Keystone: true})
	admin, server := w.user("admin", ""), w.slowServer("a")
	w.workspace().connecting(w.openrc(admin)).apply(host("a", server))
	s := w.workspace().connecting(w.openrc(w.user("member", "")))
	disks := w.as(admin).ledger(server)

	s.converge(w.claim("web"))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata, sim.EraseFull)
	s.destroy()
	disks.erased("release", "", sim.EraseFull)
	assert.Equal(t, "available", disks.node.field("provision_state"), "the site's cleaning was seen to erase, so none of ours follows")

	// A project's member may set no traits either.
	project, err := w.Keystone.AddProject(t.Context(), w.namespace)
	require.NoError(t, err)
	owned := w.server("b")
	w.workspace().connecting(w.openrc(admin)).apply(host("b", owned))
	w.as(admin).node("b").set("/owner", project)
	w.workspace().connecting(w.openrc(w.user("member", project))).converge(w.claimOf("b"))
	assert.Equal(t, []sim.EraseKind{sim.EraseMetadata, sim.EraseFull}, owned.Record().EraseKinds)
	assert.Equal(t, w.ImageURL, owned.Disks()[0].Content)
}
