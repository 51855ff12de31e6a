package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnImageThatIronicCannotUseGetsAWarning(t *testing.T) {
	p := newPlanner(t, newClaimResource())
	warnings := func(changes arguments) (summaries []string) {
		resp, err := p.server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
			TypeName: p.typeName, Config: p.encode(claimArguments.with(changes).value(t, p.state.Raw.Type())),
		})
		require.NoError(t, err)
		for _, diagnostic := range resp.Diagnostics {
			require.Equal(t, tfprotov6.DiagnosticSeverityWarning, diagnostic.Severity, diagnostic.Detail)
			summaries = append(summaries, diagnostic.Summary)
		}
		return summaries
	}
	for name, suffix := range map[string]string{"metal.raw.xz": ".xz", "disk.img.GZ": ".gz", "disk.bin.bz2?signature=abc": ".bz2"} {
		assert.Equal(t, []string{"Ironic does not unpack " + suffix + " images"}, warnings(imageOf(name)))
	}
	assert.Equal(t, []string{"Ironic refuses vdi images by default"},
		warnings(arguments{"image": `{"url": "file:///images/disk.vdi", "format": "vdi"}`}))
	for _, changes := range []arguments{
		imageOf("disk.qcow2"), imageOf("unpacked.gz/disk.raw"), imageOf("disk.raw?from=disk.raw.xz"), noImage,
		{"image": knownAfterApply},
		{"image": `{"url": "oci://registry.example/disk:1.gz"}`},
		imageOf("disk.raw.xz").with(arguments{"custom_deploy": `{"method": "install_coreos"}`}),
	} {
		assert.Empty(t, warnings(changes), changes)
	}
}
