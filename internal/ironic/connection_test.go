package ironic

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/stretchr/testify/assert"
)

func TestSilenceNamesTheServer(t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
	defer silent.Close()
	for name, config := range map[string]Config{
		"Ironic":   {Endpoint: silent.URL},
		"Keystone": {Keystone: &Keystone{Login: gophercloud.AuthOptions{IdentityEndpoint: silent.URL, TokenID: "some-token"}}},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := New(config).Connect(ctx)
		cancel()
		assert.ErrorContains(t, err, "no answer from "+name+" at "+silent.URL+": it timed out")
	}
}

func TestRefusedHandshakeIsNotAnOutage(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	_, err := New(Config{Endpoint: server.URL, TLS: &tls.Config{InsecureSkipVerify: true}}).Probe(t.Context())
	var failure *Error
	if assert.ErrorAs(t, err, &failure) {
		assert.Equal(t, BadCertificate, failure.Kind)
		assert.Contains(t, failure.Advice(), "client_cert")
	}
}
