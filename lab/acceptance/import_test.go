package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// adopted is a node that another tool has deployed, made without touching the machine.
func (w *world) adopted(name string, server *sim.Server, fields document) node {
	fields["instance_info"] = document{"image_source": w.ImageURL, "image_os_hash_algo": "sha256", "image_os_hash_value": w.ImageChecksum}
	made := w.byHand(name, server, fields)
	made.move("manage", "manageable")
	made.move("adopt", "active")
	return made
}

func TestImportGeneratesAConfigurationThatTouchesNothing(t *testing.T) {
	t.Parallel()
	for i, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			metal3, manual, free := w.inService("metal3"), w.inService("manual"), w.server("free")
			w.adopted(w.namespace+"~metal3", metal3, document{
				"instance_uuid": fmt.Sprintf("27720611-e5d1-45d3-ba3a-222dcfaa4ca%d", i), "extra": document{"theirs": "kept"},
			})
			w.adopted("Rack_1."+w.namespace, manual, document{})
			unnamed := w.byHand(w.namespace, free, nil)
			unnamed.unset("/name")
			unnamed.move("manage", "manageable")
			before := []sim.Record{metal3.Record(), manual.Record(), free.Record()}

			s := w.workspaceWith(program).configure(
				importing("host.metal3", w.id("metal3")), importing("host_claim.web", w.id("metal3")),
				importing("host.manual", "Rack_1."+w.namespace), importing("host.free", unnamed.ref),
			)
			assert.NotRegexp(t, anyLoss, s.planExpecting(2, "-generate-config-out=generated.tf"))
			s.converge()

			assert.Empty(t, s.verbs())
			assert.Equal(t, before, []sim.Record{metal3.Record(), manual.Record(), free.Record()})
			assert.Equal(t, "kept", w.node("metal3").field("extra.theirs"))
			assert.Equal(t, metal3.BMCAddress(), s.state("host.metal3").text("bmc.address"))
			assert.Equal(t, metal3.MAC, s.state("host.metal3").text("boot_mac_address"))
			assert.Equal(t, w.ImageURL, s.state("host_claim.web").text("image.url"))
			assert.Equal(t, "True Bound", s.state("host_claim.web").condition("Associated"))
			assert.Equal(t, "externally provisioned", s.state("host.manual").text("provisioning_state"))
			assert.Equal(t, "True Available", s.state("host.free").condition("Available"))
		})
	}
}

func TestImportOfADeployedNodeUnderAWrittenConfiguration(t *testing.T) {
	w := shared(t)
	server := w.inService("a")
	w.adopted(w.namespace+"~a", server, document{})
	before := server.Record()
	otherURL, otherChecksum := w.AddImage(w.namespace)
	config := func(trigger string, lines ...string) []string {
		return []string{
			host("a", server, `inspection_mode = "agent"`, `inspect_trigger = "7"`, `reboot_trigger = "7"`),
			w.claim("web", append(lines, after("a"), image(otherURL, otherChecksum), `user_data_wo = "hello"`, `reboot_trigger = "7"`,
				`reprovision_trigger = "`+trigger+`"`)...),
		}
	}

	s := w.workspace().configure(config("7")...)
	s.expect(0, "import", "baremetal_host.a", w.namespace+"~a")
	s.expect(0, "import", "baremetal_host_claim.web", w.id("a"))
	assert.Contains(t, s.converge(), "keeps the system on host "+w.id("a"))
	assert.Empty(t, s.verbs())
	assert.Equal(t, before, server.Record())

	assert.Contains(t, s.applyFails(config("8")...), diskNotKnown)
	assert.Contains(t, s.converge(config("8", onFirstDisk(server))...), "will erase the root disk of host "+w.id("a"))
	assert.Equal(t, otherURL, server.Disks()[0].Content)
}

func TestEveryResourceImportsIntoAnEmptyPlan(t *testing.T) {
	w := shared(t)
	config := []string{
		fakeHost("a", `labels = { rack = "r1" }`, `reboot_trigger = "1"`), fakeHost("b"), hold("fence", "${baremetal_host.b.id}"),
		w.claim("web", after("a"), `host_selector = { name = "a" }`, `reprovision_trigger = "1"`),
		policy("open", `host_claim_namespaces = { name_matches = "web-.*", has_labels = [{ name = "tier" }] }`),
		block("namespace", "own", fmt.Sprintf("name = %q", w.namespace), `labels = { tier = "prod" }`),
	}
	w.workspace().apply(config...)

	s := w.workspace()
	s.converge(append(config,
		importing("host.a", w.id("a")), importing("host.b", "b"), importing("host_claim.web", w.id("web")),
		importing("power_hold.fence", w.id("b")+"/fence"), importing("host_deploy_policy.open", w.id("open")),
		importing("namespace.own", w.namespace),
	)...)
	assert.Empty(t, s.proxy.Writes())

	assert.Contains(t, w.workspace().planFails(fakeHost("c"), importing("host.c", "no such?host")), `There is no host "no such?host"`)
	assert.Contains(t, w.workspace(`manager = "other"`).planFails(fakeHost("a"), importing("host.a", "a")), "belongs to another manager")
}
