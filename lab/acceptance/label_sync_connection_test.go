package acceptance

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// viaAliases reads the cluster once through each kubernetes attribute, all in one run of the CLI.
func (k *kubeWorld) viaAliases(s *workspace, attributes map[string]string) string {
	var text strings.Builder
	for alias, attribute := range attributes {
		fmt.Fprintf(&text, "provider \"baremetal\" {\nalias = %q\nendpoint = %q\nkubernetes = %s\n}\n", alias, s.proxy.URL, attribute)
		text.WriteString(strings.Replace(k.labelSync("node_sync", "provider = baremetal."+alias), "racks", alias, 1))
	}
	return text.String()
}

func everyWayToConnect(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	require.NoError(t, c.Grant(t.Context(), cluster.CertificateUser, documentedRole))
	k.rackedHost("a")
	k.addNode("a", k.providerID("a"), nil)
	s := k.connected("tofu")
	s.writeFile("ambient", k.kubeconfig("lab"))
	s.writeFile("named", k.kubeconfig("expired"))
	ways := map[string]string{
		"ambient":  "null",
		"context":  `{ config_path = "~/named", config_context = " lab " }`,
		"override": fmt.Sprintf(`{ config_path = "named", token = "%s\r\n" }`, k.user.Token),
		"insecure": fmt.Sprintf(`{ host = " %s/ ", token = %q, insecure = true }`, strings.TrimPrefix(c.URL, "https://"), k.user.Token),
		"certificate": fmt.Sprintf(`{ host = %q, cluster_ca_certificate = %q, client_certificate = %q, client_key = %q }`,
			c.URL, strings.ReplaceAll(c.CA, "\n", "\r\n"), c.ClientCertificate, c.ClientKey),
	}
	s.apply(k.viaAliases(s, ways))
	for alias := range ways {
		assert.Equal(t, k.id("a"), s.state("data.node_sync."+alias).text("nodes."+k.nodeName("a")+".host"), alias)
	}

	pod := k.connected("tofu")
	k.putInPod(pod)
	pod.provider = append(pod.provider, "kubernetes = null")
	pod.apply(k.labelSync("node_labels"))
	assert.Equal(t, rack("r1"), k.labelsOf("a"))
}

// putInPod gives the CLI what a pod has: two variables, and the test's own service account mounted under /var/run.
func (k *kubeWorld) putInPod(s *workspace) {
	s.writeFile("token", k.user.Token)
	s.writeFile("ca.crt", k.cluster.CA)
	s.writeFile("pod", fmt.Sprintf("#!/bin/sh\nexec bwrap --dev-bind / / --tmpfs /run --ro-bind . /run/secrets/kubernetes.io/serviceaccount -- '%s' \"$@\"\n", s.cli.Path))
	server, err := url.Parse(k.cluster.URL)
	require.NoError(k.t, err)
	s.env = append(s.env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port())
	s.cli.Path = filepath.Join(s.dir, "pod")
	require.NoError(k.t, os.Chmod(s.cli.Path, 0o700))
}

func connectionErrorsNameTheCause(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c)
	s := k.connected("tofu")
	s.writeFile("named", k.kubeconfig("expired"))
	output := s.planFails(k.viaAliases(s, map[string]string{
		"none":      "null",
		"absent":    `{ config_path = "absent" }`,
		"context":   `{ config_path = "named", config_context = "typo" }`,
		"expired":   `{ config_path = "named" }`,
		"roleless":  `{ config_path = "named", config_context = "lab" }`,
		"untrusted": fmt.Sprintf(`{ host = %q }`, c.URL),
	}))
	for _, cause := range []string{
		"No cluster is configured", "absent: no such file", `context "typo" does not exist`, "did not accept the credentials",
		"needs get, list and patch on nodes", "Set the provider's kubernetes.cluster_ca_certificate", "failed to list the Nodes at " + c.URL,
	} {
		assert.Contains(t, output, cause)
	}
	assert.NotContains(t, output, "expired-secret")
	assert.NotContains(t, output, k.user.Token)

	k.newRequests()
	s.writeFile("ambient", k.kubeconfig("lab"))
	s.planFails(k.viaAliases(s, map[string]string{"host": fmt.Sprintf(`{ host = %q, insecure = true }`, c.URL)}))
	assert.Empty(t, k.newRequests(), "a host gets no credentials from a kubeconfig that was not asked for")

	closed, release, err := site.ReserveAddress(t.Context())
	require.NoError(t, err)
	defer release()
	s.provider = append(s.provider, fmt.Sprintf("kubernetes = { host = %q }", closed))
	output = s.applyFails(k.labelSync("node_labels", `timeouts = { create = "2s" }`))
	assert.Contains(t, output, "connection refused")
	assert.Contains(t, output, "this plan cannot show which labels will change")
	assert.Contains(t, output, "Label sync of example.com ran out of time")
	assert.Nil(t, s.instance("node_labels.racks"))
}

// slowToStart stands in front of a cluster as its load balancer does, and hangs up on the first connections.
func slowToStart(t *testing.T, c *cluster.Cluster, refusals int64) (address string, connections *atomic.Int64) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	connections = &atomic.Int64{}
	relay := func(client net.Conn) {
		defer client.Close() //nolint:errcheck // hanging up is the point
		if connections.Add(1) <= refusals {
			return
		}
		if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "https://")); err == nil {
			go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
			_, _ = io.Copy(client, server)
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return "https://" + listener.Addr().String(), connections
}

func clusterComesInTheSameApply(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	k.rackedHost("a")
	k.addNode("a", k.providerID("a"), nil)
	address, connections := slowToStart(t, c, 3)
	s := k.connected("terraform")
	s.provider = append(s.provider, fmt.Sprintf("kubernetes = { host = terraform_data.cluster.output, token = var.token, cluster_ca_certificate = %q }", c.CA))
	s.env = append(s.env, "TF_VAR_token="+k.user.Token, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	created := fmt.Sprintf("variable \"token\" { ephemeral = true }\nresource \"terraform_data\" \"cluster\" { input = %q }", address)

	assert.Contains(t, s.planFails(created, k.labelSync("node_sync")), "The connection to Kubernetes is not known yet")
	output := s.plan(created, k.labelSync("node_labels"), k.labelSync("node_sync", "depends_on = [baremetal_node_labels.racks]"))
	assert.Zero(t, connections.Load())
	output += s.expect(0, "apply", "saved.plan")
	assert.Equal(t, rack("r1"), k.labelsOf("a"))
	assert.Equal(t, "true", s.state("data.node_sync.racks").text("in_sync"))

	require.Contains(t, s.readFile("trace.log"), "label sync of example.com: patch 1 Node")
	for name, text := range map[string]string{"output": output, "state": s.readFile("terraform.tfstate"), "log": s.readFile("trace.log")} {
		assert.False(t, strings.Contains(text, k.user.Token), "the token is in the %s", name)
	}
}

func badLabelSyncInputFailsAtPlan(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c)
	s := k.connected("tofu")
	causes := map[string]string{
		`["kubernetes.io"]`: `"kubernetes.io" holds Kubernetes' own labels`, `["Example.com"]`: `write "example.com"`,
		`[]`: "at least one prefix", `[null]`: "cannot be null", `[for i in range(101) : "p${i}"]`: "the limit is 100",
	}
	var blocks []string
	for prefixes := range causes {
		kind := []string{"node_labels", "node_sync", "labels"}[len(blocks)%3]
		blocks = append(blocks, strings.Replace(k.labelSync(kind, "prefixes = "+prefixes), "racks", fmt.Sprint("bad", len(blocks)), 1))
	}
	output := s.planFails(blocks...)
	for _, cause := range causes {
		assert.Contains(t, output, cause)
	}

	s.writeFile("content", k.kubeconfig("lab"))
	output = s.planFails(k.viaAliases(s, map[string]string{
		"empty":   `{ host = "" }`,
		"content": `{ config_path = file("content") }`,
		"bearer":  `{ token = "Bearer x" }`,
		"plain":   fmt.Sprintf(`{ host = %q, token = "x" }`, strings.Replace(c.URL, "https", "http", 1)),
		"base64":  fmt.Sprintf(`{ cluster_ca_certificate = base64encode(%q) }`, c.CA),
		"both":    fmt.Sprintf(`{ insecure = true, cluster_ca_certificate = %q }`, c.CA),
		"half":    `{ client_key = "x" }`,
	}))
	for _, cause := range []string{"This is empty", "not its content", `without "Bearer"`, "only over TLS", "base64decode()", "set only one", "go together"} {
		assert.Contains(t, output, cause)
	}
	assert.NotContains(t, output, k.user.Token)
	assert.Empty(t, k.newRequests())
}
