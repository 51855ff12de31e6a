package provider

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/clouds"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// connectionModel is the part of the provider block that says how to reach Ironic.
type connectionModel struct {
	Endpoint   *string `tfsdk:"endpoint"`
	Username   *string `tfsdk:"username"`
	Password   *string `tfsdk:"password"`
	Cloud      *string `tfsdk:"cloud"`
	CACert     *string `tfsdk:"ca_cert"`
	ClientCert *string `tfsdk:"client_cert"`
	ClientKey  *string `tfsdk:"client_key"`
	Insecure   *bool   `tfsdk:"insecure"`
}

func connectionAttributes() map[string]schema.Attribute {
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	return map[string]schema.Attribute{
		"endpoint": bridge.OptionalString("Ironic's URL, with or without `/v1`. It may be unknown until apply. Defaults to " +
			"`IRONIC_ENDPOINT`, or with a cloud to the one in Keystone's catalogue."),
		"username": bridge.OptionalString("User name for HTTP basic authentication. Defaults to `IRONIC_USERNAME`, else no authentication."),
		"password": secret("Password for HTTP basic authentication. Defaults to `IRONIC_PASSWORD`."),
		"cloud": bridge.OptionalString("A cloud in `clouds.yaml`, or `envvars` for the one that the `OS_*` variables describe. This is how " +
			"to use Keystone. Defaults to `IRONIC_CLOUD`. With no endpoint or user name either, it defaults to `OS_CLOUD`, " +
			"else to `envvars` if `OS_AUTH_URL` is set."),
		"ca_cert": bridge.OptionalString("The authorities to trust for Ironic and Keystone, as PEM text or a file's path. Defaults to " +
			"`IRONIC_CA_CERT`, else the cloud's, else the system's."),
		"client_cert": bridge.OptionalString("Certificate to present to Ironic and Keystone, as PEM text or a file's path. Defaults to " +
			"`IRONIC_CLIENT_CERT`, else the cloud's, else none."),
		"client_key": secret("Unencrypted key of `client_cert`, as PEM text or a file's path. Defaults to `IRONIC_CLIENT_KEY`, " +
			"else a key within `client_cert`."),
		"insecure": bridge.OptionalBool("Accepts any certificate from Ironic and Keystone, so that whoever is in between can read " +
			"passwords. Defaults to `IRONIC_INSECURE`, else the cloud's setting, else `false`."),
	}
}

func connectionUnknown(reader *bridge.Reader) bool {
	return reader.Unknown(slices.Collect(maps.Keys(connectionAttributes()))...)
}

// checkConnection checks what the provider block says of the connection. It reads neither files nor the environment,
// because validation may run where they are missing.
func (m connectionModel) checkConnection(reader *bridge.Reader) {
	if trimmed(m.Endpoint) != "" {
		bridge.Parse(reader, path.Root("endpoint"), m.Endpoint, ironic.ParseEndpoint)
	}
	if trimmed(m.Cloud) != "" && trimmed(m.Username)+trimmed(m.Password) != "" {
		reader.Reject(path.Root("cloud"), "set cloud, or username and password, but not both: a cloud brings its own credentials")
	}
}

// connection says how to reach Ironic, or adds an error and returns nil.
func (m connectionModel) connection(reader *bridge.Reader, userAgent string) *ironic.Config {
	site := m.site(reader)
	tlsConfig, err := m.tls(reader, site.Certificates).Load()
	if err != nil {
		// The error names no attribute, because the CLI would print that attribute's source line, which may hold a key.
		reader.Diags.AddError("Invalid TLS settings", spec.Capitalise(err.Error())+".")
	}
	if !reader.OK() {
		return nil
	}
	site.TLS, site.UserAgent = tlsConfig, userAgent
	return &site.Config
}

// site says where Ironic is and how to log in. The provider block wins over the environment.
func (m connectionModel) site(reader *bridge.Reader) (config clouds.Cloud) {
	endpoint, cloud := trimmed(m.Endpoint), trimmed(m.Cloud)
	if cloud == "" {
		endpoint = orEnvironment(m.Endpoint, "IRONIC_ENDPOINT")
		config.Username = orEnvironment(m.Username, "IRONIC_USERNAME")
		config.Password = bridge.WithoutLineEnd(cmp.Or(bridge.Value(m.Password), os.Getenv("IRONIC_PASSWORD")))
		if trimmed(m.Username)+trimmed(m.Password) == "" {
			cloud = orEnvironment(nil, "IRONIC_CLOUD")
		}
	}
	// The OS_* variables are often in a shell for another purpose, so they count only when nothing else is said.
	if cloud == "" && endpoint == "" && config.Username == "" {
		if cloud = orEnvironment(nil, "OS_CLOUD"); cloud == "" && orEnvironment(nil, "OS_AUTH_URL") != "" {
			cloud = clouds.Environment
		}
	}
	if cloud != "" {
		if config = bridge.Parse(reader, path.Root("cloud"), &cloud, clouds.Load); !reader.OK() {
			return config
		}
	}

	if endpoint != "" {
		config.Endpoint = bridge.Parse(reader, path.Root("endpoint"), &endpoint, ironic.ParseEndpoint)
	} else if config.Endpoint == "" && config.Keystone == nil {
		reader.Reject(path.Root("endpoint"), "set endpoint, or IRONIC_ENDPOINT, to Ironic's URL, such as http://ironic.example:6385. "+
			"For Keystone, set cloud or the OS_* variables instead")
	}
	if (config.Username == "") != (config.Password == "") {
		reader.Reject(path.Root("username"), "username and password go together: set both or neither")
	} else if strings.Contains(config.Username, ":") {
		reader.Reject(path.Root("username"), "HTTP basic authentication allows no colon in a user name")
	}
	return config
}

// tls returns the cloud's TLS settings, overridden by the provider block and the IRONIC_* variables.
func (m connectionModel) tls(reader *bridge.Reader, settings clouds.TLS) clouds.TLS {
	settings.CACert = cmp.Or(orEnvironment(m.CACert, "IRONIC_CA_CERT"), settings.CACert)
	key := orEnvironment(m.ClientKey, "IRONIC_CLIENT_KEY")
	if certificate := orEnvironment(m.ClientCert, "IRONIC_CLIENT_CERT"); certificate != "" {
		settings.ClientCert, settings.ClientKey = certificate, ""
	}
	settings.ClientKey = cmp.Or(key, settings.ClientKey)

	if m.Insecure != nil {
		settings.Insecure = *m.Insecure
	} else if text := orEnvironment(nil, "IRONIC_INSECURE"); text != "" {
		var err error
		if settings.Insecure, err = clouds.ParseFlag(text); err != nil {
			reader.Reject(path.Root("insecure"), "IRONIC_INSECURE "+err.Error())
		}
	}
	return settings
}

func trimmed(text *string) string { return strings.TrimSpace(bridge.Value(text)) }

// orEnvironment returns the configured text, or else the environment variable. Empty text counts as not configured,
// because a module's unused variable often holds it.
func orEnvironment(configured *string, variable string) string {
	return cmp.Or(trimmed(configured), strings.TrimSpace(os.Getenv(variable)))
}
