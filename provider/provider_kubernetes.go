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

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/rollout"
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
			"config_path":    optionalString("Path of a kubeconfig file; `~/` is the home folder. The attributes beside it override what it says."),
			"config_context": optionalString("The kubeconfig's context. Defaults to its current context."),
			"host": optionalString("The API server's URL, such as `https://192.0.2.1:6443`. With it, no kubeconfig is read unless " +
				"`config_path` or `config_context` is set."),
			"token":                  secret("A bearer token. Defaults to the kubeconfig's credentials."),
			"cluster_ca_certificate": optionalString("The cluster's CA, as PEM text. Defaults to the kubeconfig's, else the system's."),
			"client_certificate":     optionalString("A client certificate, as PEM text. Needs `client_key`. Defaults to the kubeconfig's credentials."),
			"client_key":             secret("The key of `client_certificate`, as PEM text."),
			"insecure":               optionalBool("Accepts any certificate from the API server. Defaults to `false`."),
		},
	}
}

// connection is nil while any part of it is unknown. It reads no file, as the same apply may have yet to write that.
func (m *kubernetesModel) connection(reader *configReader) *kube.Config {
	model, at := value(m), path.Root("kubernetes").AtName
	config := &kube.Config{
		Path:              parse(reader, at("config_path"), model.ConfigPath, filled(parseKubeconfigPath)),
		Context:           parse(reader, at("config_context"), model.ConfigContext, filled(atMost(maxTextLength))),
		Host:              parse(reader, at("host"), model.Host, filled(parseAPIServer)),
		Token:             parse(reader, at("token"), model.Token, filled(checked(checkBearerToken))),
		CA:                parse(reader, at("cluster_ca_certificate"), model.CA, filled(checked(checkPEMCertificate))),
		ClientCertificate: parse(reader, at("client_certificate"), model.ClientCertificate, filled(checked(checkPEMCertificate))),
		ClientKey:         strings.TrimSpace(value(model.ClientKey)),
		Insecure:          value(model.Insecure),
	}
	if reader.unknown("kubernetes") {
		return nil
	}
	if config.Insecure && model.CA != nil {
		reader.reject(at("insecure"), "insecure would ignore cluster_ca_certificate: set only one")
	}
	if (model.ClientCertificate == nil) != (config.ClientKey == "") {
		reader.reject(at("client_certificate"), "client_certificate and client_key go together: set both or neither")
	}
	if strings.HasPrefix(config.Host, "http://") && (model.Token != nil || model.ClientKey != nil) {
		reader.reject(at("host"), "credentials are sent only over TLS: use https://")
	}
	return config
}

// filled trims text, and refuses an empty one, which would silently select whichever cluster is current.
func filled(parser func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.TrimSpace(text); text == "" {
			return "", errors.New("this is empty: give a value, or null for the default")
		}
		return parser(text)
	}
}

// parseKubeconfigPath quotes nothing, in case it was given the file's content.
func parseKubeconfigPath(text string) (string, error) {
	if strings.Contains(text, "\n") || strings.HasPrefix(text, "{") || len(text) > maxTextLength {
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

func (s settings) openCluster() (rollout.Cluster, error) {
	if s.kubernetes == nil {
		return nil, errors.New("the provider's kubernetes attribute is not known yet")
	}
	return kube.Open(*s.kubernetes)
}
