package sim

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChecksumLists(t *testing.T) {
	for _, list := range []string{
		"cafe\n",
		"beef  other.img\ncafe *a.img\n",
		"# a.img\nSHA256 (other.img) = beef\nSHA256 (a.img) = cafe\n",
	} {
		files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, list) }))
		digest, err := fetchDigest(t.Context(), files.URL, files.URL+"/a.img")
		files.Close()
		require.NoError(t, err, list)
		assert.Equal(t, "cafe", digest, list)
	}
}

func TestTheAgentTripsOverNamesAsTheRealOneDoes(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "cafe  a+b.img\n") }))
	defer files.Close()
	_, err := fetchDigest(t.Context(), files.URL, files.URL+"/a+b.img")
	assert.ErrorContains(t, err, "does not contain the name a+b.img")

	image := imageInfo{ID: "a.img?sig=" + strings.Repeat("x", maxFileName), URLs: []string{files.URL}, Checksum: strings.Repeat("0", 64), Stream: true}
	_, _, err = image.verify(t.Context())
	assert.ErrorContains(t, err, "File name too long: '/tmp/"+image.ID)
	image.Format = "raw"
	_, _, err = image.verify(t.Context())
	assert.ErrorContains(t, err, "image ID: "+image.ID)
}
