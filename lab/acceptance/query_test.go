package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

func importingIdentity(address, identity string) string {
	return fmt.Sprintf("import {\n  to = baremetal_%s\n  identity = { %s }\n}\n", address, identity)
}

func TestIdentityImportsAndFollowsARename(t *testing.T) {
	w := shared(t)
	config := func(hostName, claimName string) []string {
		return []string{
			fakeHost("a", fmt.Sprintf("name = %q", hostName)), fakeHost("b"), hold("fence", "${baremetal_host.b.id}"),
			w.claim("web", after("a"), fmt.Sprintf("name = %q", claimName), `host_selector = { name = "a" }`, "image = null"),
			policy("open"), block("namespace", "own", fmt.Sprintf("name = %q", w.namespace)),
		}
	}
	w.workspace().apply(config("a", "web")...)
	a, b := w.node("a").field("uuid"), w.node("b").field("uuid")

	s := w.workspaceWith(tools.RecentTerraform)
	output := s.planFails(append(config("a", "web"),
		importingIdentity("host.a", fmt.Sprintf(`name = "a", uuid = %q`, b)), importingIdentity("host.b", `namespace = "x"`),
		importingIdentity("host_deploy_policy.open", `name = "absent"`),
	)...)
	assert.Contains(t, output, `It has name "a", but what was found on node `+b+` has name "b"`)
	assert.Contains(t, output, "Set name or uuid")
	assert.Contains(t, output, "Cannot import non-existent remote object")

	s.apply(append(config("a", "web"),
		importingIdentity("host.a", fmt.Sprintf(`namespace = %q, name = "a"`, w.namespace)), importingIdentity("host.b", fmt.Sprintf("uuid = %q", b)),
		importingIdentity("host_claim.web", `name = "web"`), importingIdentity("power_hold.fence", `host = "b", key = "fence"`),
		importingIdentity("host_deploy_policy.open", `name = "open"`), importingIdentity("namespace.own", fmt.Sprintf("name = %q", w.namespace)),
	)...)
	assert.Empty(t, s.proxy.Writes())
	assert.Equal(t, document{"namespace": w.namespace, "host": "b", "key": "fence"}, s.instance("power_hold.fence").object("identity"))
	assert.Equal(t, document{"namespace": w.namespace, "name": "open"}, s.instance("host_deploy_policy.open").object("identity"))

	s.converge(config("c", "api")...)
	assert.Equal(t, document{"namespace": w.namespace, "name": "c", "uuid": a}, s.instance("host.a").object("identity"))
	assert.Equal(t, document{"namespace": w.namespace, "name": "api", "host_uuid": a}, s.instance("host_claim.web").object("identity"))
}

func listing(kind, settings string, lines ...string) string {
	return fmt.Sprintf("list \"baremetal_%s\" \"all\" {\n  provider = baremetal\n  %s\n  config {\n%s\n  }\n}\n", kind, settings, strings.Join(lines, "\n"))
}

func TestQueryBringsInAFleetWithoutTouchingIt(t *testing.T) {
	w := private(t, site.Options{}) // it would import the nodes that other tests name by hand
	w.workspace().apply(
		fakeHost("ours", `labels = { rack = "r1" }`, `reboot_trigger = "1"`),
		w.claim("web", after("ours"), `reprovision_trigger = "1"`, image(w.ImageURL+"?token=abc", w.ImageURL+".sha256sum?token=abc")),
	)
	w.workspace(`manager = "other"`).apply(fakeHost("theirs"), w.claim("db", after("theirs"), "image = null"))
	metal3, manual := w.inService("metal3"), w.inService("manual")
	w.adopted(w.namespace+"~metal3", metal3, document{"instance_uuid": "5d0c0e0b-59a4-4b0e-9a57-3f1d6b1c7a01"})
	w.call("POST", "/allocations", document{"node": w.adopted("Rack_1."+w.namespace, manual, document{"resource_class": "old"}).ref})
	w.adopted(w.namespace+"~external", nil, document{})
	before := []sim.Record{metal3.Record(), manual.Record()}

	s := w.workspaceWith(tools.RecentTerraform).configure()
	own := fmt.Sprintf("namespace = %q", w.namespace)
	s.writeFile("fleet.tfquery.hcl", listing("host", "limit = 1", own)+listing("host_claim", "", own, "include_unmanaged = false", `label_selector = "rack=r1"`))
	output := s.expect(0, "query")
	assert.Contains(t, output, "Only 1 of 4 hosts are listed")
	assert.Equal(t, 1, strings.Count(output, "list.baremetal_host_claim.all"), output)
	assert.Contains(t, output, w.id("web")+" (node "+w.id("ours")+")")

	s.writeFile("fleet.tfquery.hcl", `
list "baremetal_host" "all" { provider = baremetal }
list "baremetal_host_claim" "all" { provider = baremetal }`)
	s.expect(0, "query", "-generate-config-out=generated.tf")
	assert.Empty(t, s.proxy.Writes())
	require.Contains(t, s.plan(), "7 to import")
	s.converge()
	assert.Empty(t, s.verbs())
	assert.Equal(t, before, []sim.Record{metal3.Record(), manual.Record()})
}
