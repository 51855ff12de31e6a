// Package probe asks a running system whether it is up, over TCP or HTTP. It sends no credentials, and reads no body.
package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const timeout = 5 * time.Second

// The client uses no proxy, which could answer for a dead system or add credentials, and follows no redirect. A system that
// was just installed has a certificate that nobody trusts yet, and a probe has nothing to give away.
var client = &http.Client{
	Timeout:       timeout,
	Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// TCP is nil if the address accepts a connection.
func TCP(ctx context.Context, address string) error {
	connection, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return connection.Close()
}

// HTTP is nil if the URL answers a GET with a status from 200 to 299.
func HTTP(ctx context.Context, address string) error {
	shown := spec.RedactURLs(address)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fmt.Errorf("%s is not a URL", shown)
	}
	request.URL.User = nil
	response, err := client.Do(request)
	var network *net.OpError
	var wrapped *url.Error
	switch {
	case errors.As(err, &network):
		return fmt.Errorf("%s: %w", shown, network)
	case errors.As(err, &wrapped) && wrapped.Timeout():
		return fmt.Errorf("%s gave no answer in %s", shown, timeout)
	case err != nil:
		return fmt.Errorf("%s gave no HTTP answer", shown) // Go's error would quote what it got
	}
	defer response.Body.Close() //nolint:errcheck // nothing was read
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d", shown, response.StatusCode)
	}
	return nil
}
