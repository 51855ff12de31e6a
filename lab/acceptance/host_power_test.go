package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const lockedReply = `{"error_message": "{\"faultstring\": \"Node a is locked by host localhost, please retry after the current operation is completed.\"}"}`

// onFirst applies an action to the first request whose body has the text.
func onFirst(text string, action faultproxy.Action) func(faultproxy.Request) faultproxy.Action {
	done := false
	return func(request faultproxy.Request) faultproxy.Action {
		if done || !strings.Contains(request.Body, text) {
			return faultproxy.Pass()
		}
		done = true
		return action
	}
}

func TestHostPower(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.converge(host("a", server, "online = true", `reboot_trigger = "1"`))
	assert.Len(t, server.Record().Boots, 1, "a first trigger is only recorded")
	assert.Equal(t, "true", s.state("host.a").text("powered_on"))

	s.proxy.SetRule(onFirst("soft power off", faultproxy.Answer(409, lockedReply)))
	assert.Contains(t, s.converge(host("a", server, "online = true", `reboot_trigger = "2"`)), "Host "+w.id("a")+" will be rebooted")
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff}, server.Record().PowerOffs, "a conflict is no reason to cut the power")

	server.SetFaults(sim.Faults{RefuseSoftPowerOff: true})
	s.converge(host("a", server, "online = true", `reboot_trigger = "3"`))
	server.SetFaults(sim.Faults{})
	s.proxy.SetRule(onFirst("soft power off", faultproxy.Answer(400, `{"error_message": "{\"faultstring\": \"Not supported\"}"}`)))
	s.apply(host("a", server, "online = true", `reboot_trigger = "4"`))
	s.apply(host("a", server, "online = true", `reboot_trigger = "5"`, `reboot_mode = "hard"`))
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff, sim.HardPowerOff, sim.HardPowerOff, sim.HardPowerOff}, server.Record().PowerOffs)
	assert.Len(t, server.Record().Boots, 5)

	server.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, s.applyFails(host("a", server, "online = false")), "Host "+w.id("a")+" failed to power off")
	assert.Equal(t, "true", s.state("host.a").text("powered_on"))
	assert.Equal(t, "power management error", s.state("host.a").text("error_type"))
	server.SetFaults(sim.Faults{})
	s.converge()
	assert.False(t, server.PoweredOn())
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
}

func TestDisablePowerOff(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server, "disable_power_off = true", "online = true", `reboot_trigger = "1"`))
	s.proxy.Reset()
	s.converge(host("a", server, "disable_power_off = true", "online = true", `reboot_trigger = "2"`))
	assert.Len(t, server.Record().Boots, 2)

	assert.Contains(t, s.planFails(host("a", server, "disable_power_off = true", "online = false")), "Online cannot be false")
	s.configure(host("a", server, "disable_power_off = true")).destroy()
	assert.True(t, server.PoweredOn())
	assert.NotContains(t, strings.Join(s.verbs(), ","), "power off")
}

func TestInspectionOnRequest_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	inspected := func(trigger string) string {
		return host("a", server, `inspection_mode = "agent"`, `inspect_trigger = "`+trigger+`"`,
			`preprovisioning_network_data = "links: []\r\nnetworks: []\r\nservices: [{type: dns, address: 192.0.2.53}]"`)
	}
	reserved := w.claim("web", after("a"), "image = null")
	s.apply(host("a", server, `inspect_trigger = "1"`), reserved)

	s.converge(inspected("2"), reserved)
	assert.Equal(t, "192.0.2.53", w.node("a").field("network_data.services.0.address"))
	assert.Equal(t, sim.Record{}, server.Record(), "the inspection waits for a free host")
	assert.Equal(t, "False InspectionPending", s.state("host.a").condition("Synchronized"))

	s.apply(inspected("2"))
	server.SetFaults(sim.Faults{FailInspection: true})
	assert.Contains(t, s.applyFails(), "failed to inspect the hardware")
	assert.Equal(t, "inspecting", s.state("host.a").text("provisioning_state"))
	assert.Equal(t, "inspection error", s.state("host.a").text("error_type"))

	server.SetFaults(sim.Faults{})
	s.converge()
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
	assert.Equal(t, 2, s.state("host.a").count("hardware.storage"))
	assert.Zero(t, server.Record().Erases)
}
