package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// CertificateUser is who the cluster's client certificate signs in as.
const CertificateUser = "certificate-holder"

// User is a service account.
type User struct{ Name, Token string }

// AddUser makes a user who has no role.
func (c *Cluster) AddUser(ctx context.Context, account string) (User, error) {
	accounts := c.admin.Resource(coreResource("serviceaccounts")).Namespace(accountNamespace)
	if _, err := Create(ctx, accounts, fmt.Sprintf(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %q}}`, account)); err != nil {
		return User{}, err
	}
	request := fmt.Sprintf(`{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, metadata: {name: %q}, spec: {}}`, account)
	reply, err := Create(ctx, accounts, request, "token")
	if err != nil {
		return User{}, err
	}
	token, _, err := unstructured.NestedString(reply.Object, "status", "token")
	return User{Name: "system:serviceaccount:" + accountNamespace + ":" + account, Token: token}, err
}

// Rule allows verbs on Nodes: on those named, or on all.
type Rule struct{ Verbs, Nodes []string }

// Grant gives a user a role with one rule, and waits until that has taken effect.
func (c *Cluster) Grant(ctx context.Context, user string, rule Rule) error {
	role := fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
		metadata: {generateName: lab-}, rules: [{apiGroups: [""], resources: [nodes], verbs: [%s], resourceNames: [%s]}]}`,
		strings.Join(rule.Verbs, ", "), strings.Join(rule.Nodes, ", "))
	return c.GrantRole(ctx, user, role, rule)
}

// GrantRole binds a user to the ClusterRole in the manifest, and waits until it allows what the proof names.
func (c *Cluster) GrantRole(ctx context.Context, user, manifest string, proof Rule) error {
	rbac := func(resource string) dynamic.ResourceInterface {
		return c.admin.Resource(schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: resource})
	}
	role, err := Create(ctx, rbac("clusterroles"), manifest)
	if err != nil {
		return err
	}
	_, err = Create(ctx, rbac("clusterrolebindings"), fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
		metadata: {name: %[1]q}, roleRef: {kind: ClusterRole, name: %[1]q}, subjects: [{kind: User, name: %q}]}`, role.GetName(), user))
	if err != nil {
		return err
	}
	node := ""
	if len(proof.Nodes) > 0 {
		node = proof.Nodes[0]
	}
	reviews := c.admin.Resource(schema.GroupVersionResource{Group: "authorization.k8s.io", Version: "v1", Resource: "subjectaccessreviews"})
	return c.waitUntil(ctx, func(ctx context.Context) bool {
		review, err := Create(ctx, reviews, fmt.Sprintf(`{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview,
			spec: {user: %q, resourceAttributes: {resource: nodes, verb: %q, name: %q}}}`, user, proof.Verbs[0], node))
		if err != nil {
			return false
		}
		allowed, _, _ := unstructured.NestedBool(review.Object, "status", "allowed")
		return allowed
	})
}

// Create posts a manifest in YAML.
func Create(ctx context.Context, resource dynamic.ResourceInterface, manifest string, subresource ...string) (*unstructured.Unstructured, error) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &object.Object); err != nil {
		return nil, err
	}
	return resource.Create(ctx, &object, metav1.CreateOptions{}, subresource...)
}

// clientCertificate is self-signed, and so serves as the API server's client CA too.
func clientCertificate() (certificate, key string, err error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: CertificateUser}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return "", "", err
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})), err
}
