package acceptance

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// loopbackOnly is the environment that keeps a run's requests on this machine. A plan asks the server of a claim's image,
// so a made-up URL would else be fetched. Go sends all but loopback requests to the proxy, which fails the test.
func loopbackOnly(t *testing.T) (env []string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		t.Errorf("the run made a request for %s, which is not on loopback: use one of the lab's files", request.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	return []string{"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=localhost"}
}
