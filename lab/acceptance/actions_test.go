package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

func actionBlock(kind, label string, lines ...string) string {
	return fmt.Sprintf("action \"baremetal_%s\" %q {\n  config {\n%s\n  }\n}\n", kind, label, strings.Join(lines, "\n"))
}

// fired is an action that the next apply invokes, whatever becomes of the others.
func fired(kind, label string, lines ...string) string {
	return actionBlock(kind, label, lines...) + fmt.Sprintf(`resource "terraform_data" "%s_%s" {
  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.baremetal_%[1]s.%[2]s]
    }
  }
}
`, kind, label)
}

func (s *workspace) invoke(code int, address string) string {
	s.t.Helper()
	return s.expect(code, "apply", "-auto-approve", "-invoke=action.baremetal_"+address)
}

func TestRebootAction(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspaceWith(tools.RecentTerraform)
	w.adopted(w.namespace+"~a", server, document{})
	s.apply(
		host("a", server), w.claim("web"), importing("host.a", "a"), importing("host_claim.web", "a"),
		actionBlock("reboot", "soft", `claim = "web"`), actionBlock("reboot", "hard", `claim = "web"`, `mode = " Hard"`),
	)
	s.proxy.Reset()

	assert.Contains(t, s.invoke(0, "reboot.soft"), "Claim "+w.id("web")+" on host "+w.id("a")+": soft power off")
	assert.Len(t, acceptedWrites(s.proxy), 4, "off and on, between the mark of the power-on and its removal")
	s.proxy.SetRule(onFirst("rebooting", faultproxy.DropReply()))
	s.invoke(0, "reboot.hard")
	server.SetFaults(sim.Faults{RefuseSoftPowerOff: true})
	s.proxy.SetRule(onFirst("power on", faultproxy.DropReply()))
	s.invoke(0, "reboot.soft")
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff, sim.HardPowerOff, sim.HardPowerOff}, server.Record().PowerOffs)
	assert.True(t, server.PoweredOn())
	assert.Equal(t, "their system", server.Disks()[0].Content)
	s.planIsEmpty()

	server.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, s.invoke(1, "reboot.hard"), "Claim "+w.id("web")+" on host "+w.id("a")+" failed to")
	server.SetFaults(sim.Faults{})
}

func TestInspectAction(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspaceWith(tools.RecentTerraform)
	w.byHand(w.namespace+"~a", server, nil).move("manage", "manageable")
	s.apply(
		host("a", server, `inspection_mode = "agent"`, "online = true", `ironic = { properties = { cpu_arch = "i686" } }`),
		importing("host.a", "a"), actionBlock("inspect", "a", "host = baremetal_host.a.id"),
	)
	assert.Nil(t, s.state("host.a").object("hardware"))

	assert.Contains(t, s.invoke(0, "inspect.a"), "Host "+w.id("a")+": inspect the hardware")
	assert.True(t, server.PoweredOn())
	s.planIsEmpty()

	server.SetFaults(sim.Faults{FailInspection: true})
	assert.Contains(t, s.invoke(1, "inspect.a"), "Host "+w.id("a")+" failed to inspect the hardware")
	s.planIsEmpty()

	server.SetFaults(sim.Faults{StallAgent: true})
	killed := s.start("apply", "-auto-approve", "-invoke=action.baremetal_inspect.a")
	w.node("a").await("inspect wait")
	killed.kill()
	killed.wait()
	server.SetFaults(sim.Faults{})
	s.converge()
	assert.Equal(t, "16", s.state("host.a").text("hardware.cpu.count"))
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
	assert.Zero(t, server.Record().Erases)
}

func TestActionsLeaveAloneWhatIsNotTheirs(t *testing.T) {
	w := shared(t)
	w.workspace().apply(
		fakeHost("paused", "paused = true"), fakeHost("detached", "detached = true"), fakeHost("off", "online = false"),
		fakeHost("held"), hold("fence", "${baremetal_host.held.id}"), fakeHost("external", "externally_provisioned = true"),
		fakeHost("failed", `inspection_mode = "agent"`), fakeHost("claimed"), w.claim("web", after("claimed"), `host_selector = { name = "claimed" }`, "image = null"),
	)
	w.node("failed").move("clean", "clean failed", steps("clean", unknownStep))
	s := w.workspaceWith(tools.RecentTerraform)
	var config, messages []string
	add := func(kind, label, line, message string) {
		config, messages = append(config, fired(kind, label, line)), append(messages, message)
	}
	for kind, step := range map[string]string{"reboot": "reboot", "inspect": "inspect the hardware"} {
		for name, reason := range map[string]string{
			"paused": "Host " + w.id("paused") + " is paused", "detached": "The operator has detached", "held": `Power holds \["fence"\] keep the host off`,
			"claimed": "(Claim|It is held by) " + w.id("web"), "failed": "Work on it is unfinished",
		} {
			add(kind, name, fmt.Sprintf("host = %q", name), "Host "+w.id(name)+" cannot "+step+": "+reason)
		}
	}
	add("reboot", "off", `host = "off"`, "The machine is off, so there is nothing to reboot")
	add("reboot", "reserved", `claim = "web"`, "It has no system installed")
	add("reboot", "unknown", `claim = "claimed"`, "Claim "+w.id("claimed")+" holds no host")
	add("inspect", "external", `host = "external"`, "It is externally provisioned")
	add("inspect", "disabled", `host = "off"`, `Its inspection_mode is "disabled"`)
	output := s.applyFails(config...)
	for _, message := range messages {
		assert.Regexp(t, message, output)
	}

	s.provider = append(s.provider, `manager = "other"`)
	output = s.applyFails(fired("reboot", "a", `host = "external"`), fired("reboot", "b", `claim = "web"`), fired("inspect", "c", `host = "off"`))
	for _, refusal := range []string{"external cannot reboot", "claimed cannot reboot", "off cannot inspect the hardware"} {
		assert.Contains(t, output, refusal+`: It belongs to manager "default"`)
	}
	assert.Empty(t, s.proxy.Writes())

	output = s.configure(actionBlock("reboot", "a", `mode = "gentle"`, `timeout = "5"`), actionBlock("inspect", "a", `host = "A"`)).expect(1, "validate")
	for _, message := range []string{"Set either host or claim", `"gentle" is not one of`, `"5" is not a time`, "must be lower case"} {
		assert.Contains(t, output, message)
	}
}

func TestEachStepIsLoggedWithItsHost(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.env = []string{"TF_LOG_PROVIDER=INFO", "TF_LOG_PATH=provider.log"}
	s.apply(fakeHost("a"), w.claim("web", after("a")))

	log := s.readFile("provider.log")
	assert.Equal(t, 1, strings.Count(log, "host "+w.id("a")+": register"), log)
	for _, line := range strings.Split(log, "\n") {
		if strings.Contains(line, ": wait for Ironic") {
			assert.Contains(t, line, "host "+w.id("a")+":")
		}
	}
	assert.Contains(t, log, "claim "+w.id("web")+" on host "+w.id("a")+": install")
}
