package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBadRAIDAndFirmwareFailAtPlan(t *testing.T) {
	w := shared(t)
	bmc := func(address string) string { return login{address: address, username: "u", password: "p"}.String() }
	redfish, ipmi := bmc("redfish://127.0.0.1:1"), bmc("127.0.0.1:1")
	hardware := func(volumes string) string { return "raid = { hardware_volumes = [" + volumes + "] }" }
	software := func(volumes string) string { return "raid = { software_volumes = [" + volumes + "] }" }
	cases := []struct{ bmc, line, want string }{
		{redfish, "raid = {}", "Set either hardware_volumes or software_volumes"},
		{redfish, "raid = { hardware_volumes = [], software_volumes = [] }", "Set either"},
		{redfish, hardware("null"), "must set a configuration value"},
		{redfish, hardware(`{ level = "10", size_gibibytes = 1 }`), `hardware_volumes\[0\].level .* "10" is not one of`},
		{redfish, hardware("{ level = 1 }"), "needs size_gibibytes"},
		{redfish, hardware("{ level = 2, size_gibibytes = 1 }"), "no RAID level 2"},
		{redfish, hardware("{ level = 1, size_gibibytes = -1 }"), "cannot be negative"},
		{redfish, hardware("{ level = 1, physical_disks = [0, 1] }"), "needs controller"},
		{redfish, hardware("{ level = 1, controller = 1, physical_disks = [0, 0] }"), "named twice"},
		{redfish, hardware("{ level = 0, controller = 1, physical_disks = [0, 1], number_of_physical_disks = 3 }"), "physical_disks has 2"},
		{redfish, hardware("{ level = 5, size_gibibytes = 1, number_of_physical_disks = 2 }"), "at least 3 disks"},
		{redfish, hardware(`for i in range(2) : { level = 0, size_gibibytes = 1, name = "a" }`), `\[1\].name .* Another volume is named "a"`},
		{redfish, hardware("for i in range(33) : { level = 0, size_gibibytes = 1 }"), "the limit is 32"},
		{ipmi, hardware(""), "cannot set up a RAID controller"},
		{ipmi, software("{ level = 0 }"), "must be of level 1"},
		{ipmi, software("{ level = 1 }, { level = 0 }"), "Only one volume can take all the space"},
		{ipmi, software("for i in range(3) : { level = 1 }"), "2 at most"},
		{ipmi, software("{ level = 1, physical_disks = [{ rotational = true }] }"), "two or more disks"},
		{ipmi, software(`{ level = 1, physical_disks = [{ device_name = "sda" }, {}] }`), `physical_disks\[0\].device_name`},
		{ipmi, software("{ level = 1, root_volume = true }") + "\nroot_device_hints = { rotational = true }", "not both"},
		{ipmi, `firmware_settings = { A = 1 }`, "cannot change BIOS settings"},
		{redfish, `firmware_settings = { AdminPassword = "x" }`, "a BIOS password cannot be set"},
		{redfish, components("disk", "http://127.0.0.1:1/a"), `is not "bios", "bmc"`},
		{redfish, components("bios", "/srv/a.bin"), `\[0\].url .* must be an http`},
		{redfish, components("bios", "http://127.0.0.1:1/a", "BIOS", "http://127.0.0.1:1/b"), "listed twice"},
		{redfish, `update_policy = { firmware_updates = "always" }`, `"always" is not one of`},
		{redfish, `firmware_settings = { for i in range(1000) : "Setting${i}" => "Enabled" }`, "the limit is 12288"},
	}
	var blocks []string
	for i, c := range cases {
		blocks = append(blocks, block("host", fmt.Sprintf("case%d", i), c.bmc, c.line))
	}
	// Terraform, because OpenTofu folds errors that have the same summary.
	errors := strings.Split(w.workspaceWith("terraform").planFails(blocks...), "Error: ")
	for i, c := range cases {
		own := ""
		for _, text := range errors {
			if strings.Contains(text, fmt.Sprintf(".case%d,", i)) {
				own += text
			}
		}
		assert.Regexp(t, "(?i)"+c.want, own, c.line)
	}
}

func TestRAIDThatIsKnownOnlyAtApply(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	config := func(size, round int) []string {
		return []string{
			fmt.Sprintf(`resource "terraform_data" "size" { input = [%d, %d] }`, size, round),
			fakeHost("a", bmcOnly(server), `raid = { hardware_volumes = [{ level = 0, size_gibibytes = terraform_data.size.output[0] }] }`),
		}
	}
	s.apply(config(10, 1)...)
	built := s.state("host.a").text("raid_id")
	assert.Contains(t, s.apply(config(10, 2)...), "Host "+w.id("a")+" may have all its disks erased")
	assert.Equal(t, built, s.state("host.a").text("raid_id"))
	assert.Equal(t, []string{"create hardware RAID 0"}, server.Record().RAID)

	// A record of ours describes the host well enough for a generated configuration to change nothing.
	other := w.workspace()
	assert.Contains(t, other.configure(importing("host.a", w.id("a"))).expect(0, "plan", "-generate-config-out=generated.tf"), "0 to change")
	assert.Contains(t, other.readFile("generated.tf"), "hardware_volumes")
}
