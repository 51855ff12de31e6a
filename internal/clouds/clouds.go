// Package clouds reads OpenStack's client settings, from clouds.yaml or from the OS_* variables.
//
// gophercloud's own readers do not serve: one ignores OS_USER_DOMAIN_NAME, which every openrc file sets, and the other
// knows neither endpoint overrides nor the clouds without Keystone that Bifrost writes.
package clouds

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Environment is the name that OpenStack's clients give to the cloud that the OS_* variables describe.
const Environment = "envvars"

// Cloud is a way to reach Ironic, with certificates that have yet to be loaded.
type Cloud struct {
	ironic.Config
	Certificates TLS
}

// Load reads the named cloud. Its endpoint is empty where the catalogue is to supply it.
func Load(name string) (Cloud, error) {
	if name == Environment {
		return settings{lookup: variable, spell: variableName}.config()
	}
	entry, err := readEntry(name)
	if err != nil {
		return Cloud{}, err
	}
	// These choose among a cloud's endpoints. Credentials are never pieced together from both sources.
	values := entry.inRegion(cmp.Or(entry.values["region_name"], variable("region_name")))
	values["interface"] = cmp.Or(values["interface"], variable("interface"))
	config, err := settings{lookup: func(key string) string { return values[key] }, spell: func(key string) string { return key }}.config()
	if err != nil && values["password"] == "" && variable("password") != "" {
		err = fmt.Errorf("%w. OS_PASSWORD is not read for a cloud from a file: put the password in secure.yaml", err)
	}
	if err != nil {
		return config, fmt.Errorf("in cloud %q, %w", name, err)
	}
	return config, nil
}

func variableName(key string) string { return "OS_" + strings.ToUpper(key) }

func variable(key string) string { return os.Getenv(variableName(key)) }

// settings have the same keys in both sources: auth_url in a file is OS_AUTH_URL in the environment.
type settings struct {
	lookup func(key string) string
	// spell gives a key as the user would write it.
	spell func(key string) string
}

// text is the first of the keys that is set.
func (s settings) text(keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(s.lookup(key)); text != "" {
			return text
		}
	}
	return ""
}

// ofIronic is a setting that holds for Ironic alone. openstacksdk takes either name of the service before the key.
func (s settings) ofIronic(key string) string { return s.text("baremetal_"+key, "bare_metal_"+key) }

// secret keeps spaces, which may be part of a password.
func (s settings) secret(key string) string { return strings.TrimRight(s.lookup(key), "\r\n") }

func (s settings) missing(keys ...string) error {
	spelt := make([]string, len(keys))
	for i, key := range keys {
		spelt[i] = s.spell(key)
	}
	return fmt.Errorf("a value for %s is missing", strings.Join(spelt, " or "))
}

func (s settings) config() (config Cloud, err error) {
	if config.Certificates, err = s.tls(); err != nil {
		return config, err
	}
	endpoint := cmp.Or(s.ofIronic("endpoint_override"), s.ofIronic("endpoint"))
	switch authType := strings.ToLower(s.text("auth_type")); authType {
	case "http_basic":
		if config.Username, config.Password = s.text("username"), s.secret("password"); config.Username == "" || config.Password == "" {
			return config, s.missing("username", "password")
		}
		fallthrough
	case "none", "noauth":
		endpoint = cmp.Or(endpoint, s.text("endpoint"))
	default:
		if config.Keystone, err = s.keystone(strings.TrimPrefix(authType, "v3")); err != nil {
			return config, err
		}
	}
	if endpoint != "" {
		if config.Endpoint, err = ironic.ParseEndpoint(endpoint); err != nil {
			return config, fmt.Errorf("the endpoint is wrong: %w", err)
		}
	}
	return config, nil
}

func (s settings) tls() (TLS, error) {
	config := TLS{CACert: s.text("cacert"), ClientCert: s.text("cert"), ClientKey: s.text("key")}
	verify, err := ParseFlag(cmp.Or(s.text("verify"), "true"))
	if err != nil {
		return config, fmt.Errorf("the value of %s %w", s.spell("verify"), err)
	}
	insecure, err := ParseFlag(cmp.Or(s.text("insecure"), "false"))
	if err != nil {
		return config, fmt.Errorf("the value of %s %w", s.spell("insecure"), err)
	}
	config.Insecure = insecure || !verify
	return config, nil
}

// ParseFlag reads a boolean as YAML files and shell scripts spell it.
func ParseFlag(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func (s settings) keystone(method string) (*ironic.Keystone, error) {
	if s.text("auth_url") == "" {
		return nil, s.missing("auth_url")
	}
	authURL, err := ironic.ParseAuthURL(s.text("auth_url"))
	if err != nil {
		return nil, fmt.Errorf("the value of %s is wrong: %w", s.spell("auth_url"), err)
	}
	keystone := &ironic.Keystone{
		Region:    cmp.Or(s.ofIronic("region_name"), s.text("region_name")),
		Interface: strings.TrimSuffix(strings.ToLower(cmp.Or(s.ofIronic("interface"), s.text("interface", "endpoint_type"), "public")), "url"),
	}
	keystone.Login, err = s.login(cmp.Or(method, s.impliedMethod()))
	keystone.Login.IdentityEndpoint = authURL
	return keystone, err
}

func (s settings) impliedMethod() string {
	switch {
	case s.text("application_credential_id", "application_credential_name", "application_credential_secret") != "":
		return "applicationcredential"
	case s.text("token") != "" && s.secret("password") == "":
		return "token"
	}
	return "password"
}

// login takes only what the method needs, since a shell often holds the remains of another.
func (s settings) login(method string) (login gophercloud.AuthOptions, err error) {
	switch method {
	case "password":
		if login, err = s.user(); err != nil {
			return login, err
		}
		if login.Password = s.secret("password"); login.Password == "" {
			return login, s.missing("password")
		}
		if login.Scope = s.scope(); *login.Scope == (gophercloud.AuthScope{}) {
			return login, s.missing("system_scope", "project_name", "project_id")
		}
	case "applicationcredential":
		if id, name := s.text("application_credential_id"), s.text("application_credential_name"); id != "" {
			login.ApplicationCredentialID = id
		} else if name != "" {
			login, err = s.user()
			login.ApplicationCredentialName = name
		} else {
			return login, s.missing("application_credential_id", "application_credential_name")
		}
		if login.ApplicationCredentialSecret = s.secret("application_credential_secret"); login.ApplicationCredentialSecret == "" {
			return login, s.missing("application_credential_secret")
		}
	case "token":
		if login.TokenID, login.Scope = s.text("token"), s.scope(); login.TokenID == "" {
			return login, s.missing("token")
		}
	default:
		return login, fmt.Errorf("the %s %q is not supported; use password, v3applicationcredential, token, http_basic or none",
			s.spell("auth_type"), s.text("auth_type"))
	}
	return login, err
}

func (s settings) user() (login gophercloud.AuthOptions, err error) {
	if login.UserID = s.text("user_id"); login.UserID != "" {
		return login, nil
	}
	if login.Username = s.text("username"); login.Username == "" {
		return login, s.missing("username", "user_id")
	}
	login.DomainID, login.DomainName = s.domain("user")
	return login, nil
}

func (s settings) scope() *gophercloud.AuthScope {
	scope := &gophercloud.AuthScope{}
	switch id, name := s.text("project_id", "tenant_id"), s.text("project_name", "tenant_name"); {
	case s.text("system_scope") != "":
		scope.System = true
	case s.text("trust_id") != "":
		scope.TrustID = s.text("trust_id")
	case id != "":
		scope.ProjectID = id
	case name != "":
		scope.ProjectName = name
		scope.DomainID, scope.DomainName = s.domain("project")
	}
	return scope
}

// domain names the domain of the "user" or the "project" in one way, as gophercloud demands.
func (s settings) domain(of string) (id, name string) {
	for _, prefix := range []string{of + "_domain", "domain", "default_domain"} {
		if id := s.text(prefix + "_id"); id != "" {
			return id, ""
		}
		if name := s.text(prefix + "_name"); name != "" {
			return "", name
		}
	}
	return cmp.Or(s.text("default_domain"), "default"), ""
}
