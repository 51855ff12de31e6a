package acceptance

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

var (
	build  tfcli.Build
	worlds atomic.Int64
)

func TestMain(m *testing.M) { os.Exit(runTests(m)) }

func runTests(m *testing.M) int {
	dir, err := os.MkdirTemp("", "baremetal-acceptance")
	if err == nil {
		defer os.RemoveAll(dir) //nolint:errcheck // only a temporary folder would be left
		build, err = tfcli.NewBuild(context.Background(), dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer closeSharedSites()
	return m.Run()
}

// world is one test's view of a site. Its namespace keeps it apart from other tests on the same Ironic.
type world struct {
	*site.Site
	t         *testing.T
	namespace string
}

var notInNamespace = regexp.MustCompile(`[^a-z0-9]+`)

func newWorld(t *testing.T, lab *site.Site) *world {
	name := notInNamespace.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "")
	return &world{Site: lab, t: t, namespace: fmt.Sprintf("%.12s%d", name, worlds.Add(1))}
}

// shared runs the test in parallel with others, on an Ironic that they share.
func shared(t *testing.T) *world {
	t.Helper()
	return sharedOn(t, setup{})
}

// private is for a test that stops Ironic, sets it up differently, or counts all its nodes.
func private(t *testing.T, options site.Options) *world {
	t.Helper()
	t.Parallel()
	lab, err := site.Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(lab.Close)
	return newWorld(t, lab)
}

// sub is the same site for a subtest, in a namespace of its own.
func (w *world) sub(t *testing.T) *world { return newWorld(t, w.Site) }

// id is the id of an object in the test's namespace.
func (w *world) id(name string) string { return w.namespace + "/" + name }

// slowServer takes long enough over an overwrite for a poll to see that step, as any real server does.
func (w *world) slowServer(name string) *sim.Server {
	return w.AddServerWith(w.namespace+"-"+name, sim.Hardware{OverwriteTime: sim.VisibleOverwrite})
}

func (w *world) server(name string) *sim.Server { return w.AddServer(w.namespace + "-" + name) }
