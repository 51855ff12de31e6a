package acceptance

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tlsproxy"
)

// listsHosts is the cheapest configuration that must reach Ironic and be let in.
const listsHosts = `data "baremetal_hosts" "none" { namespace = "nowhere" }`

// connecting replaces the whole provider block but for the namespace, and the environment.
func (s *workspace) connecting(env []string, providerLines ...string) *workspace {
	s.env, s.provider = env, append(s.provider[:2:2], append([]string{"endpoint = null"}, providerLines...)...)
	return s
}

func setting(name, text string) string { return fmt.Sprintf("%s = %q", name, text) }

// serve runs a handler on loopback until the test ends.
func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func forwardTo(t *testing.T, target string) *httputil.ReverseProxy {
	parsed, err := url.Parse(target)
	require.NoError(t, err)
	return httputil.NewSingleHostReverseProxy(parsed)
}

func TestServerCertificates(t *testing.T) {
	s := shared(t).workspace()
	authority := tlsproxy.NewAuthority(t)
	secure := authority.Serve(s.proxy.URL, tls.NoClientCert)
	endpoint := setting("endpoint", secure)

	output := s.connecting(nil, endpoint).planFails(listsHosts)
	assert.Contains(t, output, "The certificate of Ironic at "+secure+" is not trusted: certificate signed by unknown authority. Set ca_cert")
	byName := setting("endpoint", strings.Replace(secure, "127.0.0.1", "localhost", 1))
	assert.Contains(t, s.connecting(nil, byName, setting("ca_cert", authority.Certificate)).planFails(), "wanted to match localhost")
	assert.Contains(t, s.connecting([]string{"IRONIC_INSECURE=true"}, endpoint, "insecure = false").planFails(), "is not trusted")
	assert.Empty(t, s.proxy.Requests())

	s.connecting(nil, endpoint, "insecure = true").planIsEmpty()
	s.connecting([]string{"IRONIC_INSECURE= Yes"}, endpoint).planIsEmpty()
	indented := "  " + strings.ReplaceAll(authority.Certificate, "\n", "\r\n  ")
	s.connecting(nil, endpoint, setting("ca_cert", indented)).planIsEmpty()
}

func TestClientCertificates(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	authority := tlsproxy.NewAuthority(t)
	client, stranger := authority.Issue(), tlsproxy.NewAuthority(t).Issue()
	secure := authority.Serve(s.proxy.URL, tls.RequireAndVerifyClientCert)
	s.writeFile("ca.pem", authority.Certificate)
	presenting := func(certificate, key string) *workspace {
		return s.connecting(nil, setting("endpoint", secure), `ca_cert = "ca.pem"`, setting("client_cert", certificate), setting("client_key", key))
	}

	assert.Contains(t, presenting("", "").planFails(listsHosts), "wants a client certificate that it trusts: certificate required. Set client_cert")
	assert.Contains(t, presenting(stranger.Certificate, stranger.Key).planFails(), "wants a client certificate that it trusts")
	output := presenting(client.Certificate, stranger.Key).planFails()
	assert.Contains(t, output, "private key does not match public key")
	assert.NotContains(t, output, strings.Split(stranger.Key, "\n")[1])
	assert.Empty(t, s.proxy.Requests())

	s.writeFile("client.pem", client.Certificate)
	output = s.connecting([]string{
		"IRONIC_ENDPOINT=" + secure, "IRONIC_CA_CERT=ca.pem", "IRONIC_CLIENT_CERT=client.pem", "IRONIC_CLIENT_KEY=" + client.Key, "TF_LOG=trace",
	}).apply(fakeHost("a"))
	assert.True(t, w.node("a").exists())
	assert.NotContains(t, output, strings.Split(client.Key, "\n")[1])
	presenting(client.Certificate, client.Key).configure().destroy()
}
