// Package tlsproxy puts real TLS in front of a plain server, with certificates from an authority of its own.
package tlsproxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Pair is a certificate and its key, as PEM text.
type Pair struct{ Certificate, Key string }

// Authority signs certificates. Nothing trusts it by default.
type Authority struct {
	// Certificate is PEM text.
	Certificate string

	t      *testing.T
	signer tls.Certificate
}

// NewAuthority makes one with a new key.
func NewAuthority(t *testing.T) *Authority {
	t.Helper()
	a := &Authority{t: t}
	own := a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "lab authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	a.Certificate, a.signer = own.Certificate, a.load(own)
	return a
}

// Issue makes a certificate that serves a client, and a server at 127.0.0.1.
func (a *Authority) Issue() Pair {
	return a.sign(&x509.Certificate{Subject: pkix.Name{CommonName: "lab"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
}

func (a *Authority) sign(template *x509.Certificate) Pair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(a.t, err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	signer := a.signer
	if template.IsCA {
		signer = tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	require.NoError(a.t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(a.t, err)
	return Pair{
		Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})),
	}
}

func (a *Authority) load(pair Pair) tls.Certificate {
	loaded, err := tls.X509KeyPair([]byte(pair.Certificate), []byte(pair.Key))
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
	server.TLS.ClientCAs.AddCert(a.signer.Leaf)
	server.StartTLS()
	a.t.Cleanup(server.Close)
	return server.URL
}
