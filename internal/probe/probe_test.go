package probe_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/probe"
)

func TestAProbeSendsNoCredentialsAndRepeatsNoReply(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		switch r.URL.Path {
		case "/up":
			w.WriteHeader(http.StatusNoContent)
		case "/moved":
			http.Redirect(w, r, "/up", http.StatusFound)
		case "/banner":
			connection, _, _ := http.NewResponseController(w).Hijack()
			_, _ = connection.Write([]byte("SSH-2.0-secret\r\n"))
			_ = connection.Close()
		default:
			http.Error(w, "secret", http.StatusServiceUnavailable)
		}
	}))
	address := server.Listener.Addr().String()
	require.NoError(t, probe.TCP(t.Context(), address))
	require.NoError(t, probe.HTTP(t.Context(), strings.Replace(server.URL, "//", "//user:secret@", 1)+"/up"))
	for path, reason := range map[string]string{"/moved": "answered 302", "/down?token=secret": "answered 503", "/banner": "gave no HTTP answer"} {
		err := probe.HTTP(t.Context(), server.URL+path)
		require.ErrorContains(t, err, reason)
		assert.NotContains(t, err.Error(), "secret")
	}

	server.Close()
	require.Error(t, probe.TCP(t.Context(), address))
	require.ErrorContains(t, probe.HTTP(t.Context(), server.URL), address)
}
