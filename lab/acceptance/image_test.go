package acceptance

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestACleanReinstallKeepsTheDisksIfItsImageCannotWork(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	config := func(line string) []string {
		return []string{host("a", server, noCleaning), w.claim("web", after("a"), cleanReinstall, onFirstDisk(server), line)}
	}
	// Left to itself, the agent would fail on the length of this URL's end, and would not find its name in the list.
	url, digest := w.AddImage(w.namespace + "+1")
	s.apply(config(image(url+"?sig="+strings.Repeat("hush", 80), url+".sha256sum"))...)
	before := server.Record()
	require.Len(t, before.Writes, 1)
	require.Equal(t, digest, before.Writes[0].Checksum)

	presigned := serve(t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodGet {
			reply.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeContent(reply, request, "", time.Time{}, bytes.NewReader(site.DiskImage("default.raw")))
	}))
	packed := []byte("\x28\xb5\x2f\xfd and so on")
	for reason, line := range map[string]string{
		"403 Forbidden to a HEAD request":          image(presigned+"/a.raw", w.ImageChecksum),
		"packed with Zstandard":                    image(w.AddFile(w.namespace+".raw.zst", packed), fmt.Sprintf("%x", sha256.Sum256(packed))),
		"The image's digest is " + w.ImageChecksum: image(w.ImageURL, strings.Repeat("0", 64)),
	} {
		assert.Contains(t, s.applyFails(config(line)...), reason)
	}
	assert.Equal(t, before, server.Record())
	assert.True(t, server.PoweredOn())
}

// The lab's file server gives every file the same time, so Ironic takes its cached copy for current.
func TestTheConductorsCacheNeverStandsInForANewImage_Long(t *testing.T) {
	onEach(t, newestAnd29, func(w *world, _ setup) {
		server, s := w.server("a"), w.workspace()
		enrolled := host("a", server, noCleaning, onFirstDisk(server), `ironic = { driver_info = { image_download_source = "local" } }`)
		name := w.namespace + ".raw"
		for round, viaList := range []bool{false, true} {
			content := site.DiskImage(fmt.Sprint(name, round))
			url, digest := w.AddFile(name, content), fmt.Sprintf("%x", sha256.Sum256(content))
			checksum := digest
			if viaList {
				checksum = w.AddFile(name+".sums", []byte(digest+"  "+name+"\n"))
			}
			s.converge(enrolled, w.claim("web", after("a"), fmt.Sprintf(`image = { url = %q, checksum = %q, checksum_type = "sha256" }`, url, checksum)))
			writes := server.Record().Writes
			require.Len(w.t, writes, round+1)
			assert.Equal(w.t, digest, writes[round].Checksum)
		}
	})
}

func TestASignatureThatAFailedInstallQuotesStaysHidden(t *testing.T) {
	w := shared(t)
	server, operator, s := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server, noCleaning))
	url, _ := w.AddImage(w.namespace + "'s")
	signed := strings.Replace(url, "%27", "'", 1) + "?sig=HUSH/HUSH-HUSH"
	_, output, _ := strings.Cut(s.applyFails(w.claim("web", uncheckedImage(signed, signed))), "Error: ")
	require.Contains(t, output, "does not contain the name", "the agent has quoted the list's URL")

	operator.refresh()
	output += operator.readFile("terraform.tfstate")
	s.destroy()
	operator.refresh()
	assert.Contains(t, operator.state("host.a").text("error_message"), "does not contain the name")
	assert.NotContains(t, output+operator.readFile("terraform.tfstate"), "HUSH")
}
