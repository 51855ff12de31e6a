package sim

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/mockup"
)

func replayed(t *testing.T, oddities ...mockup.Oddity) *Server {
	recording, err := LoadRecording(mockup.New(oddities...).Files())
	require.NoError(t, err)
	server := Start(Options{Name: "a", Number: 1, Hardware: Hardware{Recording: recording}})
	t.Cleanup(server.Close)
	return server
}

// ask gives the server's BMC one request, past its login.
func ask(server *Server, method, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	server.resources.ServeHTTP(reply, httptest.NewRequestWithContext(context.Background(), method, "http://127.0.0.1:1"+path, strings.NewReader(body)))
	return reply
}

func TestARecordingMayStartAtItsServiceRoot(t *testing.T) {
	tree := mockup.New()
	short, err := fs.Sub(tree.Files(), "redfish/v1")
	require.NoError(t, err)
	recording, err := LoadRecording(short)
	require.NoError(t, err)
	assert.Equal(t, []string{"Example One", tree.MAC}, []string{recording.Model(), recording.BootMAC()})
}

func TestAFolderThatIsNoServerIsRefused(t *testing.T) {
	_, err := LoadRecording(fstest.MapFS{"notes.txt": {}})
	assert.ErrorContains(t, err, "service root")
	_, err = LoadRecording(mockup.New(func(tree *mockup.Tree) { tree.Set(mockup.System, `{"Actions": {}}`) }).Files())
	assert.ErrorContains(t, err, "no server to switch on")
}

func TestAReplayLinksOnlyToItself(t *testing.T) {
	server := replayed(t, func(tree *mockup.Tree) {
		tree.Set(mockup.System, `{"Oem": {"Links": ["https://bmc.example:8443/redfish/v1/A", "//vendor.example/B"]}}`)
	})
	assert.Contains(t, ask(server, http.MethodGet, mockup.System, "").Body.String(), `["http://127.0.0.1:1/redfish/v1/A","http://127.0.0.1:1/B"]`)
}

func TestAReplayShowsThePresentPowerAndSettings(t *testing.T) {
	server := replayed(t, mockup.LinksInAnotherCase)
	ask(server, http.MethodPatch, mockup.BIOS+"/Pending", `{"Attributes": {"AssetTag": "r1"}}`)
	assert.Contains(t, ask(server, http.MethodGet, "/redfish/v1/systems/1/bios/", "").Body.String(), `"AssetTag":"none"`)

	ask(server, http.MethodPost, mockup.System+"/Actions/Reset", `{"ResetType": "On"}`)
	assert.Contains(t, ask(server, http.MethodGet, mockup.System, "").Body.String(), `"PowerState":"On"`)
	assert.Contains(t, ask(server, http.MethodGet, mockup.BIOS, "").Body.String(), `"AssetTag":"r1"`)
}

func TestAReplayRefusesWhatTheRecordedBMCWould(t *testing.T) {
	const pending = mockup.BIOS + "/Pending"
	for _, test := range []struct {
		oddity              mockup.Oddity
		path, body, refusal string
	}{
		{mockup.SettingLockedByProfile, pending, `{"Attributes": {"CStates": "On"}}`, "read only"},
		{mockup.SettingLockedByProfile, pending, `{"Attributes": {"CStates": "On", "Profile": "Custom"}}`, ""},
		{mockup.SettingLockedByProfile, pending, `{"Attributes": {"Profile": "Slow"}}`, "acceptable values"},
		{mockup.UntypedSettings, pending, `{"Attributes": {"QuietBoot_0001": 0}}`, "different type"},
		{mockup.UntypedSettings, pending, `{"Attributes": {"Missing": 0}}`, "valid properties"},
		{mockup.NoLastingBootOverride, mockup.System, `{"Boot": {"BootSourceOverrideEnabled": "Continuous"}}`, "acceptable values"},
	} {
		reply := ask(replayed(t, test.oddity), http.MethodPatch, test.path, test.body)
		assert.Equal(t, test.refusal == "", reply.Code == http.StatusNoContent, test.body)
		assert.Contains(t, reply.Body.String(), test.refusal)
	}
}

func TestTheAgentBehindAReplayFindsOnlyTheRecordedPCIBus(t *testing.T) {
	found := func(server *Server, collectors string) []object {
		report := server.inspectionReport(&medium{parameters: map[string]string{"ipa-inspection-collectors": collectors}})
		devices, _ := server.asRecorded(report)["pci_devices"].([]object)
		return devices
	}
	withGPU := replayed(t, mockup.GPUInVendorsList)
	assert.Equal(t, []object{{"vendor_id": "10de", "product_id": "20b0", "class": "030200", "bus": "0000:01:00.0"}}, found(withGPU, "pci-devices"))
	assert.Empty(t, found(withGPU, "default"))
	assert.Empty(t, found(replayed(t), "pci-devices"))
}
