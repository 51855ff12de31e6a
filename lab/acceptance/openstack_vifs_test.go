package acceptance

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const noMTU = `network_data = provider::baremetal::network_data({ links = [{ name = "uplink", host_interface = "boot", dhcp4 = true }] })`

func neutronPorts(w *world, _ site.Release) {
	t, admin, web, server := w.t, w.user("admin", ""), w.project("web"), w.server("a")
	first, second, foreign, n := w.addNeutronPort(web), w.addNeutronPort(web), w.addNeutronPort(w.project("other")), w.as(admin).node("a")
	operator, tenant := w.through("tofu", w.openrc(admin)), w.through("terraform", web.env)
	bond := fmt.Sprintf(`ports = { for mac in [%q, %q] : mac => { physical_network = %q, group = "bond0" } }`, server.MAC, sweptMAC(w), site.PhysicalNetwork)
	const group = "port_groups = { bond0 = {} }"
	operator.apply(host("a", server, bond, group, lentTo(web)))

	refusal := tenant.applyFails(w.claim("web"))
	assert.Contains(t, refusal, `apply will stop here. The host's network interface is "flat", which needs a Neutron port`)
	assert.Contains(t, tenant.applyFails(w.claim("web", vifs(foreign))), "Neutron shows this project no port "+foreign)
	assert.Empty(t, tenant.proxy.Writes())

	assert.Contains(t, tenant.applyFails(w.claim("web", vifs(first))), "cleaning_network must be one that this project owns")
	operator.apply(host("a", server, bond, group, lentTo(web), cleanedOn(web.network)))

	// The id is unknown in the plan, as that of a port which the same apply creates.
	assert.Contains(t, tenant.plan(`resource "terraform_data" "port" { input = "`+first+`" }`, w.claim("web", "vifs = [terraform_data.port.output]", noMTU)),
		"Ironic will replace its network_data")
	applied := tenant.applySaved()
	require.Zero(t, applied.code, applied.raw)
	assert.Equal(t, "uplink", document(server.Record().Writes[0].NetworkData).text("links.0.id"), "the warning names port groups as an exception")
	assert.Equal(t, first, n.call("GET", "/portgroups/detail?node="+n.ref, nil).text("portgroups.0.internal_info.tenant_vif_port_id"))
	assert.Equal(t, server.MAC, w.neutronPort(first).MAC)
	before := server.Record()

	assert.Contains(t, tenant.applyFails(w.claim("web", `reprovision_trigger = "1"`, `reprovision_mode = "clean"`)), "needs a Neutron port")
	assert.Equal(t, []string{first}, n.vifs())

	copied := tenant.plan(w.claim("web", vifs(first)), `resource "terraform_data" "links" { input = "{}" }`,
		w.claim("copy", vifs(first), "network_data = terraform_data.links.output"))
	assert.Contains(t, copied, "Neutron port "+first+" is attached to host "+w.id("a"))
	assert.Contains(t, copied, "Ironic replaces network_data in which a link has no mtu")

	assert.Contains(t, tenant.apply(w.claim("web", vifs(second))), "will disconnect host "+w.id("a"))
	assert.Equal(t, []string{second}, n.vifs())
	assert.Empty(t, w.neutronPort(first).BoundTo)

	n.call("DELETE", n.path()+"/vifs/"+second, nil)
	tenant.apply()
	assert.Equal(t, n.field("uuid"), w.neutronPort(second).BoundTo)

	n.lose()
	operator.apply()
	tenant.converge()
	assert.Equal(t, []string{second}, n.vifs())
	after := server.Record()
	assert.Equal(t, []any{before.Boots, before.Writes, before.Erases}, []any{after.Boots, after.Writes, after.Erases})
}
