package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrongChecksumThenTheRightOne(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	enrolled := host("a", server, noCleaning)
	output := s.applyFails(enrolled, w.claim("web", after("a"), image(w.ImageURL, strings.Repeat("0", 64))))
	assert.Regexp(t, "on host "+w.id("a")+" failed to install "+w.ImageURL+" .*checksum", output)
	assert.Equal(t, []string{"manage", "provide", "active"}, s.verbs())
	assert.True(t, s.tainted("host_claim.web"))
	assert.Equal(t, "False Failed", s.state("host_claim.web").condition("Provisioned"))
	assert.Equal(t, "False Error", s.state("host_claim.web").condition("Ready"))

	assert.Contains(t, s.converge(enrolled, w.claim("web", after("a"))), "will erase host "+w.id("a"))
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content)
}

func TestReplacingAClaimShowsTheErase(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			s := w.workspaceWith(program)
			s.apply(fakeHost("a"), w.claim("web", after("a")))
			loss := setting("on_release", fmt.Sprintf(wipedOnRelease, w.id("a")))
			assert.Contains(t, s.expect(0, "apply", "-auto-approve", "-replace=baremetal_host_claim.web"), loss)

			s.expect(0, "taint", "baremetal_host_claim.web")
			assert.Contains(t, s.converge(), loss)
			assert.NotContains(t, s.plan(fakeHost("a"), w.claim("web", after("a"), "online = false")), "on_release")
		})
	}
}

func TestPlanAllowsForAnImageThatIsNotKnownYet(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	config := func(input, image string) []string {
		return []string{fakeHost("a"), `resource "terraform_data" "late" { input = ` + input + " }", w.claim("web", after("a"), image)}
	}
	lateURL := fmt.Sprintf("image = { url = terraform_data.late.output, checksum = %q }", w.ImageChecksum)
	s.apply(config(`"`+w.ImageURL+`"`, lateURL)...)
	s.proxy.Reset()
	assert.Contains(t, s.converge(config(`"`+w.ImageURL+`?mirror"`, lateURL)...), "may reinstall host "+w.id("a"))
	assert.Empty(t, s.verbs(), "the digest turned out the same")

	lateChoice := fmt.Sprintf("image = terraform_data.late.output ? { url = %q, checksum = %q } : null", w.ImageURL, w.ImageChecksum)
	assert.Contains(t, s.plan(config("false", lateChoice)...), "may wipe the metadata of all disks of host "+w.id("a"))
	assert.Zero(t, s.applySaved().code)
	assert.Equal(t, []string{"deleted"}, s.verbs())
}

func TestANewBMCAddressGetsAWarning(t *testing.T) {
	w := shared(t)
	server, s, reserved := w.server("a"), w.workspace(), w.claim("web", after("a"), "image = null")
	s.apply(host("a", server), reserved)
	plan := s.plan(host("a", server, loginTo(w.server("b")).String()), reserved)
	assert.Contains(t, plan, "Host "+w.id("a")+" gets a new BMC address")
	assert.Contains(t, plan, "Apply asks the BMC which machine it controls, and fails if that is another")

	plan = s.plan(host("a", server, loginTo(w.server("c")).String(), `unpark_trigger = "1"`), reserved)
	assert.Contains(t, plan, "a claim of this host erases that machine")
}

func TestALateImageOnAReservedHostErasesAllDisks(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"), w.claim("web", after("a"), "image = null"))
	plan := s.plan(fakeHost("a"), fmt.Sprintf(`resource "terraform_data" "late" { input = %q }`, w.ImageURL),
		w.claim("web", after("a"), fmt.Sprintf("image = { url = terraform_data.late.output, checksum = %q }", w.ImageChecksum)))
	assert.Regexp(t, "may reinstall host "+w.id("a")+" .* wiped on all of its disks, so the machine loses every file", plan)
}

func TestCleaningThatWasEnabledAfterThePlanIsRefused(t *testing.T) {
	w := shared(t)
	operator, s := w.workspace(), w.workspace()
	operator.apply(fakeHost("a", noCleaning))
	s.apply(w.claim("web"))
	assert.Contains(t, s.plan(w.claim("web", "image = null")), "its disks are not erased")
	s.planExpecting(2, "-destroy", "-out=destroy.plan")
	operator.apply(fakeHost("a"))

	s.proxy.Reset()
	saved := s.readFile("terraform.tfstate")
	for _, plan := range []string{"saved.plan", "destroy.plan"} {
		s.writeFile("terraform.tfstate", saved)
		assert.Contains(t, s.expect(1, "apply", plan), "the plan said that only the root disk would be lost")
	}
	assert.Empty(t, s.proxy.Writes())
	assert.Contains(t, s.converge(), "will wipe the metadata of all disks of host "+w.id("a"))
}

func TestAKilledCreateIsResumedWithoutItsImage_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	w.workspace().apply(fakeHost("a"))
	s.configure(w.claim("web")).killAfter(asksFor("active"), autoApply...)

	assert.Contains(t, s.converge(w.claim("web", "image = null")), "will erase host "+w.id("a"))
	assert.Equal(t, "available", s.state("host_claim.web").text("provisioning_state"))
}
