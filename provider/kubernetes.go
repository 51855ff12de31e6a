package provider

import (
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type kubernetesModel struct {
	ConfigPath        *string `tfsdk:"config_path"`
	ConfigContext     *string `tfsdk:"config_context"`
	Host              *string `tfsdk:"host"`
	Token             *string `tfsdk:"token"`
	CA                *string `tfsdk:"cluster_ca_certificate"`
	ClientCertificate *string `tfsdk:"client_certificate"`
	ClientKey         *string `tfsdk:"client_key"`
	Insecure          *bool   `tfsdk:"insecure"`
}

func kubernetesAttribute() schema.Attribute {
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "The cluster of `baremetal_node_labels` and `baremetal_node_sync`, and of a claim's `drain` and " +
			"`ready_when.kubernetes_node`; nothing else contacts it. It may be " +
			"unknown until apply. Defaults to what kubectl would use: `KUBECONFIG`, else `~/.kube/config`, else the pod's service account.",
		Attributes: map[string]schema.Attribute{
			"config_path":    bridge.OptionalString("Path of a kubeconfig file; `~/` is the home folder. The attributes beside it override what it says."),
			"config_context": bridge.OptionalString("The kubeconfig's context. Defaults to its current context."),
			"host": bridge.OptionalString("The API server's URL, such as `https://192.0.2.1:6443`. With it, no kubeconfig is read unless " +
				"`config_path` or `config_context` is set."),
			"token":                  secret("A bearer token. Defaults to the kubeconfig's credentials."),
			"cluster_ca_certificate": bridge.OptionalString("The cluster's CA, as PEM text. Defaults to the kubeconfig's, else the system's."),
			"client_certificate":     bridge.OptionalString("A client certificate, as PEM text. Needs `client_key`. Defaults to the kubeconfig's credentials."),
			"client_key":             secret("The key of `client_certificate`, as PEM text."),
			"insecure":               bridge.OptionalBool("Accepts any certificate from the API server. Defaults to `false`."),
		},
	}
}

// connection reads the kubernetes attribute, and returns nil while any part of it is unknown. It opens no file, because
// the same apply may have yet to write the kubeconfig.
func (m *kubernetesModel) connection(reader *bridge.Reader) *kube.Config {
	model, at := bridge.Value(m), path.Root("kubernetes").AtName
	config := &kube.Config{
		Path:              bridge.Parse(reader, at("config_path"), model.ConfigPath, bridge.Filled(parseKubeconfigPath)),
		Context:           bridge.Parse(reader, at("config_context"), model.ConfigContext, bridge.Filled(bridge.AtMost(bridge.MaxTextLength))),
		Host:              bridge.Parse(reader, at("host"), model.Host, bridge.Filled(parseAPIServer)),
		Token:             bridge.Parse(reader, at("token"), model.Token, bridge.Filled(bridge.Checked(checkBearerToken))),
		CA:                bridge.Parse(reader, at("cluster_ca_certificate"), model.CA, bridge.Filled(bridge.Checked(checkPEMCertificate))),
		ClientCertificate: bridge.Parse(reader, at("client_certificate"), model.ClientCertificate, bridge.Filled(bridge.Checked(checkPEMCertificate))),
		ClientKey:         strings.TrimSpace(bridge.Value(model.ClientKey)),
		Insecure:          bridge.Value(model.Insecure),
	}
	if reader.Unknown("kubernetes") {
		return nil
	}
	if config.Insecure && model.CA != nil {
		reader.Reject(at("insecure"), "insecure would ignore cluster_ca_certificate: set only one")
	}
	if (model.ClientCertificate == nil) != (config.ClientKey == "") {
		reader.Reject(at("client_certificate"), "client_certificate and client_key go together: set both or neither")
	}
	if strings.HasPrefix(config.Host, "http://") && (model.Token != nil || model.ClientKey != nil) {
		reader.Reject(at("host"), "credentials are sent only over TLS: use https://")
	}
	return config
}

// parseKubeconfigPath expands a leading ~/. Its error does not quote the text, which may be the file's content given by
// mistake.
func parseKubeconfigPath(text string) (string, error) {
	if strings.Contains(text, "\n") || strings.HasPrefix(text, "{") || len(text) > bridge.MaxTextLength {
		return "", errors.New("expected the path of a kubeconfig file, not its content")
	}
	if rest, inHome := strings.CutPrefix(text, "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return text, nil
}

func parseAPIServer(text string) (string, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	if strings.ContainsAny(text, "@?") {
		return "", errors.New("the URL cannot hold credentials or a query: use token")
	}
	return spec.ParseURL(text, "https", "http")
}

func checkBearerToken(token string) error {
	if strings.ContainsFunc(token, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return errors.New(`the token has white space in it: give it on one line, without "Bearer"`)
	}
	return nil
}

func checkPEMCertificate(text string) error {
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) {
		return errors.New("expected PEM text, which starts with -----BEGIN CERTIFICATE-----: use file() for a path, and " +
			"base64decode() for a value from a kubeconfig")
	}
	return nil
}

// clusterOpener is nil while the connection is unknown.
func clusterOpener(config *kube.Config) func() (app.Cluster, error) {
	if config == nil {
		return nil
	}
	return func() (app.Cluster, error) { return kube.Open(*config) }
}
