package ironic

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func sentFor(t *testing.T, c *Client, workload spec.Workload, version Version) spec.Settings {
	return imageSettings(&node.Node{}, c.pinImage(t.Context(), spec.Deployment{Workload: workload}, version))
}

func TestIronicKnowsAnImageByItsContent(t *testing.T) {
	address := "http://images.example/a.img?sig=" + strings.Repeat("hush", 100)
	source := func(digit string) string {
		return sentFor(t, &Client{}, spec.Workload{URL: address, Checksum: strings.Repeat(digit, 64)}, maxVersion)["image_source"]
	}
	first := source("1")
	assert.Equal(t, first, source("1"))
	assert.NotEqual(t, first, source("2"))
	assert.True(t, strings.HasPrefix(first, address+"#"), "the server is asked for the same URL")
	assert.Len(t, first[strings.LastIndex(first, "/")+1:], 16, "the agent's name for the file is short")

	for _, untouched := range []spec.Workload{{URL: "oci://r.example/a:1"}, {URL: address, Format: spec.LiveISO}, {URL: address, CustomMethod: "x"}} {
		assert.Equal(t, untouched, new(Client).pinImage(t.Context(), spec.Deployment{Workload: untouched}, maxVersion).Workload)
	}
}

func TestIronicGetsTheDigestOfAListThatCanBeRead(t *testing.T) {
	digest := strings.Repeat("a", 64)
	lists := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.ToUpper(digest)+"  a+b.img\n")
	}))
	defer lists.Close()
	c, workload := &Client{}, spec.Workload{URL: "file:///srv/a+b.img", Checksum: lists.URL, ChecksumType: "sha256"}

	unread := sentFor(t, c, workload, maxVersion)
	assert.Equal(t, lists.URL, unread["image_checksum"])
	assert.NotContains(t, unread, "image_os_hash_value", "the conductor would take the URL for a digest")
	assert.Equal(t, "sha256", sentFor(t, c, workload, MinVersion)["image_os_hash_algo"], "an old agent would assume MD5")

	_, err := c.images.Check(t.Context(), step.CheckImage{URL: workload.URL, ChecksumURL: lists.URL})
	require.NoError(t, err)
	assert.Equal(t, spec.Settings{
		"image_source": spec.TagImageURL(workload.URL, digest), "image_os_hash_algo": "sha256", "image_os_hash_value": digest,
	}, sentFor(t, c, workload, maxVersion))
}
