package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

func TestTestingModulesExample(t *testing.T) {
	t.Parallel()
	for program, file := range map[string]string{"tofu": "tests/main.tofutest.hcl", tools.RecentTerraform: "tests/main.tftest.hcl"} {
		t.Run(program, func(t *testing.T) {
			s := offline(t, program)
			s.copyExample("testing-modules")
			require.NoError(t, os.CopyFS(filepath.Join(s.dir, "tests"), os.DirFS(examplesFolder+"/testing-modules/tests")))

			output := s.expect(0, "test")
			assert.Contains(t, output, file+"... pass")
			assert.Contains(t, output, "1 passed, 0 failed")
			assert.NotContains(t, output, "Error", "OpenTofu reports success after a teardown that failed")

			s.writeFile(file, strings.Replace(s.readFile(file), "redfish://", "https://", 1))
			assert.Contains(t, s.expect(1, "test"), `"https" is not a BMC scheme`, "the provider validates under a mock")
		})
	}
}
