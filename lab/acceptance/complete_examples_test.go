package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// example is a workspace with a complete example in it, which finds Ironic as a user's would.
func (w *world) example(folder string, env ...string) *workspace {
	s := w.workspace()
	s.copyExample(folder)
	s.env = append(env, "IRONIC_ENDPOINT="+s.proxy.URL)
	return s
}

// inNamespace keeps an example's objects apart from other tests'.
func (s *workspace) inNamespace(namespace string) {
	s.writeFile("lab_override.tf", fmt.Sprintf("provider \"baremetal\" {\n  namespace = %q\n}\n", namespace))
}

func imageVariable(url, checksum string) string {
	return fmt.Sprintf("TF_VAR_image={ url = %q, checksum = %q }", url, checksum)
}

func TestGettingStartedExample(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	s := w.example("getting-started",
		fmt.Sprintf("TF_VAR_server={ bmc_address = %q, bmc_username = %q, mac = %q }", server.BMCAddress(), server.Username, server.MAC),
		"TF_VAR_bmc_password="+server.Password, imageVariable(w.ImageURL, w.ImageChecksum), "TF_VAR_ssh_key=ssh-ed25519 AAAA",
	)
	s.inNamespace(w.namespace)

	assert.Contains(t, s.expect(0, "apply", "-auto-approve"), `state = "provisioned"`)
	assert.Contains(t, server.Record().Writes[0].UserData, "ssh-ed25519 AAAA")
	s.planExpecting(0)
	s.destroy()
	assert.Empty(t, server.Disks()[0].Content)
}

func TestCSVFleetExample(t *testing.T) {
	w := shared(t)
	s := w.example("csv-fleet", "TF_VAR_inspection_mode=disabled")
	s.inNamespace(w.namespace)
	csv := s.readFile("fleet.csv")
	require.True(t, strings.HasPrefix(csv, "\uFEFF") && strings.HasSuffix(csv, "\r\n"), "the file is no longer as a spreadsheet writes it")

	// Only the BMCs' locations and the passwords are the lab's. Every spelling stays.
	ipmi, err := w.AddIPMIServer(t.Context(), w.namespace+"-r2n2")
	require.NoError(t, err)
	passwords := fmt.Sprintf("r2n2 = %q", ipmi.Password)
	csv = strings.Replace(csv, "192.0.2.14:623", fmt.Sprintf("127.0.0.1:%d", ipmi.Port), 1)
	for i, name := range []string{"r1n1", "r1n2", "r2n1"} {
		server := w.server(name)
		passwords += fmt.Sprintf(", %s = %q", name, server.Password)
		csv = strings.Replace(csv, fmt.Sprintf("://192.0.2.%d", 11+i), "+"+server.RedfishURL(), 1)
	}
	require.NotContains(t, csv, "192.0.2.")
	s.writeFile("fleet.csv", csv)
	s.env = append(s.env, "TF_VAR_bmc_passwords={"+passwords+"}")

	s.expect(0, "apply", "-auto-approve")
	for i, name := range []string{"r1n1", "r1n2", "r2n1", "r2n2"} {
		assert.Equal(t, "manageable", w.node(name).field("provision_state"))
		assert.Equal(t, []string{fmt.Sprintf("52:54:00:ab:00:%02d", i+1)}, w.node(name).macs())
	}
	assert.Equal(t, document{"example.com/rack": "r1"}, w.node("r1n1").get().object("extra.baremetal.labels"))
	assert.Equal(t, "ipmi", w.node("r2n2").field("driver"))

	s.writeFile("fleet.csv", strings.ReplaceAll(strings.TrimPrefix(csv, "\uFEFF"), "\r\n", ",,\n"))
	s.planExpecting(0)
	s.writeFile("fleet.csv", strings.Replace(csv, "525400AB0004", "5.254E+11", 1))
	assert.Contains(t, s.planExpecting(1), `has "5.254E+11" for mac_address`)
	s.writeFile("fleet.csv", "")
	unreadable := s.planExpecting(1)
	assert.Contains(t, unreadable, "no row at the top of the file has the headings")
	assert.NotContains(t, unreadable, "will be destroyed")
	s.writeFile("fleet.csv", csv)
	s.destroy()
}

func TestOpenTofuPipelineExample_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	w.workspace().apply(host("a", server, noCleaning, onFirstDisk(server)))
	s := w.example("opentofu-pipeline", "TF_VAR_namespace="+w.namespace, `TF_VAR_servers=["web"]`, "TF_VAR_join_token=sesame",
		imageVariable(w.ImageURL, w.ImageChecksum))
	baremetal, err := builtCommand()
	require.NoError(t, err)
	s.env = append(s.env, "PATH="+strings.Join([]string{filepath.Dir(s.cli.Path), filepath.Dir(baremetal.Path), os.Getenv("PATH")}, ":"))
	script := func(name string, code int, env ...string) string {
		t.Helper()
		command := s.cli.Command(t.Context(), s.dir)
		command.Path, command.Args = "/bin/sh", []string{"sh", name}
		command.Env = append(append(command.Env, s.env...), env...)
		output, _ := command.CombinedOutput()
		require.Equal(t, code, command.ProcessState.ExitCode(), string(output))
		return string(output)
	}
	job := func(code int, env ...string) string { return script("pipeline.sh", code, env...) }

	job(0)
	assert.Contains(t, s.readFile("review.md"), "New claims erase the free hosts that they take (1)")
	assert.Contains(t, script("nightly.sh", 0), "1 host: 1 provisioned.")
	assert.Contains(t, server.Record().Writes[0].UserData, "sesame")
	assert.NotContains(t, s.readFile("pipeline.json")+s.readFile("terraform.tfstate"), "sesame")
	installed := server.Record()

	require.NoError(t, os.Remove(filepath.Join(s.dir, "terraform.tfstate")))
	job(0)
	assert.Contains(t, job(0), "No changes")
	otherURL, otherChecksum := w.AddImage(w.namespace)
	erases := func(operation string) string {
		return "| `" + w.id("a") + "` | " + operation + " `baremetal_host_claim.server[\"web\"]` |"
	}
	assert.Contains(t, job(3, imageVariable(otherURL, otherChecksum)), erases("update"))
	assert.Contains(t, job(3, "TF_VAR_servers=[]"), erases("destroy"))
	assert.Equal(t, installed, server.Record())

	job(0, "TF_VAR_servers=[]", "ALLOW_ERASE=yes")
	assert.Empty(t, w.node("a").field("instance_uuid"))
}

func TestMovingFromIronicProvidersExample(t *testing.T) {
	w := shared(t)
	servers, variable := map[string]*sim.Server{"allocated": w.inService("allocated"), "plain": w.inService("plain")}, ""
	before := map[string]sim.Record{}
	for name, server := range servers {
		deployed := w.adopted(w.namespace+"-"+name, server, document{"resource_class": "old"})
		if name == "allocated" {
			// The name comes afterwards. Ironic keeps an allocation that met a locked node, and a retry would find its name taken.
			allocation := w.call("POST", "/allocations", document{"node": deployed.ref})
			w.call("PATCH", "/allocations/"+allocation.text("uuid"), []document{{"op": "add", "path": "/name", "value": w.namespace}})
		}
		variable += fmt.Sprintf("%s = { node = %q, bmc_address = %q, bmc_username = %q, image = { url = %q, checksum = %q } }, ",
			name, deployed.ref, server.BMCAddress(), server.Username, w.ImageURL, w.ImageChecksum)
		before[name] = server.Record()
	}
	s := w.example("moving-from-ironic-providers", "TF_VAR_servers={"+variable+"}")
	s.inNamespace(w.namespace)

	assert.NotRegexp(t, "erase the|erase all|wipe the|rebooted|powered o[nf]", s.expect(0, "apply", "-auto-approve"))
	s.planExpecting(0)
	assert.Empty(t, s.verbs())
	for name, server := range servers {
		assert.Equal(t, before[name], server.Record())
		found := w.node(name).get()
		assert.Equal(t, []string{"active", "false", ""}, []string{found.text("provision_state"), found.text("maintenance"), found.text("allocation_uuid")})
		assert.Equal(t, w.id(name), found.text("instance_info.baremetal_claim.owner"))
	}
}
