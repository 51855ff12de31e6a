package simulate

import (
	"context"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file has the moves, the checks and the advice for accepting a machine: expect, burn_in, health and firmware versions.

// burnInOf reads burn-in=cpu+memory+disk. Each test lasts a second.
func burnInOf(attributes Arguments) spec.BurnIn {
	burnIn := spec.BurnIn{Trigger: attributes["retest"]}
	for _, part := range []spec.Part{spec.CPUPart, spec.MemoryPart, spec.DiskPart} {
		if strings.Contains(attributes["burn-in"], string(part)) && (part != spec.DiskPart || !attributes.yes("skip")) {
			burnIn.Tests = append(burnIn.Tests, spec.BurnInTest{Part: part, Seconds: 1})
		}
	}
	return burnIn
}

func (g *generator) burnIn() {
	machine := g.machine()
	if g.chance(50) {
		g.add("%s apply", g.removeClaim().actor)
	}
	if g.chance(35) {
		g.add("world %s %s work=burn-in", g.oneOf("fail", "fail", "stall"), machine)
	}
	g.add("ops set host.%s burn-in=%s retest=%s", machine, g.oneOf("cpu", "disk", "memory+disk"), g.oneOf("", g.next()))
	if g.apply(operator); g.chance(50) {
		g.apply(operator)
		g.apply(g.rival().actor)
	}
}

func (g *generator) holdBack() {
	if machine := g.machine(); g.chance(30) {
		g.add("world overheat %s\nworld wait for=8s", machine)
	} else {
		g.add("ops set host.%s expect-gpus=%d", machine, datacenter.GPUCount+g.IntN(2))
		g.apply(operator)
	}
	pick(g, []func(){g.handOver, g.reinstall, g.declareClaim})()
}

func (g *generator) flashByVersion() {
	machine := g.machine()
	if g.chance(30) {
		g.add("world downgrade %s", machine)
	}
	g.add("ops set host.%s versioned=yes %s%s", machine, g.oneOf("firmware=1.4.2", "firmware=2."+g.next(), "mirror="+g.next()), g.maybe(30, "on-reboot=yes"))
	g.apply(operator)
	pick(g, []func(){g.release, g.changePower, g.applyAgain})()
}

// noteTest keeps the tests that the machine has failed and not passed since.
func (m *machineFacts) noteTest(event datacenter.Event) {
	m.failedTests = spec.Without(m.failedTests, event.Detail)
	if event.Kind == datacenter.FailedTest && event.Caller != person {
		m.failedTests = append(m.failedTests, event.Detail)
	}
}

// isUnacceptable reports whether an operator who has applied this configuration can count on no claim taking the machine.
func (m *machineFacts) isUnacceptable(config terraform.Host) bool {
	return config.Expect.MinGPUs > datacenter.GPUCount || len(m.failedTests) > 0
}

// retestAsAdvised runs every test again on each host that its operator's state shows to have failed one.
func (e *ending) retestAsAdvised(ctx context.Context, round int) {
	for _, name := range []string{operator, successor} {
		a := e.actors[name]
		for _, address := range a.declared.addresses("host") {
			state, _ := a.currentState().Objects[address].Instance.(terraform.HostState)
			n := state.Memory.Node
			if n == nil || n.HostRecord().Manager != a.manager {
				continue
			}
			if p := n.HostRecord().Preparation; p.BurnInFailure() != "" && len(p.DueTests()) == 0 {
				e.do(ctx, name, "set", address, Arguments{"burn-in": "cpu+memory+disk", "retest": "round" + strconv.Itoa(round)})
				e.noteProblem(a, address, "a host never passes its burn-in", p.BurnInFailure())
			}
		}
	}
}
