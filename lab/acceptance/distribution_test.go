package acceptance

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

// newcomer is a user with an empty home folder.
type newcomer struct {
	t    *testing.T
	home string
	env  []string
}

func newNewcomer(t *testing.T) newcomer {
	n := newcomer{t: t, home: filepath.Join(t.TempDir(), "a home")}
	require.NoError(t, os.Mkdir(n.home, 0o755))
	// Go's caches are shared, or every dependency would be fetched and compiled again.
	kept := []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV", "GOFLAGS", "GOTOOLCHAIN", "CGO_ENABLED"}
	values, err := exec.CommandContext(t.Context(), "go", append([]string{"env"}, kept...)...).Output()
	require.NoError(t, err)
	for i, value := range strings.Split(string(values), "\n")[:len(kept)] {
		n.env = append(n.env, kept[i]+"="+value)
	}
	offline := serve(t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		t.Errorf("installing must need no network, and something asked for %s", request.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	n.env = append(n.env, "HOME="+n.home, "GOBIN="+filepath.Join(n.home, "bin"), "PATH="+os.Getenv("PATH"), "HTTPS_PROXY="+offline, "GOPROXY=off", "CHECKPOINT_DISABLE=1")
	// Go's telemetry would write to the home folder after the test has removed it.
	n.run(n.home, "go", "telemetry", "off")
	return n
}

func (n newcomer) run(dir, program string, arguments ...string) string {
	n.t.Helper()
	command := exec.CommandContext(n.t.Context(), program, arguments...)
	command.Dir, command.Env = dir, n.env
	output, err := command.CombinedOutput()
	require.NoError(n.t, err, "%s %s\n%s", program, arguments, output)
	return string(output)
}

// clone is by git URL, from a repository that holds the checkout as it stands. It has no tag and no remote.
func (n newcomer) clone() string {
	origin, clone := filepath.Join(n.t.TempDir(), "origin.git"), filepath.Join(n.t.TempDir(), "clone")
	n.run(n.home, "git", "init", "--bare", origin)
	for _, arguments := range [][]string{{"add", "--all"}, {"commit", "--message", "Snapshot"}} {
		n.run("../..", "git", append([]string{
			"-c", "user.name=lab", "-c", "user.email=lab@example.com", "--git-dir", origin, "--work-tree", ".",
		}, arguments...)...)
	}
	n.run(n.home, "git", "clone", "file://"+origin, clone)
	n.run(clone, "git", "remote", "remove", "origin")
	return clone
}

// enrols runs both CLIs with no settings of the lab's.
func (n newcomer) enrols(w *world, version string) {
	for _, program := range []string{"tofu", "terraform"} {
		s := w.workspaceWith(program).configure(fakeHost("a"))
		assert.Contains(n.t, n.run(s.dir, s.cli.Path, "init", "-no-color"), "Installed terraformproviderbaremetal/baremetal v"+version)
		n.run(s.dir, s.cli.Path, "apply", "-auto-approve")
		assert.True(n.t, w.node("a").exists())
		n.run(s.dir, s.cli.Path, "destroy", "-auto-approve")
		assert.False(n.t, w.node("a").exists())
	}
}

func TestInstallFromAClone_Long(t *testing.T) {
	w := shared(t)
	clone, user := newNewcomer(t).clone(), newNewcomer(t)
	user.run(clone, "make", "install", "VERSION=1.2.3")
	assert.Equal(t, "baremetal version 1.2.3\n", user.run(user.home, filepath.Join(user.home, "bin", "baremetal"), "--version"))
	user.enrols(w, "1.2.3")
}

func TestInstallFromAZip_Long(t *testing.T) {
	w := shared(t)
	goreleaser, err := tools.Path(t.Context(), "goreleaser")
	require.NoError(t, err)
	clone, user := newNewcomer(t).clone(), newNewcomer(t)
	user.run(clone, "make", "dist", "VERSION=1.2.3", "QUICK=1", "GORELEASER="+goreleaser)
	assert.Empty(t, user.run(clone, "git", "status", "--porcelain"))
	const prefix = "terraform-provider-baremetal_1.2.3_"
	name := prefix + runtime.GOOS + "_" + runtime.GOARCH + ".zip"
	read := func(path ...string) []byte {
		content, err := os.ReadFile(filepath.Join(append([]string{clone}, path...)...))
		require.NoError(t, err)
		return content
	}
	assert.ElementsMatch(t, []string{
		fmt.Sprintf("%x  %s", sha256.Sum256(read("dist", name)), name),
		fmt.Sprintf("%x  %smanifest.json", sha256.Sum256(read("terraform-registry-manifest.json")), prefix),
	}, strings.Split(strings.TrimSpace(string(read("dist", prefix+"SHA256SUMS"))), "\n"))
	archive, err := zip.OpenReader(filepath.Join(clone, "dist", name))
	require.NoError(t, err)
	var files []string
	for _, file := range archive.File {
		files = append(files, file.Name)
	}
	require.NoError(t, archive.Close())
	assert.ElementsMatch(t, []string{"terraform-provider-baremetal_v1.2.3", "LICENSE", "README.md"}, files)
	user.run(user.home, "tar", "-xzf", filepath.Join(clone, "dist", "baremetal_1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"))
	assert.Equal(t, "baremetal version 1.2.3\n", user.run(user.home, filepath.Join(user.home, "baremetal"), "--version"))

	for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		mirror := filepath.Join(user.home, ".terraform.d", "plugins", registry, "terraformproviderbaremetal", "baremetal")
		require.NoError(t, os.MkdirAll(mirror, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(mirror, name), read("dist", name), 0o644))
	}
	user.enrols(w, "1.2.3")
}
