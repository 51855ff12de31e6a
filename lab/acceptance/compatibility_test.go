package acceptance

import (
	"encoding/json"
	"flag"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

var newSnapshot = flag.String("snapshot", "", "first record a state and Ironic's records as those of this version")

const (
	snapshotsFolder = "testdata/compatibility"
	stateFile       = "terraform.tfstate"
	// snapshotBMC is the same in every run, as a host's record holds a digest of it. It is a loopback address that
	// nothing else in the lab uses.
	snapshotBMC = "127.0.0.86:16385"
)

// ironicDump is what Ironic's API showed.
type ironicDump struct {
	Nodes      []document `json:"nodes"`
	Ports      []document `json:"ports"`
	PortGroups []document `json:"portgroups,omitempty"`
	Chassis    []document `json:"chassis"`
}

func TestEarlierVersionsStatePlansNoChange(t *testing.T) {
	t.Parallel()
	if *newSnapshot != "" {
		require.True(t, t.Run("record", func(t *testing.T) { recordSnapshot(t, filepath.Join(snapshotsFolder, *newSnapshot)) }))
	}
	states, err := filepath.Glob(filepath.Join(snapshotsFolder, "*", stateFile))
	require.NoError(t, err)
	require.NotEmpty(t, states)
	for _, state := range states {
		folder := filepath.Dir(state)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			w, server := snapshotSite(t)
			var dump ironicDump
			encoded, err := os.ReadFile(filepath.Join(folder, "ironic.json"))
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(encoded, &dump))
			w.load(dump, server)

			for program, registry := range map[string]string{tools.RecentTerraform: "registry.terraform.io", "tofu": "registry.opentofu.org"} {
				s := w.snapshotWorkspace(program, server)
				require.NoError(t, os.CopyFS(s.dir, os.DirFS(folder)))
				s.writeFile(stateFile, strings.ReplaceAll(s.readFile(stateFile), "registry.terraform.io", registry))
				output := s.planExpecting(0)
				assert.Equal(t, 1, strings.Count(output, "Warning:"), "only the development overrides deserve one: %s", output)
				s.planExpecting(0, "-refresh=false") // which rests on the old private state
			}
		})
	}
}

// snapshotSite is an empty Ironic, and one server that answers at snapshotBMC.
func snapshotSite(t *testing.T) (*world, *sim.Server) {
	var listener net.Listener
	(&world{t: t}).eventually("another run of this test to leave "+snapshotBMC, func() bool {
		listener, _ = new(net.ListenConfig).Listen(t.Context(), "tcp", snapshotBMC)
		return listener != nil
	})
	front := httptest.NewUnstartedServer(nil)
	require.NoError(t, front.Listener.Close())
	front.Listener = listener
	t.Cleanup(front.Close)

	lab, err := site.Start(t.Context(), site.Options{})
	require.NoError(t, err)
	t.Cleanup(lab.Close)
	server := lab.AddServer("server")
	target, err := url.Parse(server.RedfishURL())
	require.NoError(t, err)
	front.Config.Handler = httputil.NewSingleHostReverseProxy(target)
	front.Start()
	return newWorld(t, lab), server
}

func (w *world) snapshotWorkspace(program string, server *sim.Server) *workspace {
	s := w.workspaceWith(program)
	s.env = []string{"IRONIC_ENDPOINT=" + s.proxy.URL, "TF_VAR_bmc_password=" + server.Password}
	return s
}

func recordSnapshot(t *testing.T, folder string) {
	w, server := snapshotSite(t)
	s := w.snapshotWorkspace(tools.RecentTerraform, server)
	config, err := os.ReadFile(filepath.Join(snapshotsFolder, "main.tf"))
	require.NoError(t, err)
	s.writeFile("main.tf", string(config))
	var schemas document
	command := s.cli.Command(t.Context(), s.dir, "providers", "schema", "-json")
	encoded, err := command.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(encoded, &schemas))
	for _, provider := range schemas.object("provider_schemas") {
		for kind := range document(provider.(map[string]any)).object("resource_schemas") {
			require.Contains(t, string(config), `resource "`+kind+`"`, "add one to %s/main.tf", snapshotsFolder)
		}
	}

	writeJSON := func(name string, content any) {
		encoded, err := json.MarshalIndent(content, "", "  ")
		require.NoError(t, err)
		s.writeFile(name, string(encoded)+"\n")
	}
	writeJSON("terraform.tfvars.json", document{"lab": document{
		"bmc_address": "redfish-virtualmedia+http://" + snapshotBMC + server.SystemPath(), "mac": server.MAC,
		"image_url": w.ImageURL, "image_checksum": w.ImageChecksum, "iso_url": w.ISOURL, "bios_url": w.AddFirmware("bios", "2.0"),
	}})
	s.expect(0, "apply", "-auto-approve")
	s.refresh()
	s.planExpecting(0)
	writeJSON("ironic.json", ironicDump{Nodes: w.all("nodes"), Ports: w.all("ports"), PortGroups: w.all("portgroups"), Chassis: w.all("chassis")})

	require.NoError(t, os.MkdirAll(folder, 0o755))
	for _, name := range []string{"main.tf", "terraform.tfvars.json", stateFile, "ironic.json"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(s.readFile(name)), 0o644))
	}
}

// The fields of a node, port, port group or chassis that load sets: at creation, by a later patch, or by requests of their own.
var (
	creationFields = strings.Fields(`uuid name description driver driver_info properties extra resource_class conductor_group
		automated_clean network_data address node_uuid pxe_enabled lessee physical_network local_link_connection portgroup_uuid mode`)
	laterFields = strings.Fields(`instance_info instance_uuid protected`)
	stateFields = strings.Fields(`provision_state power_state maintenance_reason traits`)
)

func (d document) only(fields []string) document {
	kept := document{}
	for field, content := range d {
		if content != nil && (slices.Contains(fields, field) || strings.HasSuffix(field, "_interface") && slices.Contains(fields, "driver")) {
			kept[field] = content
		}
	}
	return kept
}

func (w *world) all(kind string) (objects []document) {
	listed, _ := w.call("GET", "/"+kind+"/detail", nil)[kind].([]any)
	for _, object := range listed {
		objects = append(objects, document(object.(map[string]any)).only(slices.Concat(creationFields, laterFields, stateFields)))
	}
	return objects
}

// load puts the records into Ironic as they are, through its API, and brings each node to its state by adoption.
func (w *world) load(dump ironicDump, server *sim.Server) {
	for _, chassis := range dump.Chassis {
		w.call("POST", "/chassis", chassis)
	}
	for _, found := range dump.Nodes {
		if login := found.object("driver_info"); login["redfish_password"] != nil {
			login["redfish_password"] = server.Password
		}
		n := node{w, w.call("POST", "/nodes", found.only(creationFields)).text("uuid")}
		if found.text("provision_state") != "enroll" {
			n.move("manage", "manageable")
		}
		switch state := found.text("provision_state"); {
		case state == "active" && found.text("driver") == "redfish":
			// Only a deploy leaves the receipt that the state has seen. Without it, Ironic would look restored from a backup.
			w.call("POST", "/ports", document{"node_uuid": n.ref, "address": server.MAC})
			n.move("provide", "available")
			n.set("/instance_info", document{"image_source": w.ImageURL, "image_checksum": w.ImageChecksum})
			n.move("active", "active")
			w.call("DELETE", "/ports/"+w.call("GET", n.path()+"/ports", nil).text("ports.0.uuid"), nil)
		case state == "active" || state == "rescue":
			n.move("adopt", "active")
		}
		if found.text("provision_state") == "rescue" {
			n.move("rescue", "rescue", document{"rescue_password": "any"})
		}
		require.Equal(w.t, found.text("provision_state"), n.field("provision_state"), "load cannot reach that state")
		if power := found.text("power_state"); power != "" {
			n.power(power)
		}
		if found.at("instance_info.baremetal_data_image") != nil {
			w.call("POST", n.path()+"/vmedia", document{"device_type": "cdrom", "image_url": w.ISOURL})
			w.eventually("the data image", func() bool { return server.InsertedMedia() != "" })
		}
		for field, content := range found.only(laterFields) {
			n.set("/"+field, content)
		}
		w.call("PUT", n.path()+"/traits", document{"traits": found["traits"]})
		if reason := found.text("maintenance_reason"); reason != "" {
			n.maintain(reason)
		}
	}
	for _, group := range dump.PortGroups {
		w.call("POST", "/portgroups", group)
	}
	for _, port := range dump.Ports {
		w.call("POST", "/ports", port)
	}
}
