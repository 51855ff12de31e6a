package clouds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// given leaves the test with only these OS_* variables, in a folder that holds only these files.
func given(t *testing.T, files map[string]string, variables ...string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Chdir(home)
	for _, entry := range append(variables, "HOME="+home, "XDG_CONFIG_HOME=") {
		name, text, _ := strings.Cut(entry, "=")
		t.Setenv(name, text)
	}
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func TestOpenrcAsHorizonWritesIt(t *testing.T) {
	given(t, nil, "OS_AUTH_URL=HTTPS://keystone.example:5000/v3/\r", "OS_USERNAME=me\r", "OS_PASSWORD= pass word \r",
		"OS_PROJECT_ID=1234", "OS_PROJECT_NAME=web", "OS_USER_DOMAIN_NAME=people", "OS_PROJECT_DOMAIN_ID=default", "OS_INTERFACE=publicURL")
	cloud, err := Load(Environment)
	require.NoError(t, err)
	assert.Equal(t, gophercloud.AuthOptions{
		IdentityEndpoint: "https://keystone.example:5000/v3", Username: "me", Password: " pass word ", DomainName: "people",
		Scope: &gophercloud.AuthScope{ProjectID: "1234"},
	}, cloud.Keystone.Login)
	assert.Equal(t, "public", cloud.Keystone.Interface)
}

func TestFilesAreLayered(t *testing.T) {
	given(t, map[string]string{
		".config/openstack/clouds-public.yaml": "public-clouds: {vendor: {region_name: theirs, auth: {auth_url: 'https://keystone.example'}}}",
		".config/openstack/secure.yaml":        "clouds: {metal: {auth: {password: 0123}}}",
		".config/openstack/clouds.yml": "\ufeff" + strings.ReplaceAll(`clouds:
  base: &base
    profile: vendor
    verify: False
    auth: &login {username: me, password: old, project_name: web, project_domain_name: teams}
  metal:
    <<: *base
    auth: *login
    region_name: ours
    regions: [ours, theirs]
    baremetal_endpoint_override: https://ironic.example/v1
`, "\n", "\r\n"),
	}, "OS_USERNAME=stray", "OS_REGION_NAME=stray", "OS_CACERT=stray", "OS_INTERFACE=internal")
	cloud, err := Load("metal")
	require.NoError(t, err)
	assert.Equal(t, gophercloud.AuthOptions{
		IdentityEndpoint: "https://keystone.example", Username: "me", Password: "0123", DomainID: "default",
		Scope: &gophercloud.AuthScope{ProjectName: "web", DomainName: "teams"},
	}, cloud.Keystone.Login)
	assert.Equal(t, []string{"https://ironic.example", "ours", "internal"}, []string{cloud.Endpoint, cloud.Keystone.Region, cloud.Keystone.Interface})
	assert.Equal(t, TLS{Insecure: true}, cloud.Certificates)
}

func TestCloudWithBasicAuthentication(t *testing.T) {
	given(t, map[string]string{
		"elsewhere/site.yaml":   "clouds: {bifrost: {auth_type: http_basic, endpoint: 'https://ironic.example', cacert: ca.pem, auth: {username: me}}}",
		"elsewhere/secure.yaml": "clouds: {bifrost: {auth: {password: hunter2}}}",
	}, "OS_CLIENT_CONFIG_FILE=elsewhere/site.yaml")
	cloud, err := Load("bifrost")
	require.NoError(t, err)
	assert.Nil(t, cloud.Keystone)
	assert.Equal(t, []string{"https://ironic.example", "me", "hunter2", "ca.pem"},
		[]string{cloud.Endpoint, cloud.Username, cloud.Password, cloud.Certificates.CACert})
}

func TestTheLastOfARepeatedKeyWins(t *testing.T) {
	given(t, map[string]string{"clouds.yaml": `
clouds:
  base: &base {auth_type: none, cacert: base.pem}
  bifrost: {auth_type: none, cert: old.pem}
  bifrost:
    auth_type: http_basic
    <<: *base
    endpoint: https://old.example
    auth: {username: old, user_id: old}
    endpoint: https://ironic.example
    auth: {username: me, password: old, password: 0123}
`})
	cloud, err := Load("bifrost")
	require.NoError(t, err)
	assert.Equal(t, []string{"https://ironic.example", "me", "0123"}, []string{cloud.Endpoint, cloud.Username, cloud.Password})
	assert.Equal(t, TLS{CACert: "base.pem"}, cloud.Certificates)
}

func TestPasswordsAreKeptAsWritten(t *testing.T) {
	for _, password := range []string{"0123", "0x1F", "1e3", "1_000", "1.10", "true", "no", "2024-01-02", "12:30", ".inf", "<<"} {
		given(t, map[string]string{"clouds.yaml": "clouds: {metal: {auth_type: http_basic, username: me, password: " + password + "}}"})
		cloud, err := Load("metal")
		require.NoError(t, err, password)
		assert.Equal(t, password, cloud.Password)
	}
}

func TestTheFirstRegionIsUsedUnlessOneIsNamed(t *testing.T) {
	const withValues = "regions: [{name: east, values: {baremetal_endpoint_override: 'https://east.example'}}, west]"
	for _, test := range []struct{ settings, variable, region, endpoint string }{
		{settings: "regions: [east, west]", region: "east"},
		{settings: "regions: [east, west], region_name: west", region: "west"},
		{settings: "regions: [east, west]", variable: "west", region: "west"},
		{settings: "regions: []"},
		{settings: "known: &known [east], regions: *known", region: "east"},
		{settings: "profile: vendor", region: "north"},
		{settings: "profile: vendor, regions: [east]", region: "east"},
		{settings: "region_name: west, baremetal_region_name: east", variable: "north", region: "east"},
		{settings: "region_name: west, bare_metal_region_name: east", region: "east"},
		{settings: "baremetal_endpoint: 'https://own.example'", endpoint: "https://own.example"},
		{settings: "baremetal_endpoint: 'https://own.example', baremetal_endpoint_override: 'https://east.example'", endpoint: "https://east.example"},
		{settings: withValues, region: "east", endpoint: "https://east.example"},
		{settings: withValues, variable: "west", region: "west"},
	} {
		given(t, map[string]string{
			"clouds.yaml":        "clouds: {metal: {auth_url: 'https://keystone.example', token: abc, " + test.settings + "}}",
			"clouds-public.yaml": "public-clouds: {vendor: {region_name: north}}",
		}, "OS_REGION_NAME="+test.variable)
		cloud, err := Load("metal")
		require.NoError(t, err, test.settings)
		assert.Equal(t, []string{test.region, test.endpoint}, []string{cloud.Keystone.Region, cloud.Endpoint}, test.settings)
	}
}

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	const url = "auth_url: 'http://keystone.example'"
	for content, want := range map[string]string{
		"":                         `there is no cloud "metal" in clouds.yaml, which has: none`,
		"clouds: {b: {}, a: {}}":   "which has: a, b",
		"clouds: {metal: }":        `in cloud "metal", a value for auth_url is missing`,
		"clouds: {metal: hunter2}": "check its YAML near line 1",
		"clouds: {metal: {auth: {password: *hunter2}}}":                     "need quotes",
		"clouds: {metal: {auth_url: 'http://me:hunter2@keystone.example'}}": "takes no credentials",
		"clouds: {metal: {" + url + ", username: me, password: hunter2}}":   "system_scope or project_name or project_id is missing",
		"clouds: {metal: {" + url + ", application_credential_id: a}}":      "application_credential_secret is missing",
		"clouds: {metal: {" + url + ", auth_type: v3oidcpassword}}":         `"v3oidcpassword" is not supported`,
		"clouds: {metal: {verify: perhaps}}":                                "verify must be true or false",
	} {
		given(t, map[string]string{"clouds.yaml": content})
		_, err := Load("metal")
		require.ErrorContains(t, err, want, content)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	given(t, nil, "OS_AUTH_URL=http://keystone.example", "OS_USERNAME=me")
	_, err := Load(Environment)
	assert.EqualError(t, err, "a value for OS_PASSWORD is missing")
}

func TestUnusableCertificatesAreNamedWithoutSecrets(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"
	for settings, want := range map[TLS]string{
		{CACert: "missing.pem"}:                         "the CA certificate is neither PEM text nor a file that can be read: no such file",
		{CACert: certificate}:                           "holds no certificate",
		{ClientKey: "hunter2"}:                          "no client certificate",
		{ClientCert: certificate}:                       "needs a client key",
		{ClientCert: certificate, ClientKey: "hunter2"}: "the client key is neither",
		{ClientCert: certificate, ClientKey: "-----BEGIN ENCRYPTED PRIVATE KEY-----\nhunter2"}: "has a passphrase",
	} {
		_, err := settings.Load()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
