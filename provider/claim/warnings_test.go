package claim_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestAnImageThatIronicCannotUseGetsAWarning(t *testing.T) {
	p := plantest.New(t, claim.NewResource())
	warnings := func(changes plantest.Arguments) (summaries []string) {
		resp, err := p.Server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
			TypeName: p.TypeName, Config: p.Encode(plantest.ClaimArguments.With(changes).Value(t, p.State.Raw.Type())),
		})
		require.NoError(t, err)
		for _, diagnostic := range resp.Diagnostics {
			require.Equal(t, tfprotov6.DiagnosticSeverityWarning, diagnostic.Severity, diagnostic.Detail)
			summaries = append(summaries, diagnostic.Summary)
		}
		return summaries
	}
	for name, suffix := range map[string]string{"metal.raw.xz": ".xz", "disk.img.GZ": ".gz", "disk.bin.bz2?version=3": ".bz2"} {
		assert.Equal(t, []string{"Ironic does not unpack " + suffix + " images"}, warnings(plantest.ImageOf(name)))
	}
	assert.Equal(t, []string{"The image's URL has a password or a signature"}, warnings(plantest.ImageOf("disk.raw?signature=abc")))
	assert.Equal(t, []string{"Ironic refuses vdi images by default"},
		warnings(plantest.Arguments{"image": `{"url": "file:///images/disk.vdi", "format": "vdi"}`}))
	for _, changes := range []plantest.Arguments{
		plantest.ImageOf("disk.qcow2"), plantest.ImageOf("unpacked.gz/disk.raw"), plantest.ImageOf("disk.raw?from=disk.raw.xz"), plantest.NoImage,
		{"image": plantest.KnownAfterApply},
		{"image": `{"url": "oci://registry.example/disk:1.gz"}`},
		plantest.ImageOf("disk.raw.xz").With(plantest.Arguments{"custom_deploy": `{"method": "install_coreos"}`}),
	} {
		assert.Empty(t, warnings(changes), changes)
	}
}
