package sim

import (
	"io"
	"net/http"
	"net/http/httptest"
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
