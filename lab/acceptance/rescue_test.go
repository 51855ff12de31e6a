package acceptance

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const ofTheClaim = "host = baremetal_host_claim.web.host"

func rescue(lines ...string) string {
	text := "resource \"baremetal_rescue\" \"fix\" {\n"
	for _, line := range lines {
		text += "  " + line + "\n"
	}
	return text + "}\n"
}

func isoURL(url string) string { return fmt.Sprintf("iso_url = %q", url) }

func TestRescueByISO(t *testing.T) {
	w := shared(t)
	server, s, iso := w.server("a"), w.workspace(), w.AddISO(w.namespace+"-rescue")
	base := host("a", server, noCleaning) + w.claim("web", after("a")) +
		fmt.Sprintf("resource \"baremetal_data_image\" \"cfg\" {\n%s\nurl = %q\n}\n", ofTheClaim, w.ISOURL)
	s.apply(base)
	before := server.Record()

	assert.Contains(t, s.applyFails(base, rescue(ofTheClaim, isoURL(iso+".missing"))), "The host is not in rescue")
	assert.Equal(t, before.Boots, server.Record().Boots, "a bad URL must cost no reboot")
	assert.Equal(t, w.ISOURL, server.InsertedMedia())
	assert.Nil(t, s.instance("rescue.fix"))

	assert.Contains(t, s.converge(base, rescue(ofTheClaim, isoURL(iso))), "Host "+w.id("a")+" will be rebooted into a rescue ISO")
	assert.Equal(t, "true", s.state("rescue.fix").text("active"))

	// A state that was lost takes the rescue back, and ends it.
	other := w.workspaceWith("terraform")
	other.apply(importing("rescue.fix", w.id("a")), rescue(`host = "a"`, isoURL(iso)))
	assert.Contains(t, other.destroy(), "Host "+w.id("a")+" will be rebooted into its installed system")
	assert.Contains(t, s.planIsEmpty(), "The rescue is over")
	s.apply(base)

	now := server.Record()
	assert.Equal(t, []sim.Boot{{Source: sim.BootLiveISO, Image: iso}, {Source: sim.BootDisk, Image: w.ImageURL}}, now.Boots[len(before.Boots):])
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff, sim.SoftPowerOff}, now.PowerOffs[len(before.PowerOffs):])
	assert.Equal(t, w.ISOURL, server.InsertedMedia())
	assert.Equal(t, before.Writes, now.Writes)
	assert.Zero(t, now.Erases)
}

// rescuable is a host that boots from the network, and has Ironic's rescue ramdisk.
func rescuable(server *sim.Server, lines ...string) string {
	return host("a", server, append(lines, `ironic = { interfaces = { rescue = "agent", boot = "ipxe" } }`)...)
}

func TestRescueByRamdisk_Long(t *testing.T) {
	const password = "open-sesame-4711"
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	pool, fix := rescuable(server, noCleaning), rescue(ofTheClaim, "password_wo = var.password")
	s.writeFile("variables.tf", "variable \"password\" {\n  ephemeral = true\n}\n")
	s.env = []string{"TF_VAR_password=" + password + "\n", "TF_LOG=trace", "TF_LOG_PATH=trace.log"}
	output := s.plan(pool, w.claim("web", after("a")), fix) + s.expect(0, "apply", "saved.plan") + s.planIsEmpty()
	require.Equal(t, "rescue", w.node("a").field("provision_state"))
	before := server.Record()
	assert.Len(t, before.RescueLogins, 1)
	assert.Equal(t, sim.BootRamdisk, before.Boots[len(before.Boots)-1].Source)
	assert.True(t, server.PoweredOn())
	assert.Contains(t, describeWrites(s.proxy), `"rescue_password":"`+password+`"`)
	for _, text := range []string{output, s.readFile("terraform.tfstate"), s.privateState("rescue.fix"), s.readFile("trace.log"), s.savedPlan()} {
		assert.NotContains(t, text, password)
	}

	// One apply ends the rescue and reboots the claim, whose plan must look past the rescue.
	s.env = s.env[:1]
	assert.Contains(t, s.apply(pool, w.claim("web", after("a"), `reboot_trigger = "1"`)), "of claim "+w.id("web")+" will be rebooted")
	now, installed := server.Record(), sim.Boot{Source: sim.BootDisk, Image: w.ImageURL}
	assert.Equal(t, []sim.Boot{installed, installed}, now.Boots[len(before.Boots):])
	assert.Equal(t, before.Writes, now.Writes)
	assert.Zero(t, now.Erases)
	s.legal()
}

// savedPlan is the content of all files in the plan's archive.
func (s *workspace) savedPlan() (content string) {
	archive, err := zip.OpenReader(filepath.Join(s.dir, "saved.plan"))
	require.NoError(s.t, err)
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		part, err := fs.ReadFile(archive, file.Name)
		require.NoError(s.t, err)
		content += string(part)
	}
	require.Contains(s.t, content, "baremetal_rescue")
	return content
}

func TestMemberInRescueHoldsUpItsGroup_Long(t *testing.T) {
	const password = "open-sesame-4711"
	w := shared(t)
	tenant, operator := w.workspace(), w.workspace(`manager = "operator"`)
	member := func(name string, lines ...string) string {
		return w.claim(name, append(lines, after(name), fmt.Sprintf("host_selector = { name = %q }", w.id(name)), `group = { name = "db" }`)...)
	}
	pool, fix := fakeHost("a")+fakeHost("b"), rescue(`host = "a"`, fmt.Sprintf("password_wo = %q", password))
	tenant.apply(pool, member("a"), member("b"))

	operator.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if !strings.Contains(request.Body, password) {
			return faultproxy.Pass()
		}
		return faultproxy.Answer(http.StatusBadRequest, fmt.Sprintf(`{"error_message": %q}`, fmt.Sprintf(`{"faultstring": %q}`, "Refused: "+request.Body)))
	})
	output := operator.applyFails(fix)
	assert.Contains(t, output, "Refused: ")
	assert.NotContains(t, output, password)
	operator.proxy.SetRule(nil)
	assert.Contains(t, operator.apply(), "A rescue does not wait for its turn in group db")

	tenant.planIsEmpty()
	tenant.proxy.Reset()
	assert.Contains(t, tenant.applyFails(pool, member("a"), member("b", `reboot_trigger = "1"`)), "Member "+w.id("a")+" on host "+w.id("a")+" is in rescue")
	assert.Empty(t, tenant.verbs())
}

// Ironic 39 powers a machine off when it takes the rescue ramdisk out of its virtual CD drive, and reports success.
func TestRescueThatIronicPowersOffIsUndone(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	output := s.applyFails(host("a", server, "externally_provisioned = true", "online = true", `ironic = { interfaces = { rescue = "agent" } }`),
		rescue("host = baremetal_host.a.id", `password_wo = "open-sesame"`))
	assert.Contains(t, output, "has powered the machine off")
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	boots := server.Record().Boots
	assert.Equal(t, sim.BootDisk, boots[len(boots)-1].Source)
	assert.True(t, server.PoweredOn())
}
