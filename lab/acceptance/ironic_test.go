package acceptance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// This file is how tests look at Ironic, and act on it behind the provider's back.

func (w *world) request(method, path string, body any) (int, document) {
	w.t.Helper()
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		require.NoError(w.t, err)
		content = bytes.NewReader(encoded)
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), longestRun)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, w.Endpoint+"/v1"+path, content)
	require.NoError(w.t, err)
	request.Close = true // Ironic may close an idle connection just as a write goes out on it
	request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close() //nolint:errcheck // it has been read
	var reply document
	_ = json.NewDecoder(response.Body).Decode(&reply) // many replies have no body
	return response.StatusCode, reply
}

// call expects success, and waits out a lock or a full worker pool.
func (w *world) call(method, path string, body any) (reply document) {
	w.t.Helper()
	var status int
	w.eventually("Ironic to take "+method+" "+path, func() bool {
		status, reply = w.request(method, path, body)
		return status != http.StatusServiceUnavailable && !strings.Contains(reply.text("error_message"), "is locked")
	})
	require.Less(w.t, status, 300, "%s %s: %v", method, path, reply)
	return reply
}

// eventually bounds a wait generously. It measures nothing.
func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// node is a node in Ironic, by its name or UUID.
type node struct {
	*world
	ref string
}

// node is the node of a host in the test's namespace.
func (w *world) node(hostName string) node { return node{w, w.namespace + "~" + hostName} }

// byHand creates a node as a person would. With no server it is fake hardware.
func (w *world) byHand(name string, server *sim.Server, fields document) node {
	w.t.Helper()
	body := document{"name": name, "driver": "fake-hardware"}
	if server != nil {
		body["driver"], body["boot_interface"] = "redfish", "redfish-virtual-media"
		body["driver_info"] = document{
			"redfish_address": server.RedfishURL(), "redfish_system_id": server.SystemPath(),
			"redfish_username": server.Username, "redfish_password": server.Password,
		}
	}
	for field, content := range fields {
		body[field] = content
	}
	made := node{w, w.call("POST", "/nodes", body).text("uuid")}
	if server != nil {
		w.call("POST", "/ports", document{"node_uuid": made.ref, "address": server.MAC})
	}
	return made
}

func (n node) path() string { return "/nodes/" + n.ref }

func (n node) get() document {
	n.t.Helper()
	return n.call("GET", n.path(), nil)
}

func (n node) field(path string) string {
	n.t.Helper()
	return n.get().text(path)
}

// instanceInfoBesidePast is instance_info without the host's past, which stays on a free host.
func (n node) instanceInfoBesidePast() document {
	info := n.get().object("instance_info")
	delete(info, "baremetal_past")
	return info
}

func (n node) exists() bool {
	status, _ := n.request("GET", n.path(), nil)
	return status == http.StatusOK
}

func (n node) set(path string, value any) {
	n.t.Helper()
	n.call("PATCH", n.path(), []document{{"op": "add", "path": path, "value": value}})
}

func (n node) unset(path string) {
	n.t.Helper()
	n.call("PATCH", n.path(), []document{{"op": "remove", "path": path}})
}

func (n node) maintain(reason string) {
	n.call("PUT", n.path()+"/maintenance", document{"reason": reason})
}

// lose deletes the node, whatever its state, without touching the machine.
func (n node) lose() {
	n.maintain("about to be lost")
	n.call("DELETE", n.path(), nil)
}

// move sends a verb, with any further fields of the request, and waits for a state.
func (n node) move(verb, state string, more ...document) {
	n.t.Helper()
	body := document{}
	if len(more) > 0 {
		body = more[0]
	}
	body["target"] = verb
	n.call("PUT", n.path()+"/states/provision", body)
	var found document
	n.eventually(n.ref+" to be "+state, func() bool {
		found = n.get()
		arrived := found.text("provision_state") == state || found.text("target_provision_state") == ""
		return arrived && found.text("reservation") == ""
	})
	require.Equal(n.t, state, found.text("provision_state"), found.text("last_error"))
}

func (n node) await(state string) {
	n.t.Helper()
	n.eventually(n.ref+" to be "+state, func() bool {
		_, found := n.request("GET", n.path(), nil)
		return found.text("provision_state") == state && found.text("reservation") == ""
	})
}

func (n node) power(target string) {
	n.t.Helper()
	n.call("PUT", n.path()+"/states/power", document{"target": target})
	n.eventually(target, func() bool {
		found := n.get()
		return found.text("power_state") == target && found.text("reservation") == ""
	})
}

func (n node) macs() []string {
	reply, macs := n.call("GET", "/ports?node_uuid="+n.field("uuid"), nil), []string{}
	for i := range reply.count("ports") {
		macs = append(macs, reply.text("ports."+strconv.Itoa(i)+".address"))
	}
	return macs
}

// explainFailure logs the node and Ironic's last lines about it if the test has failed, since the site will be gone.
func (n node) explainFailure() {
	if !n.t.Failed() {
		return
	}
	text, _ := os.ReadFile(n.LogPath()) // without it there is only less to show
	logLast := func(count int, wanted func(line string) bool) {
		lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !wanted(line) })
		n.t.Log(strings.Join(lines[max(0, len(lines)-count):], "\n"))
	}
	logLast(20, func(line string) bool { return strings.Contains(line, " ERROR ") })
	_, found := n.request(http.MethodGet, n.path(), nil)
	n.t.Log(found)
	// Polls and heartbeats would crowd out the lines that tell what happened.
	uuid := cmp.Or(found.text("uuid"), n.ref)
	logLast(30, func(line string) bool { return strings.Contains(line, uuid) && !strings.Contains(line, "/v1/") })
	logLast(10, func(line string) bool { return strings.Contains(line, uuid) && strings.Contains(line, "/v1/") })
}
