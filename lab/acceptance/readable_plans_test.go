package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var changedAttribute = regexp.MustCompile(`(?m)^ {6}[-+~] (\w+)`)

// review saves a plan, and returns what it prints of its resources and the attributes that it marks as changed.
func (s *workspace) review(blocks ...string) (printed string, changed []string) {
	s.t.Helper()
	plan := s.configure(blocks...).run("plan", "-out=saved.plan")
	_, printed, found := strings.Cut(plan.raw, "will perform the following actions:")
	require.True(s.t, found, plan.raw)
	printed, _, _ = strings.Cut(printed, "Saved the plan")
	for _, match := range changedAttribute.FindAllStringSubmatch(printed, -1) {
		if !strings.HasSuffix(match[1], "_wo") { // OpenTofu marks these in every update, whatever a provider plans
			changed = append(changed, match[1])
		}
	}
	return printed, changed
}

func TestAPlanShowsOnlyWhatChanges_Long(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspaceWith(program)
			const dependant = `resource "terraform_data" "dependant" {
  input            = [baremetal_host.a.hardware, baremetal_host_claim.web.hardware, baremetal_host_claim.web.conditions]
  triggers_replace = [baremetal_host.a.consumer, baremetal_host.a.conditions]
}`
			ofHost, ofClaim := []string{`inspection_mode = "fast"`, noCleaning, `labels = { rack = "r1" }`}, []string{after("a")}
			config := func(more ...string) []string {
				return append(more, host("a", server, ofHost...), w.claim("web", ofClaim...))
			}
			s.apply(config()...)
			s.apply(config(dependant)...)

			ofHost = append(ofHost, `labels = { rack = "r2" }`)
			printed, changed := s.review(config(dependant)...)
			assert.Equal(t, []string{"labels"}, changed, printed)
			assert.LessOrEqual(t, strings.Count(printed, "\n"), 25, printed)

			bmc := loginTo(server)
			bmc.password, bmc.version = "rotated", "2"
			server.SetCredentials(bmc.username, bmc.password)
			ofHost, ofClaim = append(ofHost, bmc.String()), append(ofClaim, `reboot_trigger = "1"`)
			printed, changed = s.review(config(dependant)...)
			assert.ElementsMatch(t, []string{"bmc", "labels", "last_reboot", "planned_actions", "reboot_trigger"}, changed, printed)
			assert.Contains(t, printed, "Apply will shut its system down, then power it on.")
			applied := s.applySaved()
			require.Zero(t, applied.code, applied.raw)
			assert.NotEmpty(t, s.state("host_claim.web").text("last_reboot"))

			// Each changes what the other reports, and the label is known only during apply.
			ofHost = append(ofHost, `labels = { rack = terraform_data.late.id }`, `name = "b"`, `inspect_trigger = "1"`)
			ofClaim = append(ofClaim, `name = "www"`, "online = false")
			assert.NotContains(t, s.converge(config(`resource "terraform_data" "late" {}`)...), "] -> (known after apply)", "a condition comes, and the others stay")
			assert.Equal(t, "True InspectionPending", s.state("host.a").condition("HardwareStale"))
			assert.False(t, server.PoweredOn())
		})
	}
}

func TestAPlanWarnsThatItsApplyWillFail_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	hosts := func(count int) string {
		return fakeHost("h", fmt.Sprint("count = ", count), `name = "h${count.index}"`)
	}
	claims := func(count int, lines ...string) string {
		return w.claim("c", append(lines, fmt.Sprint("count = ", count), `name = "c${count.index}"`)...)
	}
	const shortage = "more new claims than free hosts"
	assert.Contains(t, s.plan(hosts(3), claims(5, after("h"))), shortage)
	s.apply(hosts(3))
	assert.Contains(t, s.plan(hosts(3), claims(5)), shortage)
	assert.NotContains(t, s.apply(hosts(3), claims(3, after("h"))), shortage)

	assert.Regexp(t, "is held by "+w.namespace+`/c\d`, s.plan(hosts(2), claims(3, after("h"))))
	assert.NotContains(t, s.destroy(), "is held by")
}

func TestAPlanToReplaceAClaimTellsOfAWaitingChange_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	web := w.claim("web", after("a"), `host_selector = { name = "`+w.id("a")+`" }`)
	s.apply(host("a", server, noCleaning), web)
	s.apply(host("a", server, noCleaning, `firmware_settings = { AssetTag = "r1" }`), web)
	plan := s.planExpecting(2, "-replace=baremetal_host_claim.web")
	assert.Contains(t, plan, "a replacement that names it fails")
	assert.Contains(t, plan, "A change of BIOS settings waits")

	assert.Contains(t, s.planExpecting(2, "-destroy"), "The data on host "+w.id("a")+" stays on its disks")
}

func TestAPlanWarnsOfHostsThatCannotBeEnrolled(t *testing.T) {
	w := shared(t)
	mac := fmt.Sprintf("boot_mac_address = %q", w.server("a").MAC)
	s := w.workspace()
	s.apply(fakeHost("a", mac))
	assert.NotContains(t, s.planExpecting(2, "-replace=baremetal_host.a"), "apply will stop")

	plan := w.workspace().plan(fakeHost("a"), fakeHost("b", mac), fakeHost("c", `take_over_from = "other"`), fakeHost("fine"),
		fakeHost("d", `ironic = { driver = "absent" }`))
	for _, warning := range []string{
		"Ironic already has a node named", "Host " + w.id("b") + " has a MAC address of host " + w.id("a"),
		"There is no host " + w.id("c") + " to take over", `Ironic has no conductor for driver "absent"`,
	} {
		assert.Contains(t, plan, warning)
	}
	assert.NotContains(t, plan, "Host "+w.id("fine"))
}

func TestTriggersFirstGivenAtAnImportAreOnlyRecorded(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			w.workspace().apply(fakeHost("a"), fakeHost("b"), w.claim("block", after("a", "b")), w.claim("command", after("a", "b")))
			s, triggers := w.workspaceWith(program), []string{`reboot_trigger = "1"`, `reprovision_trigger = "1"`}
			s.configure(w.claim("block", triggers...), w.claim("command", triggers...))
			s.expect(0, "import", "baremetal_host_claim.command", w.id("command"))
			output := s.converge(w.claim("block", triggers...), w.claim("command", triggers...), importing("host_claim.block", w.id("block")))
			assert.Contains(t, output, "only records its first reboot_trigger")
			assert.Empty(t, s.verbs())

			s.apply(w.claim("block", triggers[1], `reboot_trigger = "2"`), w.claim("command", triggers...))
			assert.Equal(t, []string{"soft power off", "power on"}, s.verbs())
		})
	}
}
