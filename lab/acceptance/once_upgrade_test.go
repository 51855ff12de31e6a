package acceptance

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

var recordRebuildWith = flag.String("record-rebuild", "", "first record an interrupted rebuild with the build in this folder, which is named after its version")

const (
	// rebuildFolder has a folder for each release, with what that release left when it was killed during a rebuild: its
	// configuration, its state, and every write since the host's enrolment. The last write is the request for the rebuild.
	rebuildFolder = "testdata/interrupted_rebuild"
	writesFile    = "writes.json"
	// rebuildImages is the same in every run, as the state and the records hold the images' URLs. It is a loopback
	// address that nothing else in the lab uses.
	rebuildImages    = "127.0.0.87:16386"
	rebuildNamespace = "interrupted"
)

type recordedWrite struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Body   json.RawMessage `json:"body,omitempty"`
}

func TestARebuildThatAnEarlierVersionBeganEndsOnce(t *testing.T) {
	base := shared(t)
	base.serveImagesAt(rebuildImages)
	base.addRecordedImage("old")
	base.addRecordedImage("new")
	// run gives each case the same names, which are in the records.
	run := func(name string, test func(*world, *sim.Server)) {
		t.Run(name, func(t *testing.T) {
			w := base.sub(t)
			server := w.server("a")
			w.namespace = rebuildNamespace
			defer w.node("a").lose()
			test(w, server)
		})
	}
	if *recordRebuildWith != "" {
		run("record", (*world).recordInterruptedRebuild)
	}
	for _, version := range []string{"0.1.0", "0.2.0"} {
		run(version+" announced", announcedRebuildRuns(version))
		run(version+" requested", requestedRebuildIsNotRepeated(version))
	}
}

const newImage = "http://" + rebuildImages + "/images/new.raw"

func announcedRebuildRuns(version string) func(*world, *sim.Server) {
	return func(w *world, server *sim.Server) {
		s, writes := w.interruptedRebuild(version, server)
		w.replay(writes[:len(writes)-1])
		require.Len(w.t, server.Record().Writes, 1)

		// The host was not inspected, and neither release recorded the root disk, so the claim must name it.
		assert.Contains(w.t, s.applyFails(), diskNotKnown)
		s.writeFile("disk_override.tf", "resource \"baremetal_host_claim\" \"web\" {\n"+onFirstDisk(server)+"\n}\n")
		s.writeFile("main.tf", strings.Replace(s.readFile("main.tf"), "checksum =", "precheck = false, checksum =", 1))
		assert.Contains(w.t, s.converge(), rebuildNotice)
		assert.Equal(w.t, []string{"rebuild"}, acceptedVerbs(s.proxy))
		assert.Len(w.t, server.Record().Writes, 2)
		assert.Equal(w.t, newImage, server.Disks()[0].Content)
	}
}

func requestedRebuildIsNotRepeated(version string) func(*world, *sim.Server) {
	return func(w *world, server *sim.Server) {
		s, writes := w.interruptedRebuild(version, server)
		const reinstall = anyLoss + `|may reinstall|install_id = \S+ -> \(known after apply\)`
		request := writes[len(writes)-1]
		w.replay(writes[:len(writes)-1])
		server.SetFaults(sim.Faults{StallAgent: true})
		w.call(request.Method, request.Path, request.Body)
		w.node("a").await("wait call-back")
		assert.NotRegexp(w.t, reinstall, s.plan(), "while Ironic is at it")
		server.SetFaults(sim.Faults{})
		w.node("a").await("active")
		require.Equal(w.t, newImage, server.Disks()[0].Content)
		before := server.Record()

		assert.NotRegexp(w.t, reinstall, s.converge())
		assert.Empty(w.t, acceptedVerbs(s.proxy))
		assert.Equal(w.t, before, server.Record())
		assert.Equal(w.t, newImage, s.state("host_claim.web").text("image.url"))
	}
}

// addRecordedImage serves the bytes whose digest the recording has. They hold no partition table, so the precheck refuses them.
func (w *world) addRecordedImage(name string) (checksum string) {
	content := make([]byte, 64<<10)
	copy(content, "lab file "+name+".raw\n")
	w.AddFile(name+".raw", content)
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func (w *world) serveImagesAt(address string) {
	var listener net.Listener
	w.eventually("another run of this test to leave "+address, func() bool {
		listener, _ = new(net.ListenConfig).Listen(w.t.Context(), "tcp", address)
		return listener != nil
	})
	files, err := url.Parse(w.ImageURL)
	require.NoError(w.t, err)
	front := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: files.Scheme, Host: files.Host}),
	}}
	front.Start()
	w.t.Cleanup(front.Close)
}

// placeholders stand in the recorded writes for what differs from one simulated server to the next.
func placeholders(server *sim.Server) map[string]string {
	return map[string]string{"{BMC}": server.RedfishURL(), "{MAC}": server.MAC, "{PASSWORD}": server.Password}
}

// interruptedRebuild is the recorded workspace, and the writes that bring Ironic to where it was.
func (w *world) interruptedRebuild(version string, server *sim.Server) (s *workspace, writes []recordedWrite) {
	s = w.workspace()
	require.NoError(w.t, os.CopyFS(s.dir, os.DirFS(filepath.Join(rebuildFolder, version))))
	encoded := s.readFile(writesFile)
	for placeholder, actual := range placeholders(server) {
		encoded = strings.ReplaceAll(encoded, placeholder, actual)
	}
	require.NoError(w.t, json.Unmarshal([]byte(encoded), &writes))
	return s, writes
}

var (
	claimRecordData = regexp.MustCompile(`"data": "([\w-]+)"`)
	pendingSince    = regexp.MustCompile(`"pending_since":"[^"]*"`)
)

// replay sends each write as it was, but for the node's time in a claim's record, which it reads anew as 0.1.0 did.
func (w *world) replay(writes []recordedWrite) {
	n := w.node("a")
	for _, write := range writes {
		body := string(write.Body)
		if data := claimRecordData.FindStringSubmatch(body); data != nil {
			record, err := base64.RawURLEncoding.DecodeString(data[1])
			require.NoError(w.t, err)
			record = pendingSince.ReplaceAll(record, fmt.Appendf(nil, `"pending_since":%q`, n.field("provision_updated_at")))
			body = strings.Replace(body, data[1], base64.RawURLEncoding.EncodeToString(record), 1)
		}
		if body == "" {
			w.call(write.Method, write.Path, nil)
		} else {
			w.call(write.Method, write.Path, json.RawMessage(body))
		}
		n.awaitRest()
	}
}

// workspaceOfBuild uses the provider's binary in a folder, in place of today's.
func (w *world) workspaceOfBuild(folder string, providerLines ...string) *workspace {
	s := w.workspace(providerLines...)
	config, err := os.ReadFile(build.Config)
	require.NoError(w.t, err)
	s.writeFile("cli.tfrc", strings.ReplaceAll(string(config), filepath.Dir(build.Binary), folder))
	s.cli, err = tfcli.Build{Config: filepath.Join(s.dir, "cli.tfrc")}.CLI(w.t.Context(), "tofu")
	require.NoError(w.t, err)
	return s
}

func (w *world) recordInterruptedRebuild(server *sim.Server) {
	operator, s := w.workspaceOfBuild(*recordRebuildWith), w.workspaceOfBuild(*recordRebuildWith)
	claim := func(name string) string {
		checksum := w.addRecordedImage(name)
		return w.claim("web", image("http://"+rebuildImages+"/images/"+name+".raw", checksum))
	}
	operator.apply(host("a", server, noCleaning))
	s.apply(claim("old"))
	s.configure(claim("new")).killAfter(asksFor("rebuild"), autoApply...)
	w.node("a").awaitRest()

	var writes []recordedWrite
	for _, proxy := range []*faultproxy.Proxy{operator.proxy, s.proxy} {
		for _, request := range acceptedWrites(proxy) {
			for placeholder, actual := range placeholders(server) {
				request.Body = strings.ReplaceAll(request.Body, actual, placeholder)
			}
			if request.Path == "/v1/nodes" {
				// Ironic chose the UUID, and the state has it.
				request.Body = fmt.Sprintf(`{"uuid":%q,%s`, w.node("a").field("uuid"), request.Body[1:])
			}
			writes = append(writes, recordedWrite{request.Method, strings.TrimPrefix(request.Path, "/v1"), json.RawMessage(request.Body)})
		}
	}
	encoded, err := json.MarshalIndent(writes, "", "  ")
	require.NoError(w.t, err)
	s.writeFile(writesFile, string(encoded)+"\n")
	folder := filepath.Join(rebuildFolder, filepath.Base(*recordRebuildWith))
	require.NoError(w.t, os.MkdirAll(folder, 0o755))
	for _, name := range []string{"main.tf", stateFile, writesFile} {
		require.NoError(w.t, os.WriteFile(filepath.Join(folder, name), []byte(s.readFile(name)), 0o644))
	}
}
