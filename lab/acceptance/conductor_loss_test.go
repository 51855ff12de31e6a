package acceptance

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// imageThatStalls serves the lab's image, but never answers the first request that arrives while the node is
// deploying. That keeps a conductor at work, holding the node's lock.
func imageThatStalls(n node) (imageURL string, stalled *atomic.Bool) {
	source, err := url.Parse(n.ImageURL)
	require.NoError(n.t, err)
	files := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: source.Scheme, Host: source.Host})
	stalled = &atomic.Bool{}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if !stalled.Load() && n.field("provision_state") == "deploying" && !stalled.Swap(true) {
			select {
			case <-request.Context().Done():
			case <-n.t.Context().Done():
			}
			return
		}
		files.ServeHTTP(reply, request)
	}))
	n.t.Cleanup(server.Close)
	return server.URL + source.Path, stalled
}

func TestAnInstallOutlivesItsConductor_Long(t *testing.T) {
	lab := private(t, site.Options{Database: site.MariaDB})
	// The cases take turns, since each needs the other conductor alive.
	for _, loss := range []struct {
		name              string
		atWork, restarted bool
	}{
		{name: "killed at work and restarted", atWork: true, restarted: true},
		{name: "killed at work and left down", atWork: true},
		{name: "killed while the agent writes and left down"},
	} {
		t.Run(loss.name, func(t *testing.T) {
			w := lab.sub(t)
			require.NoError(t, w.StartIronic(t.Context()))
			server, s, n := w.server("a"), w.workspace(), w.node("a")
			w.workspace().apply(host("a", server))

			imageURL, midway := w.ImageURL, func() bool { return n.field("deploy_step.step") == "write_image" && n.field("reservation") == "" }
			if loss.atWork {
				var stalled *atomic.Bool
				imageURL, stalled = imageThatStalls(n)
				midway = stalled.Load
			} else {
				server.SetFaults(sim.Faults{StallWrite: true})
			}
			claim := w.claim("web", image(imageURL, w.ImageChecksum))
			run := s.startApply(claim)
			w.eventually("the install to be under way", midway)
			conductor := n.field("conductor")
			require.NoError(t, w.KillConductor(conductor))
			if loss.restarted {
				require.NoError(t, w.StartConductor(t.Context(), conductor))
			} else {
				w.eventually("the other conductor to take over", func() bool { return n.field("conductor") != conductor })
			}
			server.SetFaults(sim.Faults{})

			first := run.wait()
			if loss.atWork {
				assert.Equal(t, 1, first.code, first.raw)
				assert.Contains(t, first.text, "conductor", "the error gives Ironic's reason")
				assert.Empty(t, server.Record().Writes)
			}
			s.converge(claim)
			assert.Equal(t, "provisioned", s.state("host_claim.web").text("provisioning_state"))
			record := server.Record()
			assert.Len(t, record.Writes, 1, first.raw)
			// A failed claim is replaced. Its install never started the machine, so the proof of the first erase still holds.
			assert.Equal(t, 1, record.Erases, first.raw)
			assert.Equal(t, sim.BootDisk, record.Boots[len(record.Boots)-1].Source)
		})
	}
}
