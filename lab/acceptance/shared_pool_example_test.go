package acceptance

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestSharedPoolExample_Long(t *testing.T) {
	w := private(t, site.Options{})
	servers, inventory, passwords := map[string]*sim.Server{"r1": w.server("r1"), "r2": w.server("r2")}, "", ""
	for rack, server := range servers {
		inventory += fmt.Sprintf("%sn1 = { bmc_address = %q, username = %q, mac = %q, rack = %[1]q }, ", rack, server.BMCAddress(), server.Username, server.MAC)
		passwords += fmt.Sprintf("%sn1 = %q, ", rack, server.Password)
	}
	states := map[string]*workspace{}
	for _, name := range []string{"operator", "web", "batch"} {
		s := w.workspace()
		require.NoError(t, os.CopyFS(s.dir, os.DirFS("../../examples/shared-pool/"+name)))
		s.env = []string{"IRONIC_ENDPOINT=" + s.proxy.URL, fmt.Sprintf("TF_VAR_image={ url = %q, checksum = %q }", w.ImageURL, w.ImageChecksum)}
		states[name] = s
	}
	operator, web, batch := states["operator"], states["web"], states["batch"]
	operator.env = append(operator.env, "TF_VAR_servers={"+inventory+"}", "TF_VAR_bmc_passwords={"+passwords+"}")

	operator.expect(0, "apply", "-auto-approve")
	for _, run := range []running{web.start("apply", "-auto-approve"), batch.start("apply", "-auto-approve")} {
		finished := run.wait()
		require.Zero(t, finished.code, finished.raw)
	}
	assert.Equal(t, "infra/r1n1", web.state("host_claim.frontend").text("host"))
	assert.Equal(t, "infra/r2n1", batch.state("host_claim.worker").text("host"))
	assert.Contains(t, servers["r1"].Record().Writes[0].UserData, "hostname: frontend")
	for _, s := range []*workspace{operator, web, batch} {
		s.planExpecting(0)
	}
	for _, s := range []*workspace{web, batch, operator} {
		s.destroy()
	}
	assert.Zero(t, w.call("GET", "/nodes", nil).count("nodes"))
}
