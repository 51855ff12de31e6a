package provider

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// connectionModel is the part of the provider block that says how to reach Ironic.
type connectionModel struct {
	Endpoint *string `tfsdk:"endpoint"`
	Username *string `tfsdk:"username"`
	Password *string `tfsdk:"password"`
}

func connectionAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"endpoint": optionalText("Ironic's URL, with or without `/v1`. Defaults to `IRONIC_ENDPOINT`. It may be unknown until apply."),
		"username": optionalText("User name for HTTP basic authentication. Defaults to `IRONIC_USERNAME`, else no authentication."),
		"password": schema.StringAttribute{
			Optional: true, Sensitive: true,
			MarkdownDescription: "Password for HTTP basic authentication. Defaults to `IRONIC_PASSWORD`.",
		},
	}
}

func connectionUnknown(f *form) bool {
	return f.unknown(slices.Collect(maps.Keys(connectionAttributes()))...)
}

func (m connectionModel) checkConnection(f *form) {
	parse(f, path.Root("endpoint"), m.Endpoint, ironic.ParseEndpoint)
}

func (m connectionModel) connection(f *form) ironic.Config {
	config := ironic.Config{
		Username: strings.TrimSpace(orEnvironment(m.Username, "IRONIC_USERNAME")),
		Password: withoutLineEnd(orEnvironment(m.Password, "IRONIC_PASSWORD")),
	}
	if endpoint := orEnvironment(m.Endpoint, "IRONIC_ENDPOINT"); endpoint != "" {
		config.Endpoint = parse(f, path.Root("endpoint"), &endpoint, ironic.ParseEndpoint)
	} else {
		f.reject(path.Root("endpoint"), "set endpoint, or IRONIC_ENDPOINT, to Ironic's URL, such as http://ironic.example:6385")
	}
	if (config.Username == "") != (config.Password == "") {
		f.reject(path.Root("username"), "username and password go together: set both or neither")
	}
	return config
}

func orEnvironment(configured *string, variable string) string {
	if configured != nil {
		return *configured
	}
	return os.Getenv(variable)
}
