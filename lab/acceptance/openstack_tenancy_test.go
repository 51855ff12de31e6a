package acceptance

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// twoTenants runs examples/openstack: one operator, and the same tenant's configuration in two projects.
func twoTenants(w *world, _ site.Release) {
	t, admin := w.t, w.user("admin", "")
	names := []string{"a", "b"}
	projects, servers, tenants, ports := map[string]project{}, map[string]*sim.Server{}, map[string]*workspace{}, map[string]string{}
	for i, name := range names {
		projects[name], servers[name] = w.project(name), w.server(name)
		ports[name] = w.addNeutronPort(projects[name])
		tenants[name] = w.workspaceWith([]string{"tofu", "terraform"}[i])
		tenants[name].copyExample("openstack/tenant")
		tenants[name].env = append(projects[name].env, imageVariable(w.ImageURL, w.ImageChecksum),
			fmt.Sprintf(`TF_VAR_port={ id = %q, address = "198.51.100.1%d/24" }`, ports[name], i))
	}
	operator := w.workspace()
	operator.copyExample("openstack/operator")
	operator.inNamespace(w.namespace)
	lend := func(a, b string) *workspace {
		var inventory, passwords string
		for name, lessee := range map[string]string{"a": a, "b": b} {
			inventory += fmt.Sprintf(`%s = { bmc_address = %q, username = %q, mac = %q, project = %s, switch = { id = "00:00:5e:00:53:01", port = %[1]q } },`,
				name, servers[name].BMCAddress(), servers[name].Username, servers[name].MAC, lessee)
			passwords += fmt.Sprintf("%s = %q,", name, servers[name].Password)
		}
		operator.env = w.openrc(admin, "TF_VAR_servers={"+inventory+"}", "TF_VAR_bmc_passwords={"+passwords+"}")
		return operator
	}
	projectA := fmt.Sprintf("{ id = %q, network_id = %q }", projects["a"].id, projects["a"].network)
	lend(projectA, fmt.Sprintf("{ id = %q, network_id = %q }", strings.ToUpper(projects["b"].id), projects["b"].network)).expect(0, "apply", "-auto-approve")

	system := w.through("tofu", w.openrc(w.user("member", "")))
	assert.Contains(t, system.applyFails(w.claim("frontend", "image = null")), "2 lent to a project")

	for _, run := range []running{tenants["a"].start("apply", "-auto-approve"), tenants["b"].start("apply", "-auto-approve")} {
		finished := run.wait()
		require.Zero(t, finished.code, finished.raw)
		assert.NotContains(t, finished.text, "will replace its network_data")
	}
	for i, name := range names {
		claim, own := tenants[name].state("host_claim.frontend"), w.as(admin).node(name)
		assert.Equal(t, "default/frontend", claim.text("id"))
		assert.Equal(t, w.id(name), claim.text("host"))
		assert.Equal(t, site.NeutronPort{ID: ports[name], MAC: servers[name].MAC, BoundTo: own.field("uuid")}, w.neutronPort(ports[name]))
		require.Len(t, servers[name].Record().Writes, 1)
		network := document(servers[name].Record().Writes[0].NetworkData)
		assert.Equal(t, "uplink", network.text("links.0.id"))
		assert.Equal(t, fmt.Sprintf("198.51.100.1%d", i), network.text("networks.0.ip_address"))

		caller := w.as(projects[name].member)
		assertStrangerIsRefused(node{caller, w.as(admin).node(names[1-i]).field("uuid")})
		assertLesseeIsLimited(node{caller, own.field("uuid")}, servers[name], projects[names[1-i]].id)
	}
	tenants["a"].planExpecting(0)
	operator.planExpecting(0)

	refusals := lend("null", projectA).expect(1, "apply", "-auto-approve")
	assert.Contains(t, refusals, "Host "+w.id("a")+" cannot end its lease")
	assert.Contains(t, refusals, "It is held by default/frontend. Ironic would hand that to the next project")
	assert.Equal(t, projects["b"].id, w.as(admin).node("b").field("lessee"))

	erases := servers["b"].Record().Erases
	tenants["b"].destroy()
	assert.Greater(t, servers["b"].Record().Erases, erases)
	assert.Empty(t, w.as(admin).node("b").vifs())
	assert.Empty(t, w.neutronPort(ports["b"]).BoundTo)
	left := node{w.as(projects["b"].member), w.as(admin).node("b").field("uuid")}
	left.set("/instance_info/kernel_append_params", "quiet")
	left.call("POST", left.path()+"/vifs", document{"id": ports["b"]})
	lend(projectA, projectA).expect(0, "apply", "-auto-approve")
	assert.Empty(t, w.as(admin).node("b").instanceInfoBesidePast())
	assert.Empty(t, w.as(admin).node("b").vifs())
	assert.Equal(t, projects["a"].id, w.as(admin).node("b").field("lessee"))
	assert.Empty(t, w.as(admin).node("b").field("instance_uuid"))
	assertStrangerIsRefused(left)
}

type directCall struct {
	method, path string
	body         any
}

func patching(path string, value any) directCall {
	return directCall{"PATCH", "", []document{{"op": "add", "path": path, "value": value}}}
}

func assertStrangerIsRefused(other node) {
	for _, call := range []directCall{
		{"GET", "", nil}, {"GET", "/history", nil}, {"GET", "/vifs", nil}, {"DELETE", "", nil},
		{"PUT", "/states/power", document{"target": "power off"}},
		{"PUT", "/states/provision", document{"target": "deleted"}},
		{"PUT", "/maintenance", document{"reason": "test"}},
		{"PUT", "/traits/CUSTOM_TEST", nil},
		patching("/instance_info/image_source", "http://192.0.2.1/other.img"),
	} {
		status, reply := other.request(call.method, other.path()+call.path, call.body)
		assert.Equal(other.t, http.StatusNotFound, status, "%v: %v", call, reply)
	}
	assert.NotContains(other.t, fmt.Sprint(other.call("GET", "/nodes?detail=true", nil), other.call("GET", "/ports?detail=true", nil)), other.ref)
}

func assertLesseeIsLimited(own node, server *sim.Server, otherProject string) {
	for _, shown := range []document{own.get(), own.call("GET", "/nodes?fields=uuid,driver_info", nil).object("nodes.0")} {
		assert.Contains(own.t, shown.text("driver_info.content"), "Redacted")
		assert.Len(own.t, shown.object("driver_info"), 1)
		assert.NotContains(own.t, fmt.Sprint(shown), server.Password)
	}
	for _, call := range []directCall{
		patching("/driver_info/redfish_username", "other"), patching("/lessee", otherProject), patching("/owner", otherProject),
		patching("/extra/note", "test"), patching("/name", "other"), patching("/automated_clean", false), patching("/network_interface", "noop"),
		{"DELETE", "", nil},
	} {
		status, reply := own.request(call.method, own.path()+call.path, call.body)
		assert.Equal(own.t, http.StatusForbidden, status, "%v: %v", call, reply)
	}
}

// lifeOfALease does all that a tenant can do, as a member of the lessee project.
func lifeOfALease(w *world, release site.Release) {
	t, admin, web, server := w.t, w.user("admin", ""), w.project("web"), w.server("a")
	port, n := w.addNeutronPort(web), w.as(admin).node("a")
	operator := w.through("tofu", w.openrc(admin))
	operator.apply(host("a", server, onFirstDisk(server), lentTo(web), cleanedOn(web.network)))
	tenant := w.through("tofu", web.env, `namespace = "web"`)
	claim := func(lines ...string) string {
		return w.claim("web", append([]string{vifs(port), `group = { name = "web" }`}, lines...)...)
	}
	assertConnected := func(writes int) {
		t.Helper()
		assert.Len(t, server.Record().Writes, writes)
		assert.Equal(t, []string{port}, n.vifs())
		assert.Equal(t, site.NeutronPort{ID: port, MAC: server.MAC, BoundTo: n.field("uuid")}, w.neutronPort(port))
	}
	const itsHost = "${baremetal_host_claim.web.host}"

	iso := w.AddISO("config")
	tenant.apply(claim(), dataImage("config", itsHost, iso))
	assertConnected(1)
	assert.Contains(t, server.Record().Media, inserted(iso))
	binding := n.field("instance_uuid")

	// Ironic takes no service steps from a lessee, so the flash must not spoil the reboot.
	operator.apply(host("a", server, onFirstDisk(server), lentTo(web), cleanedOn(web.network), components("bios", w.AddFirmware("bios", "2")), onReboot))
	boots := len(server.Record().Boots)
	tenant.apply(claim(`reboot_trigger = "1"`))
	assert.Len(t, server.Record().Boots, boots+1)
	assert.Empty(t, server.Record().Flashes)

	tenant.apply(claim(), hold("fence", itsHost))
	assert.Equal(t, "power off", n.field("power_state"))
	tenant.apply(claim())
	assert.Equal(t, "power on", n.field("power_state"))

	rescueISO := w.AddISO("rescue")
	tenant.apply(claim(), rescue(ofTheClaim, fmt.Sprintf("iso_url = %q", rescueISO)))
	assert.Contains(t, server.Record().Boots, sim.Boot{Source: sim.BootLiveISO, Image: rescueISO})
	tenant.apply(claim())
	assert.Equal(t, sim.BootDisk, server.Record().Boots[len(server.Record().Boots)-1].Source)

	warned := strings.Contains(tenant.apply(claim(`reprovision_trigger = "1"`, noMTU)), "Ironic will replace its network_data")
	assertConnected(2)
	replaced := document(server.Record().Writes[1].NetworkData).text("links.0.id") != "uplink"
	assert.Equal(t, release != site.Ironic29, replaced)
	assert.Equal(t, replaced, warned, "the warning must be true")
	erases := server.Record().Erases
	tenant.converge(claim(`reprovision_trigger = "2"`, `reprovision_mode = "clean"`))
	assertConnected(3)
	assert.Greater(t, server.Record().Erases, erases)
	assert.Equal(t, binding, n.field("instance_uuid"))

	erases = server.Record().Erases
	tenant.destroy()
	assert.Greater(t, server.Record().Erases, erases)
	assert.Empty(t, n.vifs())
	assert.Equal(t, web.id, n.field("lessee"))
	for _, request := range tenant.proxy.Requests() {
		assert.False(t, strings.Contains(request.Path, "/chassis") && request.Status < 400, request.Path)
	}
}

// lesseeWithNoPolicyFile is part of TestKeystone, whose Ironic has the default policy.
func lesseeWithNoPolicyFile(w *world) {
	t, admin, web := w.t, w.user("admin", ""), w.project("web")
	w.through("tofu", w.openrc(admin)).apply(fakeHost("a", lentTo(web)))
	require.Contains(t, w.as(web.member).node("a").field("reservation"), "Redacted")

	tenant := w.through("tofu", web.env)
	tenant.apply(`data "baremetal_hosts" "free" { claimable = true }`)
	assert.Equal(t, "OK", tenant.state("data.hosts.free").text("hosts.0.operational_status"))
	assert.NotContains(t, tenant.readFile("terraform.tfstate"), "Redacted")
	assert.Regexp(t, `examples/openstack/policy.yaml: have the operator check the rule baremetal:node:update.instance_\w+ there`, tenant.applyFails(w.claim("web")))
}
