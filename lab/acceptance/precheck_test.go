package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// uncheckedImage lets a bad image reach Ironic.
func uncheckedImage(url, checksum string) string {
	return fmt.Sprintf("image = { url = %q, checksum = %q, precheck = false }", url, checksum)
}

func (w *world) onHost(name string) string {
	return fmt.Sprintf("host_selector = { name = %q }", w.id(name))
}

func linkWithMAC(mac string) string {
	return fmt.Sprintf(`network_data = jsonencode({ links = [{ id = "a", type = "phy", ethernet_mac_address = %q }] })`, mac)
}

// newestAnd29 are the newest Ironic and Debian's.
var newestAnd29 = []setup{{}, {Release: site.Ironic29}}

func TestAnInstallThatCannotWorkTouchesNoMachine_Long(t *testing.T) {
	onEach(t, newestAnd29, func(w *world, on setup) {
		t, server, s, theirs := w.t, w.server("a"), w.workspace(), sweptMAC(w)
		if on.Release != "" {
			s = w.workspaceWith("terraform")
		}
		w.workspace().apply(host("a", server, noCleaning, onFirstDisk(server)), fakeHost("b", fmt.Sprintf("boot_mac_address = %q", theirs)))
		tagged := w.AddFile(w.namespace+".sums", []byte("# default.raw\nSHA256 (default.raw) = "+w.ImageChecksum+"\n"))
		both := func(line string, more ...string) []string {
			return []string{w.claim("web", append(more, w.onHost("a"), line)...), w.claim("db", w.onHost("b"), line, cleanReinstall)}
		}
		good := image(w.ImageURL, tagged)
		assert.Contains(t, s.apply(both(good, linkWithMAC("06"+theirs[2:]))...), "a MAC address that host "+w.id("a")+" is not known to have")
		before := server.Record()
		require.Len(t, before.Writes, 1)
		require.Equal(t, w.ImageChecksum, before.Writes[0].Checksum, "the agent reads a tagged list")

		var requests atomic.Int64
		typo := image(serve(t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			requests.Add(1)
			http.NotFound(reply, request)
		}))+"/typo.raw?signature=hush", strings.Repeat("0", 64))
		s.proxy.Reset()
		assert.Equal(t, 2, strings.Count(s.plan(both(typo)...), "apply will stop here. The image's server answers 404 Not Found"))
		assert.EqualValues(t, 1, requests.Load(), "the claims share one request")
		applied := s.applySaved()
		require.Equal(t, 1, applied.code, applied.raw)
		assert.Equal(t, 2, strings.Count(applied.text, "Error: Claim "), applied.raw)
		assert.Contains(t, applied.text, "precheck = false")
		assert.NotContains(t, applied.text, "hush")
		assert.EqualValues(t, 2, requests.Load())

		output := s.applyFails(both(good, reprovisionTrigger(1), linkWithMAC(strings.ToUpper(theirs)))...)
		assert.Equal(t, 2, strings.Count(output, theirs+" in network_data belongs to host "+w.id("b")), "the plan and the apply say so: %s", output)

		for _, name := range []string{`name = "web"`, `name = "www"`} {
			assert.Contains(t, s.configure(both(typo, name)...).expect(1, "apply", "-auto-approve", "-replace=baremetal_host_claim.web"),
				"Replacing the claim would erase host "+w.id("a"))
		}
		unknownTrigger := append(both(typo, "reprovision_trigger = terraform_data.trigger.id"), `resource "terraform_data" "trigger" {}`)
		assert.Contains(t, s.configure(unknownTrigger...).expect(1, "apply", "-auto-approve", "-replace=baremetal_host_claim.web"),
			"Replacing the claim would erase host "+w.id("a"))

		s.converge(both(good, linkWithMAC("06"+theirs[2:]))...) // which removes the trigger's resource
		assert.Empty(t, s.proxy.Writes())
		assert.Equal(t, before, server.Record())
		assert.True(t, server.PoweredOn())

		if on.Release == "" {
			s.expect(0, "taint", "baremetal_host_claim.db")
			assert.Contains(t, s.plan(both(typo)...), "cannot be replaced as things stand")
			s.planExpecting(2, "-destroy") // a lost image must not stand in the way of that
		}
	})
}

// The claims select no host by name, and all would take the same one.
func TestAFirstInstallIsCheckedByPlanAndApply(t *testing.T) {
	onEach(t, newestAnd29, func(w *world, _ setup) {
		t, server, theirs := w.t, w.server("a"), sweptMAC(w)
		server.SetDiskContent(0, tenantData)
		w.workspace().apply(host("a", server, byBMC, `labels = { pool = "free" }`), fakeHost("b", fmt.Sprintf("boot_mac_address = %q", theirs)))
		before, s := server.Record(), w.workspaceWith("terraform")

		otherURL, _ := w.AddImage(w.namespace)
		cases := map[string][]string{
			"The image's server answers 404":                {image(w.absentImage())},
			w.ImageURL + ".lost answers 404":                {image(w.ImageURL, w.ImageURL+".lost")},
			"has no line for default.raw":                   {image(w.ImageURL, otherURL+".sha256sum")},
			"the file does not begin as such an image does": {fmt.Sprintf(`image = { url = %q, checksum = %q, format = "qcow2" }`, w.ImageURL, w.ImageChecksum)},
			`needs the deploy interface "custom-agent"`:     {"image = null", `custom_deploy = { method = "install" }`},
			"match none of the host's disks":                {"root_device_hints = { min_size_gigabytes = 90000 }"},
			"in network_data belongs to host " + w.id("b"):  {linkWithMAC(theirs)},
		}
		var claims []string
		for _, lines := range cases {
			selector := fmt.Sprintf(`host_selector = { in_namespace = %q, match_labels = { pool = "free" } }`, w.namespace)
			claims = append(claims, w.claim(fmt.Sprint("c", len(claims)), append(lines, selector)...))
		}
		planned, applied := s.plan(claims...), s.applySaved()
		require.Equal(t, 1, applied.code, applied.raw)
		_, errors, _ := strings.Cut(applied.text, "Error: ")
		for reason := range cases {
			assert.Contains(t, planned, reason)
			assert.Contains(t, errors, reason)
		}
		assert.Empty(t, s.proxy.Writes())
		assert.Nil(t, s.instance("host_claim.c0"))
		assert.Equal(t, before, server.Record())
		assert.Equal(t, tenantData, server.Disks()[0].Content)
	})
}

func TestARedirectIsRefusedWhereIronicFailsOnIt(t *testing.T) {
	onEach(t, newestAnd29, func(w *world, on setup) {
		server, s := w.server("a"), w.workspace()
		moved := serve(w.t, http.RedirectHandler(w.ImageURL, http.StatusFound)) + "/latest.raw"
		config := func(line string) []string {
			return []string{host("a", server, noCleaning), w.claim("web", after("a"), line)}
		}
		if on.Release == "" {
			assert.NotContains(w.t, s.apply(config(image(moved, w.ImageChecksum))...), "URL redirects")
			assert.Equal(w.t, w.ImageURL, server.Disks()[0].Content)
			return
		}
		assert.Contains(w.t, s.applyFails(config(image(moved, w.ImageChecksum))...), "The URL redirects to "+w.ImageURL)
		assert.Empty(w.t, w.node("a").field("instance_uuid"))
		s.applyFails(config(uncheckedImage(moved, w.ImageChecksum))...)
		assert.Empty(w.t, server.Record().Writes, "the refusal is needed")
	})
}
