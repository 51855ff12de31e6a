package starter

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWebServerListsNoFolderAndServesNoSecret(t *testing.T) {
	site := Site{Dir: t.TempDir()}
	for _, name := range []string{PasswordFile, "images/os.raw", "images/private.raw", "ironic/http/redfish/boot.iso", "ironic/ironic.conf"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(site.Path(name)), 0o755))
		require.NoError(t, os.WriteFile(site.Path(name), nil, 0o644))
		require.NoError(t, os.Chmod(site.Path(name), 0o644))
	}
	require.NoError(t, os.Chmod(site.Path("images/private.raw"), 0o600))
	require.NoError(t, os.Symlink("../"+PasswordFile, site.Path("images/link")))

	for path, status := range map[string]int{
		"/images/os.raw":        http.StatusOK,
		"/KEY/redfish/boot.iso": http.StatusOK,
		"/images/private.raw":   http.StatusForbidden,
		"/":                     http.StatusNotFound,
		"/images/":              http.StatusNotFound,
		"/KEY/redfish/":         http.StatusNotFound,
		"/redfish/boot.iso":     http.StatusNotFound,
		"/password":             http.StatusNotFound,
		"/images/link":          http.StatusNotFound,
		"/images/../password":   http.StatusNotFound,
		"/KEY/../ironic.conf":   http.StatusNotFound,
	} {
		response := httptest.NewRecorder()
		site.webHandler(Settings{}, "KEY").ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		assert.Equal(t, status, response.Code, path)
	}
}
