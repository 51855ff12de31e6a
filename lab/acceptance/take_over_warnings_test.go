package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTakeOverShowsWhatTheSuccessorsSettingsDo(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace(`manager = "`+w.namespace+`"`)
	w.workspace().apply(host("a", server, "externally_provisioned = true"))
	taking := func(lines ...string) []string {
		return []string{`resource "baremetal_manager" "this" {}`,
			host("a", server, append(lines, `take_over_from = "default"`, "depends_on = [baremetal_manager.this]")...)}
	}

	assert.Contains(t, s.plan(taking("externally_provisioned = true", "online = false")...), "Host "+w.id("a")+" will be powered off")
	plan := s.plan(taking(loginTo(w.server("b")).String(), "raid = { hardware_volumes = [] }")...)
	assert.Contains(t, plan, "keeps its RAID and firmware as they are")
	assert.Contains(t, plan, "Host "+w.id("a")+" will be parked")
	assert.Contains(t, plan, "Apply asks the BMC which machine it controls")

	wrong := loginTo(server)
	wrong.password = "not the password"
	assert.Contains(t, s.applyFails(taking("externally_provisioned = true", wrong.String())...), "failed to contact the BMC")
	s.converge(taking("externally_provisioned = true")...)
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
	assert.True(t, server.PoweredOn())
}
