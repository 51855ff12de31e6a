package acceptance

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// mainPath enrols two servers, installs the one with the right label, and destroys. It returns what apply printed.
func mainPath(w *world, s *workspace, inspection string) string {
	t := w.t
	chosen, spare := w.server("a"), w.server("b")
	defer w.node("a").explainFailure()
	mode := fmt.Sprintf("inspection_mode = %q", inspection)
	output := s.converge(
		host("a", chosen, mode, `labels = { "example.com/role" = "web" }`),
		host("b", spare, `labels = { "example.com/role" = "db" }`),
		w.claim("web", after("a", "b"), `host_selector = { match_labels = { "example.com/role" = "web" } }`, `user_data_wo = "#cloud-config\n"`),
	)

	claim, record := s.state("host_claim.web"), chosen.Record()
	assert.Equal(t, w.id("a"), claim.text("host"))
	assert.Equal(t, "provisioned", claim.text("provisioning_state"))
	assert.Equal(t, "true", claim.text("powered_on"))
	assert.Equal(t, fmt.Sprint(sim.RAMMebibytes), claim.text("hardware.ram_mebibytes"))
	for _, kind := range []string{"Associated", "Synchronized", "Provisioned", "Ready"} {
		assert.Contains(t, claim.condition(kind), "True", kind)
	}
	require.Len(t, record.Writes, 1)
	assert.Equal(t, w.ImageChecksum, record.Writes[0].Checksum)
	assert.Equal(t, "#cloud-config\n", record.Writes[0].UserData)
	assert.Equal(t, sim.Document{
		"uuid": claim.text("host_uuid"), "metal3-namespace": w.namespace, "metal3-name": "a", "name": "a", "hostname": "a",
		"local-hostname": "a", "local_hostname": "a",
		"host_labels": map[string]any{"example.com/role": "web"}, "host_addresses": map[string]any{},
	}, record.Writes[0].MetaData)
	assert.Equal(t, 1, record.Erases, "the first claim cleans")
	assert.Equal(t, sim.BootDisk, record.Boots[len(record.Boots)-1].Source)
	assert.Equal(t, "manageable", w.node("b").field("provision_state"))

	assert.Contains(t, s.destroy(), "will release host "+w.id("a")+" and wipe the metadata of all its disks")
	assert.Equal(t, 2, chosen.Record().Erases)
	assert.Empty(t, chosen.Disks()[0].Content)
	assert.Equal(t, sim.Record{}, spare.Record(), "nothing is done to a host that nobody claims")
	assert.False(t, w.node("a").exists() || w.node("b").exists())
	return output
}

func TestMainPath(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			mainPath(w, w.workspaceWith(program), "agent")
		})
	}
}

func TestMainPathOnOtherSetups(t *testing.T) {
	others := []setup{{Profile: site.Metal3}, {Profile: site.Bifrost}, {Release: site.Ironic38}, {Release: site.Ironic29}, {Database: site.MariaDB}}
	onEach(t, others, func(w *world, _ setup) { mainPath(w, w.workspace(), "agent") })
}

func TestMainPathOnIronic21(t *testing.T) {
	w := sharedOn(t, setup{Release: site.Ironic21})
	s := w.workspace()
	mainPath(w, s, "fast")
	checkSharedPolls(w)
	checkReadAhead(w)

	assert.Contains(t, s.planFails(fakeHost("a", "disable_power_off = true")), "needs Ironic API 1.95, and this Ironic has 1.82")
	output := s.planFails(fakeHost("a", components("bios", w.ImageURL), onReboot))
	assert.Contains(t, output, "needs Ironic API 1.86")
	assert.Contains(t, output, "needs Ironic API 1.87")
	assert.Contains(t, s.planFails(dataImage("cfg", "a", w.ISOURL)), "needs Ironic API 1.89, and this Ironic has 1.82")
}

func TestMainPathOnUncorrectedIronic(t *testing.T) {
	w := private(t, site.Options{Uncorrected: true})
	assert.Contains(t, mainPath(w, w.workspace(), "agent"), "Ironic has made a node its own parent")
	checkSharedPolls(w)
	checkReadAhead(w)
}

func TestSecretsStayOut(t *testing.T) {
	const password, userData, token, apiPassword = "MARKER-bmc-7f3a", "MARKER-user-data-91c2", "MARKER-token-55d0", "MARKER-api-c4e1"
	w := private(t, site.Options{BasicAuth: &site.Credentials{Username: "operator", Password: apiPassword}})
	server := w.server("a")
	server.SetCredentials("admin", password)
	s := w.workspace(`username = "operator"`)
	s.env = []string{
		"TF_LOG=TRACE", "TF_LOG_PATH=trace.log", "IRONIC_PASSWORD=" + apiPassword,
		"TF_VAR_password=" + password, "TF_VAR_user_data=" + userData, "TF_VAR_token=" + token,
	}
	variables := ""
	for _, name := range []string{"password", "user_data", "token"} {
		variables += fmt.Sprintf("variable %q {\n  ephemeral = true\n  sensitive = true\n}\n", name)
	}
	printed := s.plan(variables,
		host("a", server, fmt.Sprintf(`bmc = { address = %q, username = "admin", password_wo = var.password }`, server.BMCAddress()),
			`ironic = { driver_info_wo = { vendor_pin = var.token } }`),
		w.claim("web", after("a"), "user_data_wo = var.user_data"),
	)
	printed += s.expect(0, "show", "-json", "saved.plan") + s.expect(0, "apply", "saved.plan") + s.planIsEmpty()
	require.Equal(t, userData, server.Record().Writes[0].UserData)

	log, err := os.ReadFile(s.dir + "/trace.log")
	require.NoError(t, err)
	require.Contains(t, string(log), "host "+w.id("a")+": register", "the log has the provider's own lines")
	for place, content := range map[string]string{
		"output": printed, "log": string(log), "state": s.readFile("terraform.tfstate"),
		"private state": s.privateState("host.a") + s.privateState("host_claim.web"),
	} {
		assert.NotContains(t, content, "MARKER", "a secret is in the %s", place)
	}

	s.env = []string{"IRONIC_PASSWORD=wrong-one", "TF_VAR_password=x", "TF_VAR_user_data=x", "TF_VAR_token=x"}
	assert.Contains(t, s.planFails(), "Ironic did not accept the credentials (401)")
}
