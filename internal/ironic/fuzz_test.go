package ironic

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// An address that is accepted must come back from the node that it describes as one that means the same.
func FuzzBMCAddress(f *testing.F) {
	for _, seed := range []string{
		"192.0.2.1", "2001:db8::1", " ipmi://bmc.example:6230?privilegelevel=operator\r\n", "ipmi:192.0.2.1", "libvirt://192.0.2.1:6233/",
		"redfish-virtualmedia+http://[2001:db8::1]:8000/redfish/v1/Systems/1", "IDRAC-VirtualMedia://bmc/redfish/v1/Systems/System.Embedded.1/",
		"redfish://admin:hunter2@bmc/", "redfish://bmc:99999", "https://bmc", "redfish+://", "://", "[fe80::1%eth0]", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		bmc, err := ParseBMC(address)
		if err != nil {
			require.Zero(t, bmc)
			return
		}
		again, err := ParseBMC(Address(&node.Node{Driver: bmc.Driver, Interfaces: bmc.Interfaces, DriverInfo: bmc.DriverInfo}))
		require.NoError(t, err)
		require.Equal(t, bmc.Driver, again.Driver)
		require.Equal(t, bmc.DriverInfo, again.DriverInfo)
	})
}

// Whatever is stored on a node, it decodes, and the core can decide on it. One that is unreadable is never written to.
func FuzzStoredRecords(f *testing.F) {
	id := spec.ID{Namespace: "web", Name: "a"}
	for _, host := range []string{
		`{"version": 1, "manager": "default", "registered": true, "labels": {"rack": "r1"}, "hardware": {"storage": [{"name": "/dev/sda"}]}}`,
		`{"version": 1, "manager": "default", "preparation": {"raid": {}, "job": {"raid": {}}, "components": [{}]}, "servicing": {"failed": {}}}`,
		`{"version": 2}`, `{"version": 1, "manager": 7}`, `{"version": 1}`, `"somebody else's"`, `[]`, `null`,
	} {
		for _, record := range []string{
			`{"id": {"namespace": "web", "name": "a"}, "uid": "u", "installed": {"id": "i"}, "pending": {}, "power": {"reboot_phase": "x"}}`,
			`{"uid": "u", "phase": "ejecting", "failure": {}}`, `{"uid": 7}`, `{}`, `{`,
		} {
			f.Add([]byte(host), []byte(record), true)
		}
		f.Add([]byte(host), []byte(host), false)
	}
	f.Fuzz(func(t *testing.T, h, record []byte, encoded bool) {
		if encoded {
			record, _ = json.Marshal(storedOpaque{versioned: newRevision(), Data: base64.RawURLEncoding.EncodeToString(record)})
		}
		n := (&Client{}).decodeNode(nodeJSON{
			UUID: "n", Name: "web~a", State: node.Active, Power: node.PowerOn, Driver: "redfish", InstanceUUID: id.Binding(),
			Extra: object{extraKey: h}, InstanceInfo: object{claimKey: record, dataImageKey: record},
		})
		n.Status("")
		claim := claim.Spec{ID: id, UID: "u", HostUUID: "n", Manager: "default", Prior: &node.ClaimRecord{ID: id, UID: "u"}, Permit: step.AnyLoss}
		claim.Conditions(n)
		want := host.Spec{ID: id, UUID: "n", Manager: "default", Access: host.Access{Driver: "redfish"}}
		image := dataimage.Spec{Host: id, UID: "u", HostUUID: "n", URL: "http://192.0.2.1/a.iso"}
		hold := hold.Spec{Host: id, HostUUID: "n", Key: "fence"}
		n.Traits = append(n.Traits, "CUSTOM_BAREMETAL_HOLD_FENCE")
		for _, goal := range []step.Goal{
			want.Goal(), want.RemovalGoal(), claim.Goal(), claim.ReleaseGoal(), image.Goal(), image.RemovalGoal(), hold.Goal(), hold.LiftGoal(),
		} {
			if forecast := core.Foresee(goal, step.Observed{Node: n}); n.Unreadable != "" {
				require.Empty(t, forecast.Steps, goal.Object)
			}
		}
	})
}

// Only a 404 in Ironic's own shape may mean that a node is missing, and no reason carries SQL, which quotes values.
func FuzzErrorBody(f *testing.F) {
	for _, seed := range []string{
		`{"error_message": "{\"faultstring\": \"Node a could not be found.\", \"debuginfo\": null}"}`,
		`{"error_message": "{\"code\": 406, \"title\": \"Not Acceptable\", \"description\": \"Version 1.999 was requested\"}"}`,
		`{"error_message": "{\"faultstring\": \"Data too long [SQL: UPDATE nodes SET driver_info=hunter2]\\nTraceback\"}"}`,
		`{"error": {"message": "Incorrect username or password", "code": 401}}`, `{"error_message": 7}`, `<html>not found</html>`, `null`, ``,
	} {
		for _, status := range []uint16{401, 404, 409, 500, 503} {
			f.Add(status, []byte(seed))
		}
	}
	client := New(Config{Endpoint: "http://127.0.0.1:6385"})
	f.Fuzz(func(t *testing.T, status uint16, body []byte) {
		failure := client.classifyReply(int(status), body)
		require.NotEmpty(t, strings.TrimSpace(failure.Reason))
		require.NotContains(t, failure.Reason, "[SQL:")
		if failure.Kind == NotFound {
			require.True(t, status == http.StatusNotFound && json.Valid(body))
		}
	})
}
