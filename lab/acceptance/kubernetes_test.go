package acceptance

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
)

// This file is how tests look at Kubernetes, and act on it behind the provider's back.

// documentedRole is all that the guide asks for.
var documentedRole = cluster.Rule{Verbs: []string{"get", "list", "patch"}}

type labelSet = map[string]string

func startCluster(t *testing.T) *cluster.Cluster {
	started, err := cluster.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(started.Close)
	return started
}

// kubeWorld is one test's view of a cluster, with a user of its own. Its Nodes' names start with the test's namespace.
type kubeWorld struct {
	*world
	cluster *cluster.Cluster
	user    cluster.User
	// audited counts the user's requests that have been looked at.
	audited int
}

func (w *world) on(c *cluster.Cluster, rules ...cluster.Rule) *kubeWorld {
	user, err := c.AddUser(w.t.Context(), w.namespace)
	require.NoError(w.t, err)
	k := &kubeWorld{world: w, cluster: c, user: user}
	for _, rule := range rules {
		k.grant(rule)
	}
	return k
}

func (k *kubeWorld) grant(rule cluster.Rule) {
	require.NoError(k.t, k.cluster.Grant(k.t.Context(), k.user.Name, rule))
}

// connected is a workspace that reaches the cluster by host and token, and can find no kubeconfig of the developer's.
func (k *kubeWorld) connected(program string) *workspace {
	s := k.workspaceWith(program, fmt.Sprintf("kubernetes = { host = %q, token = %q, cluster_ca_certificate = %q }",
		k.cluster.URL, k.user.Token, k.cluster.CA))
	s.env = []string{"KUBECONFIG=" + filepath.Join(s.dir, "ambient"), "HOME=" + s.dir}
	return s
}

// kubeconfig has the contexts "lab" and "expired".
func (k *kubeWorld) kubeconfig(current string) string {
	ca, _ := json.Marshal([]byte(k.cluster.CA))
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: %s
clusters: [{name: lab, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: lab, user: {token: %q}}, {name: expired, user: {token: expired-secret}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}, {name: expired, context: {cluster: lab, user: expired}}]
`, current, k.cluster.URL, ca, k.user.Token)
}

func (k *kubeWorld) nodeName(name string) string { return k.namespace + "-" + name }

func (k *kubeWorld) providerID(hostName string) string {
	return "metal3://" + k.id(hostName) + "/machine"
}

func (k *kubeWorld) addNode(name, providerID string, labels labelSet) {
	k.t.Helper()
	require.NoError(k.t, k.tryAddNode(name, providerID, labels))
}

func (k *kubeWorld) tryAddNode(name, providerID string, labels labelSet) error {
	made := &unstructured.Unstructured{Object: document{"apiVersion": "v1", "kind": "Node", "spec": map[string]any{"providerID": providerID}}}
	made.SetName(k.nodeName(name))
	made.SetLabels(labels)
	_, err := k.cluster.Nodes().Create(k.t.Context(), made, metav1.CreateOptions{})
	return err
}

func (k *kubeWorld) deleteNode(name string) error {
	return k.cluster.Nodes().Delete(k.t.Context(), k.nodeName(name), metav1.DeleteOptions{})
}

func (k *kubeWorld) labelsOf(name string) labelSet {
	k.t.Helper()
	found, err := k.cluster.Nodes().Get(k.t.Context(), k.nodeName(name), metav1.GetOptions{})
	require.NoError(k.t, err)
	return found.GetLabels()
}

// relabel is "kubectl label". Nil removes a label.
func (k *kubeWorld) relabel(name string, labels document) {
	k.t.Helper()
	patch, err := json.Marshal(document{"metadata": document{"labels": labels}})
	require.NoError(k.t, err)
	_, err = k.cluster.Nodes().Patch(k.t.Context(), k.nodeName(name), types.MergePatchType, patch, metav1.PatchOptions{})
	require.NoError(k.t, err)
}

// newRequests are the user's since the last look.
func (k *kubeWorld) newRequests() []cluster.Request {
	requests, err := k.cluster.Requests(k.user.Name)
	require.NoError(k.t, err)
	requests, k.audited = requests[k.audited:], len(requests)
	return requests
}

// patched names the Node of each write since the last look.
func (k *kubeWorld) patched() []string {
	names := []string{}
	for _, request := range k.newRequests() {
		if request.Verb != "list" {
			require.Equal(k.t, "patch", request.Verb)
			location, _, _ := strings.Cut(request.URI, "?")
			names = append(names, strings.TrimPrefix(path.Base(location), k.nodeName("")))
		}
	}
	return names
}

// labelSync is a block of one of the three kinds, for the test's namespace and the prefix example.com.
func (k *kubeWorld) labelSync(kind string, lines ...string) string {
	text := block(kind, "racks", append([]string{`prefixes = ["example.com"]`, fmt.Sprintf("namespace = %q", k.namespace)}, lines...)...)
	if kind != "node_labels" {
		text = strings.Replace(text, "resource", "data", 1)
	}
	return strings.Replace(text, "  name = \"racks\"\n", "", 1)
}

// hostRecord is the "extra" of a finished host, which costs far less to post than to apply.
func hostRecord(labels labelSet) document {
	return document{"baremetal": document{"version": 1, "manager": "elsewhere", "labels": labels}}
}

func rack(name string) labelSet { return labelSet{"example.com/rack": name} }

// rackedHost is a host in rack r1 that belongs to another state.
func (k *kubeWorld) rackedHost(name string) node {
	return k.byHand(k.namespace+"~"+name, nil, document{"extra": hostRecord(rack("r1"))})
}
