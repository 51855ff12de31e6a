package kube

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// idToken needs no signature, since a client reads only when it expires.
func idToken(life time.Duration) string {
	return "header." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(life).Unix())) + ".signature"
}

// oidcKubeconfig starts an issuer and an API server that accepts one token, and writes a kubeconfig that has another.
func oidcKubeconfig(t *testing.T, accepted, stored string) (path string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/.well-known/openid-configuration":
			_, _ = fmt.Fprintf(w, `{"token_endpoint": "https://%s/token"}`, r.Host)
		case r.URL.Path == "/token" && r.FormValue("refresh_token") == "first":
			_, _ = fmt.Fprintf(w, `{"access_token": "unused", "id_token": %q, "refresh_token": "second"}`, accepted)
		case r.URL.Path == "/api/v1/nodes" && r.Header.Get("Authorization") == "Bearer "+accepted:
			_, _ = fmt.Fprint(w, `{"apiVersion": "v1", "kind": "NodeList", "items": [{"metadata": {"name": "worker"}}]}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	path = filepath.Join(t.TempDir(), "config")
	require.NoError(t, clientcmd.WriteToFile(api.Config{
		CurrentContext: "prod",
		Contexts:       map[string]*api.Context{"prod": {Cluster: "prod", AuthInfo: "me"}},
		Clusters:       map[string]*api.Cluster{"prod": {Server: server.URL, CertificateAuthorityData: ca}},
		AuthInfos: map[string]*api.AuthInfo{"me": {AuthProvider: &api.AuthProviderConfig{Name: "oidc", Config: map[string]string{
			"idp-issuer-url": server.URL, "idp-certificate-authority-data": base64.StdEncoding.EncodeToString(ca),
			"client-id": t.Name(), "id-token": stored, "refresh-token": "first",
		}}}},
	}, path))
	return path
}

func requireNodes(t *testing.T, config Config) {
	cluster, err := Open(config)
	require.NoError(t, err)
	nodes, err := cluster.Nodes(t.Context(), 0)
	require.NoError(t, err)
	require.Len(t, nodes, 1)
	assert.Equal(t, "worker", nodes[0].Name)
}

func readText(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestAValidOIDCTokenIsUsedAsItIs(t *testing.T) {
	token := idToken(time.Hour)
	path := oidcKubeconfig(t, token, token)
	before := readText(t, path)
	requireNodes(t, Config{Path: path})
	assert.Equal(t, before, readText(t, path))
}

// An issuer may take each refresh token only once, so kubectl is locked out unless the new one is saved.
func TestAnExpiredOIDCTokenIsRenewedAndSaved(t *testing.T) {
	token := idToken(time.Hour)
	path := oidcKubeconfig(t, token, idToken(-time.Hour))
	requireNodes(t, Config{Path: path})
	assert.Contains(t, readText(t, path), "id-token: "+token)
	assert.Contains(t, readText(t, path), "refresh-token: second")
}

func TestAConfiguredTokenOverridesOIDC(t *testing.T) {
	path := oidcKubeconfig(t, "configured", idToken(time.Hour))
	requireNodes(t, Config{Path: path, Token: "configured"})
}
