package ironicd

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPublishedFilesServesOnlyWhatIronicPublishes(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"http/redfish/boot.iso", "http/.hidden/file", "state/images/node/disk", PasswordFile} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o644))
	}
	for link, target := range map[string]string{
		"image":    InSandbox("state/images/node/disk"),
		"sandbox":  InSandbox(PasswordFile),
		"climbing": InSandbox("state/images/../../" + PasswordFile),
		"relative": "../" + PasswordFile,
		"absolute": filepath.Join(dir, PasswordFile),
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, HTTPFolder, link)))
	}
	request := func(method, path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		PublishedFiles(dir).ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), method, path, nil))
		return response
	}

	assert.Equal(t, "http/redfish/boot.iso", request(http.MethodGet, "/redfish/boot.iso").Body.String())
	assert.Equal(t, "state/images/node/disk", request(http.MethodGet, "/image").Body.String())
	assert.Equal(t, http.StatusMethodNotAllowed, request(http.MethodPut, "/redfish/boot.iso").Code)
	for _, path := range []string{"/", "/redfish/", "/.hidden/file", "/../htpasswd", "/sandbox", "/climbing", "/relative", "/absolute"} {
		assert.Equal(t, http.StatusNotFound, request(http.MethodGet, path).Code, path)
	}
}
