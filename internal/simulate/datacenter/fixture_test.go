package datacenter_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// site is a model on a clock that the test moves.
type site struct {
	*datacenter.Datacenter
	t   testing.TB
	now time.Time
}

func newSite(t testing.TB, config datacenter.Config) *site {
	s := &site{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	config.Now = func() time.Time { return s.now }
	s.Datacenter = datacenter.New(config)
	return s
}

func (s *site) wait(d time.Duration) { s.now = s.now.Add(d) }

func (s *site) request(method, path, body string) *http.Request {
	r, err := http.NewRequestWithContext(s.t.Context(), method, datacenter.Endpoint+"/v1"+path, strings.NewReader(body))
	require.NoError(s.t, err)
	return r
}

func (s *site) begin(method, path, body string) *datacenter.Exchange {
	exchange, err := s.Begin("tester", s.request(method, path, body))
	require.NoError(s.t, err)
	return exchange
}

func (s *site) finish(exchange *datacenter.Exchange) (status int, body map[string]any) {
	reply := exchange.Finish()
	defer reply.Body.Close() //nolint:errcheck // it is in memory
	if content, _ := io.ReadAll(reply.Body); len(content) > 0 {
		require.NoError(s.t, json.Unmarshal(content, &body))
	}
	return reply.StatusCode, body
}

func (s *site) must(method, path, body string) map[string]any {
	s.t.Helper()
	status, reply := s.finish(s.begin(method, path, body))
	require.Less(s.t, status, 300, "%s %s: %v", method, path, reply)
	return reply
}

func (s *site) node(name string) map[string]any { return s.must("GET", "/nodes/"+name, "") }

func (s *site) set(name, path, value string) {
	s.t.Helper()
	s.must("PATCH", "/nodes/"+name, fmt.Sprintf(`[{"op": "add", "path": %q, "value": %s}]`, path, value))
}

// start sends a verb. more is further fields of the request.
func (s *site) start(name, verb string, more ...string) {
	s.t.Helper()
	s.must("PUT", "/nodes/"+name+"/states/provision", "{"+strings.Join(append(more, fmt.Sprintf(`"target": %q`, verb)), ",")+"}")
}

// move sends a verb, and returns the state in which it ends.
func (s *site) move(name, verb string, more ...string) any {
	s.t.Helper()
	s.start(name, verb, more...)
	for range 1000 {
		if s.wait(time.Second); !s.Busy() {
			break
		}
	}
	return s.node(name)["provision_state"]
}

// steps is the clean_steps of a request, from names such as "deploy.erase_devices".
func steps(names ...string) string {
	for i, name := range names {
		kind, step, _ := strings.Cut(name, ".")
		names[i] = fmt.Sprintf(`{"interface": %q, "step": %q}`, kind, step)
	}
	return `"clean_steps": [` + strings.Join(names, ",") + "]"
}

// manageable adds a machine, and a node with the same name.
func (s *site) manageable(name string, disks ...datacenter.Disk) *datacenter.Machine {
	m := s.AddMachine(name, disks...)
	s.must("POST", "/nodes", fmt.Sprintf(`{"name": %q, "driver": "redfish", "boot_interface": "redfish-virtual-media", "driver_info": {
		"redfish_address": "http://%s", "redfish_username": %q, "redfish_password": %q}}`, name, m.Address(), datacenter.Username, datacenter.Password))
	require.Equal(s.t, "manageable", s.move(name, "manage"))
	return m
}

func (s *site) chooseImage(name string, image datacenter.Image) {
	s.set(name, "/instance_info/image_source", `"`+image.URL+`"`)
	s.set(name, "/instance_info/image_checksum", `"`+image.Digest+`"`)
}

// active adds a machine that runs a system, whose owner "old" has written to its disks.
func (s *site) active(name string, disks ...datacenter.Disk) *datacenter.Machine {
	m := s.manageable(name, disks...)
	s.move(name, "provide")
	s.chooseImage(name, s.AddImage("os.raw"))
	require.Equal(s.t, "active", s.move(name, "active"))
	m.WriteData("old")
	return m
}

// holding says for each disk whether it has anybody's bytes.
func holding(m *datacenter.Machine) (held []bool) {
	for _, disk := range m.State().Disks {
		held = append(held, len(disk.Owners) > 0)
	}
	return held
}
