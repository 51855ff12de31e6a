package ironic

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/gophercloud/gophercloud/v2/openstack/utils"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// requestTimeout ends a request on a dead connection. Ironic itself may spend a minute on a BMC that does not answer.
const requestTimeout = 3 * time.Minute

// Config says how to reach Ironic.
type Config struct {
	// Endpoint is as ParseEndpoint returns it. With Keystone it may be empty, and then comes from the catalogue.
	Endpoint string
	// Username and Password are for HTTP basic authentication.
	Username, Password string
	Keystone           *Keystone
	// TLS is nil for the system's defaults.
	TLS       *tls.Config
	UserAgent string
	// Transport, if set, carries every request, to image servers too, in place of the network. TLS is then not used.
	Transport http.RoundTripper
	// LargeFleet is the number of nodes from which a listing in outline saves time. Only the simulator sets it.
	LargeFleet int
}

// connection is the part of a client that reaches Ironic.
type connection struct {
	config   Config
	http     *gophercloud.ProviderClient
	endpoint atomic.Pointer[string]
	loggedIn atomic.Bool
	session  atomic.Pointer[session]

	// negotiating lets one resource log in for all, and guards refusal.
	negotiating gate
	// refusal is kept because Keystone may lock an account after a few wrong passwords.
	refusal error
}

// session is the outcome of negotiating a version.
type session struct {
	*gophercloud.ServiceClient
	version Version
	// limitedTo is the project whose nodes are the only ones that Ironic shows. It is zero if all are shown.
	limitedTo tokens.Project
}

// ParseEndpoint accepts Ironic's URL with or without /v1, and returns it without.
func ParseEndpoint(text string) (string, error) {
	endpoint, err := spec.ParseURL(text, "http", "https")
	if err != nil {
		return "", fmt.Errorf("%w, as in http://ironic.example:6385", err)
	}
	if strings.ContainsAny(endpoint, "@?#") {
		return "", errors.New("the endpoint takes no credentials, query or fragment; use username and password")
	}
	return strings.TrimSuffix(strings.TrimRight(endpoint, "/"), "/v1"), nil
}

func (config Config) transport() http.RoundTripper {
	if config.Transport != nil {
		return config.Transport
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.TLSClientConfig = 32, config.TLS
	// Apache closes an idle connection after 5 s, and Ironic's own server after 10. A write sent just then gets no reply.
	transport.IdleConnTimeout = 4 * time.Second
	return transport
}

// New makes a client.
func New(config Config) *Client {
	client := &Client{connection: connection{config: config, http: &gophercloud.ProviderClient{}}}
	client.fleet.source, client.fleet.large, client.poller.fleet = client, config.LargeFleet, &client.fleet
	client.images.Transport = config.Transport
	client.endpoint.Store(&config.Endpoint)
	client.secrets.add(config.Password)
	if keystone := config.Keystone; keystone != nil {
		client.http.IdentityBase = strings.TrimSuffix(keystone.Login.IdentityEndpoint, "/v3") + "/"
		client.http.UseTokenLock()
		for _, secret := range []string{keystone.Login.Password, keystone.Login.ApplicationCredentialSecret, keystone.Login.TokenID} {
			client.secrets.add(secret)
		}
	}
	client.http.UserAgent.Prepend(config.UserAgent)
	client.http.HTTPClient = http.Client{
		Transport: config.transport(),
		Timeout:   requestTimeout,
		// A redirect would turn a write into a GET, or carry credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return client
}

func (c *Client) ironic() server {
	return server{name: "Ironic", url: *c.endpoint.Load(), setting: "endpoint", port: 6385}
}

// awaited is the server that must answer next for there to be a session.
func (c *Client) awaited() server {
	if c.config.Keystone != nil && !c.loggedIn.Load() {
		return c.keystone()
	}
	return c.ironic()
}

// Connect waits for Ironic to answer, and returns the API version in use.
func (c *Client) Connect(ctx context.Context) (Version, error) {
	err := retry(ctx, func() error { _, err := c.negotiate(ctx); return err })
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, c.awaited().classifyTransport(err)
	} else if err != nil {
		return 0, err
	}
	return c.session.Load().version, nil
}

// Probe is Connect with one attempt.
func (c *Client) Probe(ctx context.Context) (Version, error) {
	s, err := c.negotiate(ctx)
	if err != nil {
		return 0, err
	}
	return s.version, nil
}

func (c *Client) negotiate(ctx context.Context) (*session, error) {
	if s := c.session.Load(); s != nil {
		return s, nil
	}
	if err := c.negotiating.enter(ctx); err != nil {
		return nil, c.awaited().classifyTransport(err)
	}
	defer c.negotiating.leave()
	if s := c.session.Load(); s != nil || c.refusal != nil {
		return s, c.refusal
	}
	s, err := c.open(ctx)
	if err != nil {
		if isKind(err, Unauthorized) {
			c.refusal = err
		}
		return nil, err
	}
	c.session.Store(s)
	return s, nil
}

func (c *Client) open(ctx context.Context) (*session, error) {
	if keystone := c.config.Keystone; keystone != nil {
		token, err := c.logIn(ctx)
		if err != nil {
			return nil, err
		}
		if c.config.Endpoint == "" {
			endpoint, err := keystone.locate(token)
			if err != nil {
				return nil, err
			}
			c.endpoint.Store(&endpoint)
		}
	}
	ironic := c.ironic()
	service := &gophercloud.ServiceClient{ProviderClient: c.http, Endpoint: ironic.url + "/v1/", Type: "baremetal"}
	if c.config.Username != "" {
		login := base64.StdEncoding.EncodeToString([]byte(c.config.Username + ":" + c.config.Password))
		service.MoreHeaders = map[string]string{"Authorization": "Basic " + login}
	}
	reply, err := service.Get(ctx, service.Endpoint, nil, nil) //nolint:bodyclose // gophercloud closes it
	if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		return nil, ironic.impostor("it answered 404 Not Found")
	} else if err != nil {
		return nil, c.classify(err)
	}
	_, minor, err := utils.ParseMicroversion(reply.Header.Get("X-OpenStack-Ironic-API-Maximum-Version"))
	switch newest := Version(minor); {
	case err != nil:
		return nil, ironic.impostor("its answer names no API version")
	case newest < MinVersion:
		return nil, &Error{Kind: TooOld, Reason: fmt.Sprintf("Ironic at %s is too old: it has API %s, and the provider needs %s or later",
			ironic.url, newest, MinVersion)}
	default:
		s := &session{ServiceClient: service, version: min(newest, maxVersion)}
		service.Microversion = s.version.String()
		return s, c.learnView(ctx, s)
	}
}

// adviseOnLogin says what to do about Ironic's 401, whose challenge tells which credentials it wants.
func (c *Client) adviseOnLogin(challenge string) string {
	switch keystone := c.config.Keystone; {
	case strings.HasPrefix(challenge, "Keystone") && keystone == nil:
		return `This Ironic wants a Keystone token. Set cloud on the provider, to a name in clouds.yaml or to "envvars" for the ` +
			"OS_* variables, which are otherwise ignored once an endpoint is set."
	case keystone == nil, strings.HasPrefix(challenge, "Basic"):
		return "Set the provider's username and password, or IRONIC_USERNAME and IRONIC_PASSWORD, to an account that Ironic knows."
	case keystone.Login.TokenID != "":
		return expiredTokenAdvice
	}
	return "Keystone issued a token, and Ironic refused it. Check that the endpoint belongs to this cloud."
}
