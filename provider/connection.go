package provider

import (
	"maps"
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
	config, problems := clouds.Given{
		Endpoint: bridge.Value(m.Endpoint), Username: bridge.Value(m.Username), Password: bridge.Value(m.Password), Cloud: bridge.Value(m.Cloud),
		CACert: bridge.Value(m.CACert), ClientCert: bridge.Value(m.ClientCert), ClientKey: bridge.Value(m.ClientKey), Insecure: m.Insecure,
	}.Resolve()
	for _, problem := range problems {
		if problem.Setting != "" {
			reader.Reject(path.Root(problem.Setting), problem.Err.Error())
			continue
		}
		// The error names no attribute, because the CLI would print that attribute's source line, which may hold a key.
		reader.Diags.AddError("Invalid TLS settings", spec.Capitalise(problem.Err.Error())+".")
	}
	if !reader.OK() {
		return nil
	}
	config.UserAgent = userAgent
	return &config
}

func trimmed(text *string) string { return strings.TrimSpace(bridge.Value(text)) }
