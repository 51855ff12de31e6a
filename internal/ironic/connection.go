package ironic

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/utils"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

// requestTimeout ends a request on a dead connection. Ironic itself may spend a minute on a BMC that does not answer.
const requestTimeout = 3 * time.Minute

// Config says how to reach Ironic.
type Config struct {
	// Endpoint is as ParseEndpoint returns it.
	Endpoint           string
	Username, Password string
	UserAgent          string
}

// connection is the part of a client that reaches Ironic.
type connection struct {
	config  Config
	http    *gophercloud.ProviderClient
	session atomic.Pointer[session]
}

// session is the outcome of negotiating a version.
type session struct {
	*gophercloud.ServiceClient
	version Version
}

// ParseEndpoint accepts Ironic's URL with or without /v1, and returns it without.
func ParseEndpoint(text string) (string, error) {
	endpoint, err := core.ParseURL(text, "http", "https")
	if err != nil {
		return "", fmt.Errorf("%w, as in http://ironic.example:6385", err)
	}
	if strings.ContainsAny(endpoint, "@?#") {
		return "", errors.New("the endpoint takes no credentials, query or fragment; use username and password")
	}
	return strings.TrimSuffix(strings.TrimRight(endpoint, "/"), "/v1"), nil
}

// New makes a client.
func New(config Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	client := &Client{connection: connection{config: config, http: &gophercloud.ProviderClient{HTTPClient: http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// A redirect would turn a write into a GET, or carry credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}}}
	client.http.UserAgent.Prepend(config.UserAgent)
	client.secrets.add(config.Password)
	return client
}

// Connect waits for Ironic to answer, and returns the API version in use.
func (c *Client) Connect(ctx context.Context) (Version, error) {
	if err := retry(ctx, func() error { _, err := c.negotiate(ctx); return err }); err != nil {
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
	service := &gophercloud.ServiceClient{ProviderClient: c.http, Endpoint: c.config.Endpoint + "/v1/", Type: "baremetal"}
	if c.config.Username != "" {
		login := base64.StdEncoding.EncodeToString([]byte(c.config.Username + ":" + c.config.Password))
		service.MoreHeaders = map[string]string{"Authorization": "Basic " + login}
	}
	reply, err := service.Get(ctx, service.Endpoint, nil, nil) //nolint:bodyclose // gophercloud closes it
	if err != nil {
		return nil, c.classify(err)
	}
	_, minor, err := utils.ParseMicroversion(reply.Header.Get("X-OpenStack-Ironic-API-Maximum-Version"))
	switch newest := Version(minor); {
	case err != nil:
		return nil, c.notIronic("its answer names no API version")
	case newest < MinVersion:
		return nil, &Error{Kind: TooOld, Reason: fmt.Sprintf("Ironic at %s has API %s, and the provider needs %s or later",
			c.config.Endpoint, newest, MinVersion)}
	default:
		s := &session{service, min(newest, maxVersion)}
		service.Microversion = s.version.String()
		c.session.Store(s)
		return s, nil
	}
}
