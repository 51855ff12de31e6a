package acceptance

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tlsproxy"
)

func TestWrongEndpointsSayWhatIsWrong(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	failsAt := func(endpoint string) string {
		return s.connecting(nil, setting("endpoint", endpoint)).planFails(listsHosts)
	}

	assert.Contains(t, failsAt(w.ImageURL), "is not Ironic: it answered 404 Not Found. Check the endpoint's scheme, port and path")
	assert.Contains(t, failsAt(strings.Replace(s.proxy.URL, "http", "https", 1)), "expects HTTP on that port. Start the endpoint with http://")
	secure := tlsproxy.NewAuthority(t).Serve(w.Endpoint, tls.NoClientCert)
	assert.Contains(t, failsAt(strings.Replace(secure, "https", "http", 1)), "expects HTTPS on that port")

	// The lab has no Ironic as old as this, so the real one's answer is altered.
	aged := forwardTo(t, w.Endpoint)
	aged.ModifyResponse = func(reply *http.Response) error {
		reply.Header.Set("X-OpenStack-Ironic-API-Maximum-Version", "1.81")
		return nil
	}
	assert.Contains(t, failsAt(serve(t, aged)), "is too old: it has API 1.81, and the provider needs 1.82 or later. Upgrade Ironic")

	s.connecting(nil, setting("endpoint", closedPort(t)))
	assert.Contains(t, s.applyFails(fakeHost("a", `timeouts = { create = "3s" }`)), "nothing listens on that port")
}

// closedPort is the URL of a port that refuses connections. It is bound, so that nothing else can take it.
func closedPort(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, syscall.Close(socket)) })
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	return fmt.Sprintf("http://127.0.0.1:%d", address.(*syscall.SockaddrInet4).Port)
}

func TestCredentialsFollowNoRedirect(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	elsewhere := faultproxy.Start(w.Endpoint)
	defer elsewhere.Close()
	var withPassword atomic.Int64
	ironic := forwardTo(t, w.Endpoint)
	redirecting := serve(t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			ironic.ServeHTTP(reply, request)
			return
		}
		if _, password, _ := request.BasicAuth(); password == "hunter2-api" {
			withPassword.Add(1)
		}
		http.Redirect(reply, request, elsewhere.URL+request.URL.Path, http.StatusTemporaryRedirect)
	}))

	s.connecting([]string{"IRONIC_USERNAME=operator", "IRONIC_PASSWORD=hunter2-api\n"}, setting("endpoint", redirecting))
	assert.Contains(t, s.applyFails(fakeHost("a")), "redirects (307) to "+elsewhere.URL+"/v1/nodes. The provider follows no redirect")
	assert.EqualValues(t, 1, withPassword.Load())

	s.connecting([]string{"OS_AUTH_URL=" + redirecting, "OS_USERNAME=operator", "OS_PASSWORD=hunter2-api", "OS_SYSTEM_SCOPE=all"})
	assert.Contains(t, s.planFails(listsHosts), "redirects (307) to "+elsewhere.URL+"/v3/auth/tokens")
	assert.Empty(t, elsewhere.Requests())
}

func TestStrayOpenStackVariablesAreIgnored(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	other := faultproxy.Start(w.Endpoint)
	defer other.Close()
	stray := []string{
		"OS_CLOUD=missing", "OS_AUTH_URL=" + other.URL, "OS_USERNAME=someone", "OS_PASSWORD=something", "OS_TOKEN=old",
		"OS_CACERT=missing.pem", "OS_CERT=missing.pem", "OS_INSECURE=perhaps", "OS_BAREMETAL_ENDPOINT_OVERRIDE=" + other.URL,
	}
	s.connecting(stray, setting("endpoint", s.proxy.URL)).planIsEmpty(listsHosts)
	s.connecting(append(stray, "IRONIC_ENDPOINT="+s.proxy.URL), `username = "operator"`, `password = "hunter2-api"`).planIsEmpty()

	// Likewise, a cloud that the block names is not sent elsewhere by a variable.
	s.writeFile("clouds.yaml", "clouds:\n  bifrost:\n    auth_type: none\n    endpoint: "+s.proxy.URL+"\n")
	s.connecting(append(stray, "IRONIC_ENDPOINT="+other.URL, "IRONIC_USERNAME=someone"), `cloud = "bifrost"`).planIsEmpty()
	s.connecting(append(stray, "IRONIC_CLOUD=bifrost")).planIsEmpty()
	assert.Empty(t, other.Requests())
}
