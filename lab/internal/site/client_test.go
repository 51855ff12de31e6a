package site_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	// patience bounds a wait generously. It measures nothing.
	patience     = 4 * time.Minute
	pollInterval = 250 * time.Millisecond
)

type object = map[string]any

// ironic drives a site's Ironic by plain HTTP, and fails the test on any surprise.
type ironic struct {
	t     *testing.T
	lab   *site.Site
	login *site.Credentials
}

func (c ironic) try(method, path string, body any) (int, []byte) {
	c.t.Helper()
	var encoded bytes.Buffer
	if body != nil {
		require.NoError(c.t, json.NewEncoder(&encoded).Encode(body))
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.lab.Endpoint+"/v1"+path, &encoded)
	require.NoError(c.t, err)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	if c.login != nil {
		request.SetBasicAuth(c.login.Username, c.login.Password)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return response.StatusCode, content
}

// call expects success, and waits out the lock of a heartbeat or a power sync.
func (c ironic) call(method, path string, body any) []byte {
	c.t.Helper()
	status, content := c.try(method, path, body)
	for deadline := time.Now().Add(patience); status == http.StatusConflict && time.Now().Before(deadline); time.Sleep(pollInterval) {
		status, content = c.try(method, path, body)
	}
	require.Less(c.t, status, 300, "%s %s: %s", method, path, content)
	return content
}

type nodeState struct {
	UUID        string `json:"uuid"`
	Parent      string `json:"parent_node"`
	State       string `json:"provision_state"`
	Target      string `json:"target_provision_state"`
	TargetPower string `json:"target_power_state"`
	Reservation string `json:"reservation"`
	LastError   string `json:"last_error"`

	DeployInterface string `json:"deploy_interface"`
}

type node struct {
	ironic
	path string
}

func (c ironic) create(fields object) node {
	c.t.Helper()
	var created nodeState
	require.NoError(c.t, json.Unmarshal(c.call(http.MethodPost, "/nodes", fields), &created))
	return node{c, "/nodes/" + created.UUID}
}

// enrol adds a server and takes its node to manageable.
func (c ironic) enrol(name string, fields object) (*sim.Server, node) {
	c.t.Helper()
	return c.enrolWith(name, sim.Hardware{}, fields)
}

func (c ironic) enrolWith(name string, hardware sim.Hardware, fields object) (*sim.Server, node) {
	c.t.Helper()
	server := c.lab.AddServerWith(name, hardware)
	n := c.create(redfishNode(server, fields))
	n.move("manage", "manageable", nil)
	return server, n
}

func redfishNode(server *sim.Server, fields object) object {
	all := object{
		"name": server.Name, "driver": "redfish", "boot_interface": "redfish-virtual-media", "raid_interface": "redfish",
		"driver_info": object{
			"redfish_address": server.RedfishURL(), "redfish_system_id": server.SystemPath(),
			"redfish_username": server.Username, "redfish_password": server.Password,
		},
	}
	for name, value := range fields {
		all[name] = value
	}
	return all
}

func (n node) set(path string, value any) {
	n.t.Helper()
	n.call(http.MethodPatch, n.path, []object{{"op": "add", "path": path, "value": value}})
}

func (n node) state() (state nodeState) {
	n.t.Helper()
	require.NoError(n.t, json.Unmarshal(n.call(http.MethodGet, n.path, nil), &state))
	return state
}

// history keeps the errors that a power-off or a power sync clears from last_error.
func (n node) history() string {
	n.t.Helper()
	return string(n.call(http.MethodGet, n.path+"/history?detail=true", nil))
}

// await waits until the node is unlocked in the given state.
func (n node) await(want string) nodeState {
	n.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		state := n.state()
		idle := state.Reservation == "" && state.TargetPower == ""
		if idle && state.State == want {
			return state
		}
		if idle && state.LastError != "" || time.Now().After(deadline) {
			require.FailNow(n.t, "the node did not become "+want, "%+v", state)
		}
	}
}

func (n node) move(verb, want string, request object) nodeState {
	n.t.Helper()
	body := object{"target": verb}
	for name, value := range request {
		body[name] = value
	}
	n.call(http.MethodPut, n.path+"/states/provision", body)
	return n.await(want)
}

func (n node) power(target string) nodeState {
	n.t.Helper()
	n.call(http.MethodPut, n.path+"/states/power", object{"target": target})
	return n.await(n.state().State)
}
