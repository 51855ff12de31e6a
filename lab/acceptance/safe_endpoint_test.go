package acceptance

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestGoingBackFromAWrongEndpointConverges_Long(t *testing.T) {
	w := shared(t)
	empty, err := site.Start(t.Context(), site.Options{})
	require.NoError(t, err)
	closeEmpty := sync.OnceFunc(empty.Close)
	t.Cleanup(closeEmpty)

	s := w.workspace(fmt.Sprintf("manager = %q", w.namespace))
	servers := map[string]*sim.Server{"held": w.server("held"), "disc": w.server("disc"), "sick": w.server("sick")}
	blocks := []string{
		hold("fence", "${baremetal_host_claim.held.host}"),
		dataImage("cfg", "${baremetal_host_claim.disc.host}", w.ISOURL),
		rescue("host = baremetal_host_claim.sick.host", isoURL(w.ISOURL)),
		w.admittingWeb(), block("namespace", w.namespace), `resource "baremetal_manager" "this" {}`,
	}
	for name, server := range servers {
		blocks = append(blocks, host(name, server, noCleaning), w.claim(name, after(name), w.onHost(name)))
	}
	s.converge(blocks...)
	records := func() map[string]sim.Record {
		found := map[string]sim.Record{}
		for name, server := range servers {
			// Ironic ejects every medium when it adopts a system. The ISOs go in again, and the rescue boots its own anew.
			record := server.Record()
			if record.Media = nil; name == "sick" {
				record.Boots, record.PowerOffs = nil, nil
			}
			found[name] = record
		}
		return found
	}
	before, right := records(), s.provider

	for _, mistake := range [][]string{{"apply", "-auto-approve", "-refresh-only"}, {"apply", "-auto-approve"}} {
		s.provider = append(right[:len(right):len(right)], fmt.Sprintf("endpoint = %q", empty.Endpoint))
		output := s.configure().run(mistake...).raw
		for _, address := range []string{"power_hold.fence", "data_image.cfg", "rescue.fix", "host_deploy_policy.web", "namespace." + w.namespace, "manager.this"} {
			assert.NotNil(t, s.instance(address), address)
		}
		require.Equal(t, before, records(), output)

		s.provider = right
		output = s.converge()
		require.Equal(t, before, records(), output)
		assert.Equal(t, "true", s.state("rescue.fix").text("active"), output)
		assert.Equal(t, "true", s.state("data_image.cfg").text("attached"), output)
	}

	closeEmpty() // it has the held machine as off, and its power sync would switch that off again
	output := s.apply(blocks[3:]...)
	for name, server := range servers {
		boots := server.Record().Boots
		assert.True(t, server.PoweredOn(), "%s: %s", name, output)
		assert.Equal(t, sim.BootDisk, boots[len(boots)-1].Source, name)
	}
}
