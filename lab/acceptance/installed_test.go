package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// checksumList serves a list with one line, which the test can replace.
func checksumList(t *testing.T) (url string, set func(imageURL, digest string)) {
	var line atomic.Pointer[string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, *line.Load()) }))
	t.Cleanup(server.Close)
	return server.URL + "/SHA256SUMS", func(imageURL, digest string) { line.Store(new(digest + "  " + path.Base(imageURL))) }
}

func TestAClaimReportsWhatIsInstalledAndLeavesAReplacedSystem(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	listURL, list := checksumList(t)
	list(w.ImageURL, w.ImageChecksum)
	enrolled := host("a", server, noCleaning, onFirstDisk(server))
	s.apply(enrolled, w.claim("web", after("a"), image(w.ImageURL, listURL), `user_data_wo_version = "1"`))
	claim := s.state("host_claim.web")
	assert.Equal(t, w.ImageURL, claim.text("installed.url"))
	assert.Equal(t, w.ImageChecksum, claim.text("installed.digest"))
	assert.NotEmpty(t, claim.text("installed.time"))
	assert.Equal(t, "True UpToDate", claim.condition("UpToDate"))

	latest := fmt.Sprintf("data \"baremetal_image\" \"os\" {\nurl = %q\nchecksum = %q\n}", w.ImageURL, listURL)
	pinned := w.claim("web", after("a"), `user_data_wo_version = "2"`, "image = { url = data.baremetal_image.os.url, checksum = data.baremetal_image.os.digest }")
	s.apply(enrolled, latest, pinned)
	claim = s.state("host_claim.web")
	assert.Equal(t, "1", claim.text("installed.user_data_wo_version"))
	assert.Equal(t, "False WaitsForInstall", claim.condition("UpToDate"))
	require.Len(t, server.Record().Writes, 1, "pinning the digest reinstalls nothing")

	otherURL, otherDigest := w.AddImage(w.namespace)
	w.node("a").set("/instance_info/image_source", otherURL)
	w.node("a").set("/instance_info/image_os_hash_value", otherDigest)
	w.node("a").move("rebuild", "active")
	assert.Contains(t, s.converge(), "is not the one that it installed")
	claim = s.state("host_claim.web")
	assert.Equal(t, otherURL, claim.text("installed.url"))
	assert.Equal(t, "False Replaced", claim.condition("UpToDate"))
	assert.Equal(t, otherURL, server.Disks()[0].Content)

	list(w.ImageURL, strings.Repeat("0", 64))
	assert.Contains(t, s.plan(), `"write_root_disk"`, "a new digest in the list is a new image")
	list(otherURL, otherDigest)
	assert.Contains(t, s.planFails(), "has no line for "+path.Base(w.ImageURL))

	s.apply(enrolled, w.claim("web", after("a"), `reprovision_trigger = "1"`),
		`data "baremetal_host_history" "a" { host = baremetal_host_claim.web.host }`,
		`output "past" { value = join(" ", data.baremetal_host_history.a.events[*].kind) }`)
	assert.Contains(t, s.expect(0, "output", "-raw", "past"), "claim install gap install", "somebody else's deploy is a gap")

	w.node("a").set("/retired", true)
	w.node("a").set("/retired_reason", "old\x1b[2J")
	assert.Contains(t, s.planIsEmpty(), `old\x1b[2J`, "Ironic's text sends nothing to the terminal")
}

func TestAWriteOnlyURLStaysOutOfStateAndPlans_Long(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspaceWith(program)
			enrolled := host("a", server, noCleaning, onFirstDisk(server))
			signed := func(url, signature string, lines ...string) string {
				return w.claim("web", append(lines, after("a"), fmt.Sprintf("image = { url_wo = \"%s?sig=%s\", checksum = %q, precheck = false }", url, signature, w.ImageChecksum))...)
			}
			output := s.apply(enrolled, signed(w.ImageURL, "first-secret"))
			assert.Equal(t, w.ImageChecksum, s.state("host_claim.web").text("installed.digest"))
			output += s.planIsEmpty(enrolled, signed(w.ImageURL, "second-secret"))
			output += s.applyFails(enrolled, signed(w.ImageURL+".absent", "third-secret", `reprovision_trigger = "1"`))
			s.refresh()

			shown := output + s.readFile("terraform.tfstate") + s.privateState("host_claim.web") + s.privateState("host.a")
			assert.NotContains(t, shown, "-secret")
			assert.NotContains(t, shown, path.Base(w.ImageURL))
			assert.Contains(t, s.planFails(enrolled, w.claim("web", `image = { url_wo = "http://127.0.0.1/a", checksum = "http://127.0.0.1/b" }`)), "must be the image's digest")
		})
	}
}

func TestACorrectedApplyAbortsAnInstallThatHangs_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	enrolled, old := host("a", server, noCleaning, onFirstDisk(server)), w.claim("web", after("a"))
	s.apply(enrolled, old)
	interruptAt := func(step string, faults sim.Faults) {
		server.SetFaults(faults)
		run := s.startApply(enrolled, w.claim("web", after("a"), image(w.AddImage(w.namespace))))
		w.eventually("step "+step, func() bool {
			found := w.node("a").get()
			return found.text("deploy_step.step") == step && found.text("provision_state") == "wait call-back"
		})
		run.interrupt()
		run.wait()
	}
	applyCorrection := func() {
		s.proxy.Reset()
		run := s.start("apply", "saved.plan")
		w.eventually("the abort", func() bool { return slices.Contains(s.verbs(), "abort") })
		server.SetFaults(sim.Faults{})
		result := run.wait()
		require.Zero(t, result.code, result.raw)
	}

	interruptAt("deploy", sim.Faults{StallAgent: true})
	plan := s.plan(enrolled, old)
	assert.Regexp(t, `will be aborted.*at step "deploy.deploy", since 20`, plan)
	assert.NotContains(t, plan, "write_root_disk")
	applyCorrection()
	assert.Len(t, server.Record().Writes, 1, "the old system was booted again")

	interruptAt("write_image", sim.Faults{StallWrite: true})
	assert.Regexp(t, `"write_root_disk", \+ "abort"`, s.plan(enrolled, old))
	applyCorrection()
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content)
	assert.NotContains(t, s.planIsEmpty(), "Warning: Claim")
}
