package ironic

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// server is Ironic or Keystone, for explaining why a request did not get through to it.
type server struct {
	name, url string
	// setting is where the user gave the URL, and port is the service's usual one.
	setting string
	port    int
}

func (s server) unreachable(cause string) *Error {
	return &Error{Kind: Unreachable, Reason: fmt.Sprintf("no answer from %s at %s: %s", s.name, s.url, cause),
		advice: fmt.Sprintf("Check the %s, and that %s is running. Then apply again: work that has begun is resumed.", s.setting, s.name)}
}

func (s server) impostor(evidence string) *Error {
	return &Error{Kind: WrongServer, Reason: fmt.Sprintf("the server at %s is not %s: %s", s.url, s.name, evidence),
		advice: fmt.Sprintf("Check the %s's scheme, port and path. %s usually listens on port %d.", s.setting, s.name, s.port)}
}

func (s server) wrongScheme(speaks string) *Error {
	return &Error{Kind: WrongServer, Reason: fmt.Sprintf("the server at %s expects %s on that port", s.url, strings.ToUpper(speaks)),
		advice: fmt.Sprintf("Start the %s with %s://, or correct its port.", s.setting, speaks)}
}

func (s server) refusesClient(cause string) *Error {
	return &Error{Kind: BadCertificate, Reason: fmt.Sprintf("%s at %s wants a client certificate that it trusts: %s", s.name, s.url, cause),
		advice: "Set client_cert and client_key. If they are set, check who signed the certificate, and that it has not expired."}
}

// classifyTransport explains a request that got no HTTP status, or an answer that cannot be read.
func (s server) classifyTransport(err error) *Error {
	var (
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		network     *net.OpError
		syntax      *json.SyntaxError
		shape       *json.UnmarshalTypeError
		request     *url.Error
	)
	if errors.As(err, &request) {
		err = request.Err
	}
	switch {
	case errors.As(err, &network) && network.Op == "proxyconnect":
		failure := s.unreachable("the proxy cannot be reached: " + network.Err.Error())
		failure.advice = fmt.Sprintf("Check HTTP_PROXY and HTTPS_PROXY, or add the host of %s to NO_PROXY.", s.name)
		return failure
	case errors.As(err, &certificate):
		return &Error{Kind: BadCertificate,
			Reason: fmt.Sprintf("the certificate of %s at %s is not trusted: %s", s.name, s.url, strings.TrimPrefix(certificate.Err.Error(), "x509: ")),
			advice: fmt.Sprintf("Set ca_cert to the authority that signed it, and use a host name in the %s that the certificate lists.", s.setting)}
	// crypto/tls exports no type for the alerts that it receives.
	case errors.As(err, &network) && network.Op == "remote error" && strings.Contains(network.Err.Error(), "certificate"):
		return s.refusesClient(strings.TrimPrefix(network.Err.Error(), "tls: "))
	case errors.As(err, &network) && network.Op == "remote error" && strings.Contains(network.Err.Error(), "handshake failure"):
		return &Error{Kind: BadCertificate, Reason: fmt.Sprintf("%s at %s refused the TLS handshake", s.name, s.url),
			advice: "With TLS 1.2 this often means that it wants a client certificate: set client_cert and client_key."}
	case errors.Is(err, http.ErrSchemeMismatch):
		return s.wrongScheme("http")
	case errors.As(err, &notTLS), strings.Contains(err.Error(), "malformed HTTP"):
		return s.impostor("it does not speak HTTP")
	case errors.As(err, &syntax), errors.As(err, &shape):
		return s.impostor("its answer is not the JSON that " + s.name + " sends")
	case errors.Is(err, context.DeadlineExceeded):
		return s.unreachable("it timed out, as it would behind a firewall")
	case errors.Is(err, syscall.ECONNREFUSED):
		return s.unreachable("nothing listens on that port (connection refused)")
	}
	return s.unreachable(err.Error())
}

// classifyGateway explains an answer from the web server in front of the service. It is nil for any other.
func (s server) classifyGateway(reply gophercloud.ErrUnexpectedResponseCode) *Error {
	// The phrases are those of Go, nginx and Apache.
	says := func(phrase string) bool {
		return reply.Actual == http.StatusBadRequest && !json.Valid(reply.Body) && strings.Contains(string(reply.Body), phrase)
	}
	switch location := reply.ResponseHeader.Get("Location"); {
	case reply.Actual/100 == 3 && location != "":
		return &Error{Kind: WrongServer,
			Reason: fmt.Sprintf("the server at %s redirects (%d) to %s", s.url, reply.Actual, spec.RedactURLs(location)),
			advice: fmt.Sprintf("The provider follows no redirect, so that credentials go only where you sent them. If %s is "+
				"there, change the %s.", s.name, s.setting)}
	case says("to an HTTPS server"), says("sent to HTTPS port"), says("SSL-enabled server port"):
		return s.wrongScheme("https")
	case says("SSL certificate"):
		return s.refusesClient("it answered 400 Bad Request")
	}
	return nil
}
