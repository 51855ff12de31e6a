// Package cluster runs a real etcd and kube-apiserver on loopback. A Node is whatever a test creates. A test
// may add the real controller manager and scheduler, and a stand-in for each Node's kubelet.
package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	startTimeout = 3 * time.Minute
	// accountNamespace holds the service accounts that AddUser makes.
	accountNamespace = "default"
)

// Cluster is a running API server.
type Cluster struct {
	// URL is the API server's, and CA the PEM that verifies it.
	URL, CA string
	// ClientCertificate and ClientKey are PEM. They sign in as CertificateUser, who has no role until Grant.
	ClientCertificate, ClientKey string

	dir, adminToken string
	admin           dynamic.Interface
	programs        []*program
	cleanups        []func()
}

// Start starts an empty cluster and waits until it can be used.
func Start(ctx context.Context) (*Cluster, error) {
	c := &Cluster{}
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("starting Kubernetes: %w", err)
	}
	return c, nil
}

// Close stops the cluster and deletes its data.
func (c *Cluster) Close() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.cleanups = nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "baremetal-cluster"); err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, func() { _ = os.RemoveAll(c.dir) })
	var addresses [3]string
	for i := range addresses {
		address, release, err := site.ReserveAddress(ctx)
		if err != nil {
			return err
		}
		addresses[i], c.cleanups = address, append(c.cleanups, release)
	}
	etcd, peer := "http://"+addresses[0], "http://"+addresses[1]
	c.URL, c.adminToken = "https://"+addresses[2], rand.Text()
	if err := c.writeFiles(); err != nil {
		return err
	}
	if err := c.run(ctx, "etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer); err != nil {
		return err
	}
	if err := c.run(ctx, "kube-apiserver", apiServerFlags(addresses[2], etcd)...); err != nil {
		return err
	}
	c.admin, err = dynamic.NewForConfig(&rest.Config{
		Host: c.URL, BearerToken: c.adminToken, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.CA)}, QPS: -1,
	})
	if err != nil {
		return err
	}
	return c.waitUntil(ctx, func(ctx context.Context) bool {
		_, err := c.admin.Resource(coreResource("namespaces")).Get(ctx, accountNamespace, metav1.GetOptions{})
		return err == nil
	})
}

func apiServerFlags(address, etcd string) []string {
	host, port, _ := net.SplitHostPort(address) // it was reserved in this form
	return []string{
		"--etcd-servers=" + etcd, "--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port,
		// The usual reconciler refuses a loopback address.
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=192.0.2.0/24",
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--client-ca-file=client.crt",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key", "--service-account-issuer=lab",
		"--audit-policy-file=audit.yaml", "--audit-log-path=" + auditLog,
	}
}

func (c *Cluster) writeFiles() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	if c.ClientCertificate, c.ClientKey, err = clientCertificate(); err != nil {
		return err
	}
	c.CA = string(certificate)
	for name, content := range map[string]string{
		"server.crt": c.CA, "server.key": string(key), "client.crt": c.ClientCertificate, "accounts.key": string(accountsKey),
		"tokens.csv": c.adminToken + ",admin,admin,system:masters\n", "audit.yaml": auditPolicy,
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// WriteKubeconfig writes the administrator's kubeconfig.
func (c *Cluster) WriteKubeconfig(path string) error {
	const name = "lab"
	return clientcmd.WriteToFile(api.Config{
		CurrentContext: name,
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*api.Cluster{name: {Server: c.URL, CertificateAuthorityData: []byte(c.CA)}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: c.adminToken}},
	}, path)
}

func coreResource(name string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Version: "v1", Resource: name}
}

// Resource acts on any resource as the administrator. apiVersion is as in a manifest: "v1", "apps/v1".
func (c *Cluster) Resource(apiVersion, name string) dynamic.NamespaceableResourceInterface {
	return c.admin.Resource(schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion().WithResource(name))
}

// Nodes acts on Nodes as the administrator.
func (c *Cluster) Nodes() dynamic.ResourceInterface { return c.admin.Resource(coreResource("nodes")) }

// Pods acts on the default namespace's pods as the administrator.
func (c *Cluster) Pods() dynamic.ResourceInterface {
	return c.admin.Resource(coreResource("pods")).Namespace(accountNamespace)
}

// DisruptionBudgets acts on the default namespace's PodDisruptionBudgets as the administrator.
func (c *Cluster) DisruptionBudgets() dynamic.ResourceInterface {
	return c.admin.Resource(schema.GroupVersionResource{Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"}).Namespace(accountNamespace)
}
