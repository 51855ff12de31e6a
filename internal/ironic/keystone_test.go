package ironic

import (
	"context"
	"net"
	"net/http"
	"syscall"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/stretchr/testify/assert"
)

func TestARefusedRenewalIsNotRepeated(t *testing.T) {
	replies := []int{http.StatusServiceUnavailable, http.StatusUnauthorized, http.StatusUnauthorized}
	renew := New(Config{Keystone: &Keystone{}}).untilRefused(func(context.Context) error {
		status := replies[0]
		replies = replies[1:]
		return gophercloud.ErrUnexpectedResponseCode{Actual: status, Body: []byte(`{"error": {"message": "No.", "code": 401}}`)}
	})
	for range 3 {
		assert.Error(t, renew(t.Context()))
	}
	assert.Len(t, replies, 1)
}

func TestADeadProxyIsNotTakenForAWrongPort(t *testing.T) {
	failure := server{name: "Ironic"}.classifyTransport(&net.OpError{Op: "proxyconnect", Err: syscall.ECONNREFUSED})
	assert.Contains(t, failure.Reason, "the proxy cannot be reached")
	assert.Contains(t, failure.Advice(), "NO_PROXY")
}
