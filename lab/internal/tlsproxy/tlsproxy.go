// Package tlsproxy puts real TLS in front of a plain server, with certificates from an authority of its own.
package tlsproxy

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/certs"
)

// Pair is a certificate and its key, as PEM text.
type Pair = certs.Pair

// Authority signs certificates. Nothing trusts it by default.
type Authority struct {
	// Certificate is PEM text.
	Certificate string

	t   *testing.T
	own Pair
}

// NewAuthority makes one with a new key.
func NewAuthority(t *testing.T) *Authority {
	t.Helper()
	own, err := certs.NewAuthority("lab authority")
	require.NoError(t, err)
	return &Authority{Certificate: own.Certificate, t: t, own: own}
}

// Issue makes a certificate that serves a client, and a server at 127.0.0.1.
func (a *Authority) Issue() Pair {
	issued, err := certs.Issue(a.own, net.IPv4(127, 0, 0, 1))
	require.NoError(a.t, err)
	return issued
}

func (a *Authority) load(pair Pair) tls.Certificate {
	loaded, err := pair.Load()
	require.NoError(a.t, err)
	return loaded
}

// Serve returns an https URL that leads to the target until the test ends. Client certificates must be the authority's.
func (a *Authority) Serve(target string, clients tls.ClientAuthType) string {
	parsed, err := url.Parse(target)
	require.NoError(a.t, err)
	server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(parsed))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // tests cause failed handshakes on purpose
	server.TLS = &tls.Config{Certificates: []tls.Certificate{a.load(a.Issue())}, ClientAuth: clients, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AddCert(a.load(a.own).Leaf)
	server.StartTLS()
	a.t.Cleanup(server.Close)
	return server.URL
}
