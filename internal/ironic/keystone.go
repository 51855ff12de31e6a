package ironic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Keystone says how to get a token, and which of the catalogue's endpoints to use.
type Keystone struct {
	Login gophercloud.AuthOptions
	// Region may be empty if only one has an Ironic.
	Region, Interface string
}

// ParseAuthURL accepts Keystone's URL with or without /v3.
func ParseAuthURL(text string) (string, error) {
	authURL, err := spec.ParseURL(text, "http", "https")
	if err == nil && strings.ContainsAny(authURL, "@?#") {
		return "", errors.New("the URL takes no credentials, query or fragment")
	}
	return strings.TrimRight(authURL, "/"), err
}

// issuedToken is Keystone's answer, both to a login and to a question about a token.
type issuedToken interface {
	ExtractServiceCatalog() (*tokens.ServiceCatalog, error)
	ExtractProject() (*tokens.Project, error)
}

// logIn gets a token, unless there is one. gophercloud logs in again when Ironic answers 401, and repeats that request.
func (c *Client) logIn(ctx context.Context) (issuedToken, error) {
	if !c.loggedIn.Load() {
		login := c.config.Keystone.Login
		login.AllowReauth = login.TokenID == ""
		if err := openstack.AuthenticateV3(ctx, c.http, &login, gophercloud.EndpointOpts{}); err != nil {
			return nil, c.classifyLogin(err)
		}
		if login.AllowReauth {
			c.http.ReauthFunc = c.untilRefused(c.http.ReauthFunc)
		}
	}
	token, ok := c.http.GetAuthResult().(issuedToken)
	if !ok || c.http.Token() == "" {
		return nil, c.keystone().impostor("its answer holds no token")
	}
	c.loggedIn.Store(true)
	return token, nil
}

// untilRefused stops renewing the token once Keystone has refused the credentials, which could lock the account.
// gophercloud runs one renewal at a time.
func (c *Client) untilRefused(renew func(context.Context) error) func(context.Context) error {
	var refusal error
	return func(ctx context.Context) error {
		if refusal != nil {
			return refusal
		}
		err := renew(ctx)
		if err != nil && c.classifyLogin(err).Kind == Unauthorized {
			refusal = err
		}
		return err
	}
}

func (c *Client) keystone() server {
	return server{name: "Keystone", url: c.config.Keystone.Login.IdentityEndpoint, setting: "auth_url", port: 5000}
}

func (c *Client) classifyLogin(err error) *Error {
	keystone := c.keystone()
	var reply gophercloud.ErrUnexpectedResponseCode
	if !errors.As(err, &reply) {
		return keystone.classifyTransport(err)
	}
	if failure := keystone.classifyGateway(reply); failure != nil {
		return failure
	}
	reason, fromKeystone := parseErrorBody(reply.Body)
	answered := fmt.Sprintf("answered %d %s", reply.Actual, http.StatusText(reply.Actual))
	switch {
	case reply.Actual >= http.StatusInternalServerError, reply.Actual == http.StatusTooManyRequests:
		return keystone.unreachable("it " + answered)
	case !fromKeystone, strings.Contains(string(reply.Body), "error_message"): // the second is Ironic's way
		return keystone.impostor("it " + answered)
	}
	failure := &Error{
		Kind:   Unauthorized,
		Reason: fmt.Sprintf("Keystone at %s did not accept the credentials (%d): %s", keystone.url, reply.Actual, c.secrets.redact(reason)),
		advice: "Check the user's name, domain and password, and that the user has a role on the system or in the project that is named.",
	}
	if login := c.config.Keystone.Login; login.TokenID != "" {
		failure.advice = expiredTokenAdvice
	} else if login.ApplicationCredentialSecret != "" {
		failure.advice = "Check the application credential and its secret, and that it has not expired."
	}
	return failure
}

const expiredTokenAdvice = "The token may have expired. Give a new one, or a password or application credential, with which " +
	"the provider renews its token itself."

// endpoints describes all that the catalogue lists for a service, and gives the URLs in the wanted region and interface.
func (k *Keystone) endpoints(token issuedToken, serviceTypes ...string) (listed, matching []string, err error) {
	catalog, err := token.ExtractServiceCatalog()
	if err != nil {
		return nil, nil, err
	}
	for _, service := range catalog.Entries {
		for _, endpoint := range service.Endpoints {
			if !slices.Contains(serviceTypes, service.Type) {
				continue
			}
			listed = append(listed, fmt.Sprintf("%s in region %q", endpoint.Interface, endpoint.Region))
			if endpoint.Interface == k.Interface && slices.Contains([]string{"", endpoint.Region, endpoint.RegionID}, k.Region) {
				matching = append(matching, endpoint.URL)
			}
		}
	}
	slices.Sort(listed)
	slices.Sort(matching)
	return listed, slices.Compact(matching), nil
}

// locate finds Ironic in the catalogue. gophercloud would take the first of several regions, which may be the wrong site.
func (k *Keystone) locate(token issuedToken) (string, error) {
	listed, matching, err := k.endpoints(token, "baremetal", "bare-metal")
	if err != nil {
		return "", err
	}
	wanted := "for interface " + k.Interface
	if k.Region != "" {
		wanted += fmt.Sprintf(" in region %q", k.Region)
	}
	failure := &Error{advice: "Set region_name and interface in clouds.yaml, or OS_REGION_NAME and OS_INTERFACE. Or name " +
		"Ironic's URL with cloud and endpoint on the provider."}
	switch {
	case len(listed) == 0:
		failure.Reason = "Keystone's catalogue lists no baremetal service for these credentials"
		failure.advice = "Name Ironic's URL with cloud and endpoint on the provider, or with OS_BAREMETAL_ENDPOINT_OVERRIDE."
	case len(matching) != 1:
		failure.Reason = fmt.Sprintf("Keystone's catalogue has %d baremetal endpoints %s, and one is needed. It lists: %s",
			len(matching), wanted, strings.Join(listed, ", "))
	default:
		endpoint, err := ParseEndpoint(matching[0])
		if err == nil {
			return endpoint, nil
		}
		failure.Reason = fmt.Sprintf("the baremetal endpoint in Keystone's catalogue is wrong: %v", err)
	}
	return "", failure
}
