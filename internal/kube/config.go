// Package kube lists, labels and drains Kubernetes Nodes. It uses client-go's dynamic client, as the typed one
// would nearly double the provider's size.
package kube

import (
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // registers a kubeconfig's oidc auth provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const (
	// clientName shows in the audit log and in a Node's managed fields.
	clientName     = "terraform-provider-baremetal"
	requestTimeout = 30 * time.Second
)

var (
	nodesResource       = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
	podsResource        = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	volumesResource     = schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumes"}
	attachmentsResource = schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "volumeattachments"}
)

// Config says how to reach a cluster. With the zero value it is found as kubectl finds it: by KUBECONFIG, else
// ~/.kube/config, else the pod's service account. The other fields override what a kubeconfig says.
type Config struct {
	Path, Context string
	Host, Token   string
	// CA, ClientCertificate and ClientKey are PEM.
	CA, ClientCertificate, ClientKey string
	Insecure                         bool
	// Transport, if set, carries the requests in place of the network.
	Transport http.RoundTripper
}

// Cluster is one cluster's Nodes.
type Cluster struct {
	address string
	nodes   dynamic.ResourceInterface
	dynamic dynamic.Interface
	// rest is the client under the dynamic one, for the requests that must not be retried.
	rest  rest.Interface
	token string
}

// Address is the API server's URL, fit for a message.
func (c *Cluster) Address() string { return c.address }

// Open reads the configuration's files. It sends no request.
func Open(config Config) (*Cluster, error) {
	connection, err := config.load()
	if err != nil {
		return nil, configError(err)
	}
	connection.UserAgent, connection.Timeout = clientName, requestTimeout
	// The default of 5 requests a second would need minutes for a large cluster. The number of workers is the limit.
	connection.QPS, connection.Transport = -1, config.Transport
	restClient, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(connection))
	if err != nil {
		return nil, configError(err)
	}
	client := dynamic.New(restClient)
	return &Cluster{
		address: spec.RedactURLs(connection.Host), token: connection.BearerToken,
		nodes: client.Resource(nodesResource), dynamic: client, rest: restClient,
	}, nil
}

func (c Config) load() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.Path
	rules.MigrationRules = nil // they write to the home folder
	if c.Host != "" && c.Context == "" {
		rules.Precedence = nil // or the credentials of whichever cluster is current would go to this host
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{
		CurrentContext: c.Context,
		ClusterInfo:    api.Cluster{Server: c.Host, CertificateAuthorityData: pemBytes(c.CA), InsecureSkipTLSVerify: c.Insecure},
		AuthInfo:       api.AuthInfo{Token: c.Token, ClientCertificateData: pemBytes(c.ClientCertificate), ClientKeyData: pemBytes(c.ClientKey)},
	}).ClientConfig()
}

// pemBytes is nil for no text, since an empty slice would override the kubeconfig's.
func pemBytes(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text)
}

func configError(err error) error {
	reason := fmt.Sprintf("the connection's settings cannot be used: %v", err)
	if clientcmd.IsEmptyConfig(err) {
		reason = "no cluster is configured"
	}
	return &Error{
		reason: spec.RedactURLs(reason),
		advice: "In the provider's kubernetes attribute, set config_path and config_context, or host and token. " +
			"With neither, the provider uses KUBECONFIG, else ~/.kube/config, else the service account of its pod.",
	}
}
