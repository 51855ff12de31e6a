package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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

func (w *world) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

func TestABadImageTouchesNoMachine(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, noCleaning), fakeHost("b"), fakeHost("c"))
	on := func(name string) string { return fmt.Sprintf("host_selector = { name = %q }", w.id(name)) }
	tagged := w.AddFile(w.namespace+".sums", []byte("# default.raw\nSHA256 (default.raw) = "+w.ImageChecksum+"\n"))
	both := func(line string) []string {
		return []string{w.claim("web", on("a"), line), w.claim("db", on("b"), line, `reprovision_mode = "clean"`)}
	}
	s.apply(both(image(w.ImageURL, tagged))...)
	before := server.Record()

	var requests atomic.Int64
	typo := image(w.serve(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		http.NotFound(reply, request)
	}))+"/typo.raw?signature=hush", w.ImageChecksum)
	s.proxy.Reset()
	assert.Contains(t, s.plan(append(both(typo), w.claim("new", on("c"), typo))...), "apply will stop here. The image's server answers 404 Not Found")
	assert.EqualValues(t, 1, requests.Load())
	applied := s.applySaved()
	require.Equal(t, 1, applied.code, applied.raw)
	assert.Equal(t, 3, strings.Count(applied.text, "Error: Claim "), applied.raw)
	assert.Contains(t, applied.text, "precheck = false")
	assert.NotContains(t, applied.text, "hush")
	assert.EqualValues(t, 2, requests.Load())
	assert.Empty(t, s.proxy.Writes())
	assert.Nil(t, s.instance("host_claim.new"))
	s.planIsEmpty(both(image(w.ImageURL, tagged))...)

	assert.NotContains(t, s.converge(both(uncheckedImage(w.ImageURL, tagged))...), "will erase")
	assert.Empty(t, s.verbs())
	assert.Equal(t, before, server.Record())
}

func TestNetworkDataOfAnotherHostIsRefused(t *testing.T) {
	w := shared(t)
	s, theirs := w.workspace(), sweptMAC(w)
	w.workspace().apply(fakeHost("a"), fakeHost("b", fmt.Sprintf("boot_mac_address = %q", theirs)))
	withMAC := func(mac string) string {
		return w.claim("web", fmt.Sprintf("host_selector = { name = %q }", w.id("a")),
			fmt.Sprintf(`network_data = jsonencode({ links = [{ id = "a", type = "phy", ethernet_mac_address = %q }] })`, mac))
	}
	output := s.applyFails(withMAC(strings.ToUpper(theirs)))
	assert.Equal(t, 2, strings.Count(output, theirs+" in network_data belongs to host "+w.id("b")), "the plan and the apply say so: %s", output)
	assert.Empty(t, s.proxy.Writes())

	assert.Contains(t, s.apply(withMAC("06"+theirs[2:])), "a MAC address that host "+w.id("a")+" is not known to have")
}

func TestARedirectIsRefusedWhereIronicFailsOnIt(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, on setup) {
		server, s := w.server("a"), w.workspace()
		moved := w.serve(http.RedirectHandler(w.ImageURL, http.StatusFound)) + "/latest.raw"
		config := func(line string) []string {
			return []string{host("a", server, noCleaning), w.claim("web", after("a"), line)}
		}
		if on.Release == "" {
			assert.NotContains(w.t, s.apply(config(image(moved, w.ImageChecksum))...), "redirect")
			assert.Equal(w.t, w.ImageURL, server.Disks()[0].Content)
			return
		}
		assert.Contains(w.t, s.applyFails(config(image(moved, w.ImageChecksum))...), "The URL redirects to "+w.ImageURL)
		assert.Empty(w.t, w.node("a").field("instance_uuid"))
		s.applyFails(config(uncheckedImage(moved, w.ImageChecksum))...)
		assert.Empty(w.t, server.Record().Writes, "the refusal is needed")
	})
}
