package datacenter_test

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/imageserver"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// withModelImages keeps the client's questions about images off the network.
type withModelImages struct {
	*ironic.Client
	images *imageserver.Checker
}

func (c withModelImages) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	if q, isImage := q.(step.CheckImage); isImage {
		check, err := c.images.Check(ctx, q)
		seen.Image = &check
		return err
	}
	return c.Client.Answer(ctx, q, seen)
}

func serve(t *testing.T, d *datacenter.Datacenter) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, err := d.RoundTrip(r)
		if err != nil {
			return
		}
		defer reply.Body.Close() //nolint:errcheck // it is in memory
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.StatusCode)
		_, _ = io.Copy(w, reply.Body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheRealClientTakesAMachineThroughItsLife(t *testing.T) {
	for name, profile := range map[string]datacenter.Profile{"stock": datacenter.Stock(), "metal3": datacenter.Metal3()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := time.Now()
			d := datacenter.New(datacenter.Config{Profile: profile, Now: func() time.Time { return start.Add(100 * time.Since(start)) }})
			m, client := d.AddMachine("a"), ironic.New(ironic.Config{Endpoint: serve(t, d)})
			loop := core.Reconciler{Ironic: withModelImages{client, &imageserver.Checker{Transport: d}}, Backoff: core.DefaultBackoff()}
			reach := func(goal step.Goal) *node.Node {
				t.Helper()
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				outcome, failure := loop.Run(ctx, goal)
				require.Nil(t, failure)
				return outcome.Seen.Node
			}

			bmc, err := ironic.ParseBMC(m.BMCAddress())
			require.NoError(t, err)
			bmc.DriverInfo[bmc.UsernameKey()] = datacenter.Username
			n := reach(host.Spec{
				ID: spec.ID{Namespace: "infra", Name: "a"}, Manager: "test", BootMAC: m.MACs[0], BootMode: spec.UEFI,
				Cleaning: spec.CleanFull, Inspection: spec.InspectAgent, Power: spec.Power{RebootMode: spec.Soft},
				Access: host.Access{
					HasBMC: true, Driver: bmc.Driver, Interfaces: bmc.Interfaces, Preferred: bmc.Preferred, DriverInfo: bmc.DriverInfo,
					Secrets: spec.Settings{bmc.PasswordKey(): datacenter.Password},
				},
			}.Goal())
			require.Len(t, n.Host.Hardware.Storage, 2)

			first, second := d.AddImage("first.raw"), d.AddImage("second.raw")
			web := claim.Spec{
				ID: spec.ID{Namespace: "infra", Name: "web"}, UID: "6f1c0a52-3b0e-4d1a-9c55-0d6f3a7e2b11", InstallID: "first", Manager: "test",
				Selector: spec.Selector{Namespace: "infra"}, Workload: spec.Workload{URL: first.URL, Checksum: first.Digest},
				ReprovisionMode: spec.ByRebuild, Power: spec.Power{Online: new(true), RebootMode: spec.Soft}, MayMove: true,
			}
			web.Permit = web.UpdatePermit(nil)
			n = reach(web.Goal())
			assert.Equal(t, first.URL, m.State().Running.System.ImageURL)
			m.WriteData("web")

			web.HostUUID, web.MayMove, web.InstallID = n.UUID, false, "second"
			web.Prior, web.Workload = web.Record(n), spec.Workload{URL: second.URL, Checksum: second.Digest}
			web.Permit = web.UpdatePermit(n)
			n = reach(web.Goal())
			state := m.State()
			assert.Equal(t, second.URL, state.Running.System.ImageURL)
			assert.Same(t, state.Running.System, state.Disks[0].System)
			assert.Equal(t, []string{"web"}, state.Disks[1].Owners, "a rebuild keeps the data disk")

			web.Prior, web.Permit = web.Record(n), web.ReleasePermit(n)
			reach(web.ReleaseGoal())
			for _, disk := range m.State().Disks {
				assert.Empty(t, disk.Owners)
				assert.Nil(t, disk.System)
			}
		})
	}
}
