package node

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// An id that is accepted must survive each of the forms in which it is stored.
func FuzzID(f *testing.F) {
	for _, seed := range []string{"infra/r1n1", " r1n1.example\r\n", "a/b/c", "a~b", "/", "A/b", "a/b c", "é/x", "", strings.Repeat("a", spec.MaxNameLength)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if named, ok := spec.ParseNodeName(text); ok {
			require.Equal(t, text, named.NodeName())
		}
		id, err := spec.ParseID(text, "default")
		if err != nil {
			return
		}
		again, err := spec.ParseID(id.String(), "other")
		require.NoError(t, err)
		require.Equal(t, id, again)

		named, ok := spec.ParseNodeName(id.NodeName())
		require.True(t, ok && named == id && len(id.NodeName()) <= 255)

		kept, uid, ok := (&Node{Retired: true, RetiredReason: KeptReason(id, "some-uid")}).KeptFor()
		require.True(t, ok && kept == id && uid == "some-uid")
	})
}

func TestWhichImagesWereFlashedBeforeAFailure(t *testing.T) {
	job := Job{Flash: []spec.Component{spec.NewComponent("bios", "http://x/fw"), spec.NewComponent("bmc", "http://x/fw.missing")}}
	for problem, flashed := range map[string]int{
		"cannot fetch http://x/fw.missing": 1, "cannot fetch http://x/fw": 0, "step {'component': 'bmc', 'url': '******'} failed": 1, "timeout": 0,
	} {
		assert.Len(t, job.FlashedBefore(problem), flashed, problem)
	}
}

func TestALaterPowerErrorIsNotTheJobs(t *testing.T) {
	assert.Empty(t, (&Node{State: Manageable, LastError: "Failed to change power state to 'power on'"}).JobProblem())
}

func TestTenantViewHidesTheBMC(t *testing.T) {
	node := &Node{
		DriverInfo: spec.Settings{"redfish_address": "https://10.0.0.1:8443", "redfish_username": "root"},
		LastError:  "Unable to connect to https://10.0.0.1:8443/redfish/v1/Systems/1 Pool(host='10.0.0.1', port=8443)",
	}
	view := node.TenantView()
	assert.Equal(t, "Unable to connect to [BMC] Pool([BMC])", view.LastError)
	assert.Nil(t, view.DriverInfo)
}
