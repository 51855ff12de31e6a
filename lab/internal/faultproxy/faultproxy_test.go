package faultproxy_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func TestActions(t *testing.T) {
	var forwarded, forwardedAtCallback, forwardedBefore atomic.Int32
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forwarded.Add(1)
		_, _ = io.Copy(w, r.Body)
	}))
	defer echo.Close()
	proxy := faultproxy.Start(echo.URL)
	defer proxy.Close()
	forwardedBefore.Store(-1)

	for name, test := range map[string]struct {
		action    faultproxy.Action
		forwarded int32
		status    int
		reply     string
	}{
		"pass":           {faultproxy.Pass(), 1, 200, "ping"},
		"drop request":   {faultproxy.DropRequest(), 0, 0, ""},
		"drop reply":     {faultproxy.DropReply(), 1, 200, ""},
		"answer":         {faultproxy.Answer(503, "busy"), 0, 503, "busy"},
		"replace reply":  {faultproxy.ReplaceReply(500, "oops"), 1, 200, "oops"},
		"before request": {faultproxy.BeforeRequest(func() { forwardedBefore.Store(forwarded.Load()) }), 1, 200, "ping"},
		"withhold":       {faultproxy.Withhold(), 0, 0, "Gateway Timeout\n"},
		"after reply":    {faultproxy.AfterReply(func() { forwardedAtCallback.Store(forwarded.Load()) }), 1, 200, "ping"},
	} {
		t.Run(name, func(t *testing.T) {
			forwarded.Store(0)
			proxy.Reset()
			proxy.SetRule(func(faultproxy.Request) faultproxy.Action { return test.action })

			assert.Equal(t, test.reply, put(t, proxy.URL+"/v1/nodes?limit=1"))
			assert.Equal(t, test.forwarded, forwarded.Load())
			want := faultproxy.Request{Method: "PUT", Path: "/v1/nodes", Query: url.Values{"limit": {"1"}}, Body: "ping", Status: test.status}
			if test.status != 0 {
				want.ResponseBytes = 4
			}
			assert.Equal(t, []faultproxy.Request{want}, proxy.Writes())
		})
	}
	assert.EqualValues(t, 1, forwardedAtCallback.Load())
	assert.Zero(t, forwardedBefore.Load())

	forwarded.Store(0)
	require.Equal(t, 1, proxy.Withheld())
	late, err := proxy.DeliverWithheld()
	require.NoError(t, err)
	assert.Equal(t, faultproxy.Request{Method: "PUT", Path: "/v1/nodes", Query: url.Values{"limit": {"1"}}, Body: "ping", Status: 200, ResponseBytes: 4}, late)
	assert.EqualValues(t, 1, forwarded.Load())
	_, err = proxy.DeliverWithheld()
	assert.Error(t, err, "it is delivered once")
}

func TestAFaultAfterAWriteWaitsOutALock(t *testing.T) {
	var attempts atomic.Int32
	lockedOnce := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if attempts.Add(1) == 1 {
			http.Error(w, "Node a is locked", http.StatusConflict)
		}
	}))
	defer lockedOnce.Close()
	proxy := faultproxy.Start(lockedOnce.URL)
	defer proxy.Close()

	for name, test := range map[string]struct {
		action faultproxy.Action
		status int
	}{
		"pass":           {faultproxy.Pass(), http.StatusConflict},
		"before request": {faultproxy.BeforeRequest(func() {}), http.StatusConflict},
		"drop reply":     {faultproxy.DropReply(), http.StatusOK},
		"replace reply":  {faultproxy.ReplaceReply(500, "oops"), http.StatusOK},
		"after reply":    {faultproxy.AfterReply(func() {}), http.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			attempts.Store(0)
			proxy.Reset()
			proxy.SetRule(func(faultproxy.Request) faultproxy.Action { return test.action })

			put(t, proxy.URL)
			require.Len(t, proxy.Writes(), 1)
			assert.Equal(t, test.status, proxy.Writes()[0].Status)
		})
	}
}

// put returns the reply's body, or "" if the connection was cut.
func put(t *testing.T, url string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader("ping"))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
