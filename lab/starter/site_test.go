package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter/startertest"
)

// running is a site on loopback, and a client that knows only what `make site` has printed.
type running struct {
	t        *testing.T
	make     startertest.Make
	printed  string
	wait     func() error
	exported map[string]string
}

// newMake names a folder that a shell would misread unless it is quoted.
func newMake(t *testing.T) startertest.Make {
	return startertest.Make{Repository: "../..", Site: filepath.Join(t.TempDir(), "Ann's site; 100%"), Bin: t.TempDir()}
}

// firstRun brings a kernel and a ramdisk of its own. No server boots here, and building the real ones takes minutes.
func firstRun(t *testing.T) []string {
	file := filepath.Join(t.TempDir(), "kernel")
	require.NoError(t, os.WriteFile(file, []byte("never booted"), 0o644))
	return []string{"ADDRESS=127.0.0.1", "API_PORT=" + freePort(t), "HTTP_PORT=" + freePort(t), "KERNEL=" + file, "RAMDISK=" + file}
}

func freePort(t *testing.T) string {
	address, release, err := site.ReserveAddress(t.Context())
	require.NoError(t, err)
	t.Cleanup(release)
	return address[strings.LastIndex(address, ":")+1:]
}

func startSite(t *testing.T, m startertest.Make, variables ...string) *running {
	printed, wait, err := m.Start(t.Context(), variables...)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := m.Run(context.WithoutCancel(t.Context()), "site-stop")
		assert.NoError(t, err)
	})
	exports := regexp.MustCompile(`(?m)^  export .*$`).FindAllString(printed, -1)
	shell := exec.CommandContext(t.Context(), "sh", "-ec", strings.Join(exports, "\n")+"\nenv")
	shell.Env = []string{"PATH=" + os.Getenv("PATH")}
	environment, err := shell.Output()
	require.NoError(t, err)
	r := &running{t: t, make: m, printed: printed, wait: wait, exported: map[string]string{}}
	for line := range strings.Lines(string(environment)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		r.exported[name] = value
	}
	return r
}

func (r *running) run(target string, variables ...string) string {
	output, err := r.make.Run(r.t.Context(), target, variables...)
	require.NoError(r.t, err)
	return output
}

func (r *running) stop() {
	r.run("site-stop")
	require.NoError(r.t, r.wait())
}

// request sends no credentials if password is empty.
func (r *running) request(method, url, password, body string) (status int, answer string) {
	authority, err := os.ReadFile(r.exported["IRONIC_CA_CERT"])
	require.NoError(r.t, err)
	trusted := x509.NewCertPool()
	require.True(r.t, trusted.AppendCertsFromPEM(authority))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	request, err := http.NewRequestWithContext(r.t.Context(), method, url, strings.NewReader(body))
	require.NoError(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-OpenStack-Ironic-API-Version", "1.82")
	if password != "" {
		request.SetBasicAuth(r.exported["IRONIC_USERNAME"], password)
	}
	response, err := client.Do(request)
	require.NoError(r.t, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(content)
}

func (r *running) nodesURL() string { return r.exported["IRONIC_ENDPOINT"] + "/v1/nodes" }

func (r *running) enrol(name string) {
	status, answer := r.request(http.MethodPost, r.nodesURL(), r.exported["IRONIC_PASSWORD"], `{"driver": "redfish", "name": "`+name+`"}`)
	require.Equal(r.t, http.StatusCreated, status, answer)
}

func (r *running) nodes() string {
	status, answer := r.request(http.MethodGet, r.nodesURL(), r.exported["IRONIC_PASSWORD"], "")
	require.Equal(r.t, http.StatusOK, status, answer)
	return answer
}

// refusal returns the one line with which a target fails. make adds a line of its own.
func refusal(t *testing.T, m startertest.Make, target string, variables ...string) string {
	output, err := m.Run(t.Context(), target, variables...)
	require.Error(t, err, output)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	require.Len(t, lines, 2, output)
	return lines[0]
}

func permissions(t *testing.T, path string) os.FileMode {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestSiteIsSafeAsItComes(t *testing.T) {
	t.Parallel()
	variables := firstRun(t)
	r := startSite(t, newMake(t), variables...)
	folder := starter.Site{Dir: r.make.Site}
	settings, err := folder.Settings()
	require.NoError(t, err)
	password := r.exported["IRONIC_PASSWORD"]

	assert.Contains(t, r.printed, "0 problems, 0 warnings")
	assert.NotContains(t, r.printed, password)
	assert.Equal(t, os.FileMode(0o700), permissions(t, folder.Dir))
	assert.Equal(t, os.FileMode(0o600), permissions(t, folder.Path(starter.PasswordFile)))
	for _, wrong := range []string{"", "wrong"} {
		status, _ := r.request(http.MethodGet, r.nodesURL(), wrong, "")
		assert.Equal(t, http.StatusUnauthorized, status, "with the password %q", wrong)
	}
	r.enrol("first")

	// The ports are free on every other address, which they would not be if the site listened on all.
	for _, port := range variables[1:3] {
		_, number, _ := strings.Cut(port, "=")
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:"+number)
		require.NoError(t, err)
		require.NoError(t, listener.Close())
	}

	require.NoError(t, os.WriteFile(filepath.Join(folder.ImagesDir(settings), "os.raw"), []byte("a system"), 0o644))
	_, image := r.request(http.MethodGet, settings.ImagesURL()+"os.raw", "", "")
	assert.Equal(t, "a system", image)

	assert.Contains(t, r.run("site"), "The site is running.", "a second run leaves it alone")
	assert.Contains(t, r.nodes(), "first")

	other := r.make
	other.Site = filepath.Join(t.TempDir(), "other")
	assert.Contains(t, refusal(t, other, "site", variables...), "of 127.0.0.1 is taken")
	assert.NoDirExists(t, other.Site)
	r.stop()
}

func TestSiteIsBackedUpAndRestored_Long(t *testing.T) {
	t.Parallel()
	r := startSite(t, newMake(t), firstRun(t)...)
	backup := filepath.Join(t.TempDir(), "site.zip")
	r.enrol("before")
	r.run("site-backup", "FILE="+backup)
	r.enrol("after")
	assert.Equal(t, os.FileMode(0o600), permissions(t, backup))
	assert.Contains(t, refusal(t, r.make, "site-backup", "FILE="+backup), "exists")
	assert.Contains(t, refusal(t, r.make, "site-restore", "FILE="+backup), "stop it first")
	r.stop()

	whole, err := os.ReadFile(backup)
	require.NoError(t, err)
	whole[len(whole)/2] ^= 0xff
	require.NoError(t, os.WriteFile(backup+".damaged", whole, 0o600))
	assert.Contains(t, refusal(t, r.make, "site-restore", "FILE="+backup+".damaged"), "nothing was changed")

	again := startSite(t, r.make)
	assert.Equal(t, r.exported, again.exported)
	assert.Contains(t, again.nodes(), "after")
	again.stop()

	require.NoError(t, ironicd.RemoveDatabase(filepath.Join(r.make.Site, "ironic", ironicd.DatabaseFile)))
	assert.Contains(t, refusal(t, r.make, "site"), "is missing")

	elsewhere := r.make
	elsewhere.Site = filepath.Join(t.TempDir(), "elsewhere")
	for _, m := range []startertest.Make{r.make, elsewhere} {
		_, err := m.Run(t.Context(), "site-restore", "FILE="+backup)
		require.NoError(t, err)
		restored := startSite(t, m)
		// The first client still has the right password and authority.
		assert.Contains(t, r.nodes(), "before")
		assert.NotContains(t, r.nodes(), "after")
		restored.stop()
	}
}

func TestSiteRestartsForAChangeOnlyWhileIdle_Long(t *testing.T) {
	t.Parallel()
	r := startSite(t, newMake(t), firstRun(t)...)
	r.enrol("infra~r1n1")
	setState := func(values string) {
		installed, _, err := starter.Prepare(t.Context())
		require.NoError(t, err)
		const script = `import sqlite3, sys
with sqlite3.connect("ironic.sqlite", timeout=60) as database: database.execute("UPDATE nodes SET " + sys.argv[1])`
		require.NoError(t, installed.Sandbox(filepath.Join(r.make.Site, "ironic")).Run(t.Context(), "python3", "-c", script, values))
	}
	newPort := "API_PORT=" + freePort(t)

	setState("provision_state = 'clean wait', target_provision_state = 'available'")
	assert.Contains(t, refusal(t, r.make, "site", newPort), "Ironic is working on infra/r1n1")
	assert.Contains(t, r.run("site-backup"), "Ironic was working on infra/r1n1")

	setState("provision_state = 'clean failed'")
	moved := startSite(t, r.make, newPort)
	require.NoError(t, r.wait())
	assert.NotEqual(t, r.nodesURL(), moved.nodesURL())
	assert.Contains(t, moved.nodes(), "r1n1")
	moved.stop()

	require.NoError(t, os.WriteFile(filepath.Join(r.make.Site, starter.LocalConfigFile), []byte("[DEFAULT]\nenabled_hardware_types = nonesuch\n"), 0o600))
	assert.Contains(t, refusal(t, r.make, "site"), "nonesuch")
}
