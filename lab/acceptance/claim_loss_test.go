package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func TestHostUndeployedByHand(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	w.workspace().apply(fakeHost("a"))
	s.apply(w.claim("web"))
	w.node("a").move("deleted", "available")

	s.refresh()
	assert.Equal(t, "False HostReleased", s.state("host_claim.web").condition("Associated"))
	assert.Regexp(t, "install_id = .* -> \\(known after apply\\).* has lost host "+w.id("a"), s.converge())
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	assert.Equal(t, "True Bound", s.state("host_claim.web").condition("Associated"))
}

func TestSavedPlanLeavesAnothersHostAlone_Long(t *testing.T) {
	t.Parallel()
	for name, plan := range map[string]func(*world, *workspace){
		"reinstall": func(w *world, s *workspace) { s.plan(w.claim("web", `reprovision_trigger = "2"`)) },
		"power":     func(w *world, s *workspace) { s.plan(w.claim("web", `reprovision_trigger = "1"`, "online = false")) },
		"destroy":   func(_ *world, s *workspace) { s.planExpecting(2, "-destroy", "-out=saved.plan") },
	} {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			s := w.workspace()
			w.workspace().apply(fakeHost("a"))
			s.apply(w.claim("web", `reprovision_trigger = "1"`))
			plan(w, s)
			w.node("a").move("deleted", "available")
			w.workspace().apply(w.claim("other"))

			s.proxy.Reset()
			assert.Contains(t, s.applySaved().text, "no longer")
			assert.Empty(t, s.proxy.Writes())
			if name != "destroy" {
				s.refresh()
				assert.Equal(t, "False HostTaken", s.state("host_claim.web").condition("Associated"))
			}
		})
	}
}

func TestAPassingConflictChangesNoCondition(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"), w.claim("web", after("a")))
	before := s.state("host_claim.web").at("conditions")

	s.proxy.SetRule(onFirst("protected", faultproxy.Answer(409, lockedReply)))
	s.apply(fakeHost("a"), w.claim("web", after("a"), "protected = true"))
	assert.Equal(t, before, s.state("host_claim.web").at("conditions"))
	assert.Equal(t, "true", w.node("a").field("protected"))
}
