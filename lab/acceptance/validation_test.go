package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBadInputFailsAtPlan(t *testing.T) {
	w := shared(t)
	digest := strings.Repeat("a", 64)
	bmc := func(address string) string { return login{address: address, username: "u", password: "p"}.String() }
	cases := []struct {
		kind  string
		lines []string
		want  string
	}{
		{"host", []string{bmc("https://192.0.2.1/redfish/v1")}, `Invalid bmc.address .* "https" is not a BMC scheme`},
		{"host", []string{`boot_mac_address = "52:54:00:00:01"`}, `Invalid boot_mac_address .* is not a MAC address`},
		{"host", []string{`name = "Web1"`}, `Invalid name .* must be lower case, with no spaces around it: write "web1"`},
		{"host", []string{`namespace = "a.b"`}, `Invalid namespace .* "a.b" is not a valid name`},
		{"host", []string{`labels = { "a b" = "c" }`}, `Invalid labels\["a b"\] .* not a valid label key`},
		{"host", []string{`labels = { a = "c d" }`}, `Invalid labels\["a"\] .* not a valid value`},
		{"host", []string{`labels = { for i in range(1000) : "example.com/label-${i}" => "v" }`}, `Invalid labels .* the limit`},
		{"host", []string{`boot_mode = "efi"`}, `Invalid boot_mode .* "efi" is not one of`},
		{"host", []string{`ironic = null`}, `Invalid bmc .* Set bmc, or ironic.driver`},
		{"host", []string{`ironic = null`, bmc("libvirt://192.0.2.1")}, `Invalid boot_mac_address .* needs boot_mac_address`},
		{"host", []string{`ironic = null`, bmc("192.0.2.1"), `inspection_mode = "fast"`}, `Invalid inspection_mode .* needs a Redfish address`},
		{"host", []string{`ironic = null`, bmc("192.0.2.1"), `boot_mode = "UEFISecureBoot"`}, `Invalid boot_mode .* secure boot`},
		{"host", []string{`ironic = { driver = "ipmi", driver_info = { ipmi_password = "p" } }`}, `put it in driver_info_wo`},
		{"host", []string{`ironic = { driver = "ipmi", interfaces = { bot = "pxe" } }`}, `"bot" is not a kind of interface`},
		{"host", []string{`root_device_hints = { device_name = "sda" }`}, `Invalid root_device_hints.device_name`},
		{"host", []string{`preprovisioning_network_data = "[1]"`}, `Invalid preprovisioning_network_data .* Expected an object`},
		{"host", []string{`online = false`, `disable_power_off = true`}, `Invalid online`},
		{"host_claim", []string{`image = { url = "http://192.0.2.1/a.img" }`}, `Invalid image.checksum .* needs a checksum`},
		{"host_claim", []string{image("http://192.0.2.1/a.img", "abc")}, `Invalid image.checksum .* neither a URL nor a digest`},
		{"host_claim", []string{image("oci://registry.example/a", digest)}, `Invalid image.checksum .* takes no checksum`},
		{"host_claim", []string{image("/srv/a.img", digest)}, `Invalid image.url .* must start with http://`},
		{"host_claim", []string{fmt.Sprintf(`image = { url = "http://192.0.2.1/a", checksum = %q, checksum_type = "md5" }`, digest)}, `length of sha256`},
		{"host_claim", []string{`host_selector = { match_labels = { "a b" = "c" } }`}, `Invalid host_selector.match_labels`},
		{"host_claim", []string{`host_selector = { match_labels = { rack = null } }`}, `cannot be null`},
		{"host_claim", []string{`host_selector = { match_expressions = [{ key = "a", operator = "Like" }] }`}, `"Like" is not an operator`},
		{"host_claim", []string{`host_selector = { match_expressions = [{ key = "a", operator = "In" }] }`}, `match_expressions\[0\] .* can't be empty`},
		{"host_claim", []string{`timeouts = { create = "-5m" }`}, `Invalid timeouts.create .* must be above zero`},
		{"host_claim", []string{`meta_data = "a: [b"`}, `Invalid meta_data .* neither JSON nor YAML`},
		{"host_deploy_policy", []string{`host_claim_namespaces = { name_matches = "web(" }`}, `name_matches .* not a valid regular expression`},
	}
	blocks := []string{`data "baremetal_hosts" "a" { label_selector = "rack in r1" }`}
	for i, c := range cases {
		if name := fmt.Sprintf("case%d", i); c.kind == "host" {
			blocks = append(blocks, fakeHost(name, c.lines...))
		} else {
			blocks = append(blocks, block(c.kind, name, c.lines...))
		}
	}
	// Terraform, because OpenTofu folds errors that have the same summary.
	output := w.workspaceWith("terraform").planFails(blocks...)

	errors := strings.Split(output, "Error: ")
	for i, c := range cases {
		own := ""
		for _, text := range errors {
			if strings.Contains(text, fmt.Sprintf(".case%d,", i)) {
				own += text
			}
		}
		assert.Regexp(t, c.want, own, "%s", c.lines)
	}
	assert.Contains(t, output, "Invalid label_selector")
}

func TestInputAsPeopleTypeIt(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	sloppy := loginTo(server)
	sloppy.address = " " + strings.Replace(sloppy.address, "redfish-virtualmedia+http", "Redfish-VirtualMedia+HTTP", 1) + " "
	sloppy.username, sloppy.password = " "+sloppy.username+"\r\n", sloppy.password+"\r\n"
	s := w.workspace()
	s.converge(
		host("a", server, sloppy.String(), `boot_mode = "Legacy "`, `inspection_mode = "FAST"`, `architecture = "AMD64"`, `labels = {}`,
			fmt.Sprintf("boot_mac_address = %q", strings.ToUpper(strings.ReplaceAll(server.MAC, ":", "-")))),
		w.claim("web", after("a"), image(" "+w.ImageURL+"\n", strings.ToUpper(w.ImageChecksum)+"  image.raw\r\n"),
			`meta_data = "\ufeffrole: web\r\nname: other\r\n"`),
	)
	assert.Contains(t, w.node("a").macs(), server.MAC)
	assert.Equal(t, "x86_64", w.node("a").field("properties.cpu_arch"))
	assert.Equal(t, "bios", server.BootMode())
	assert.Subset(t, server.Record().Writes[0].MetaData, map[string]any{"role": "web", "name": "other", "metal3-name": "a"})

	// Tidying the spelling is no change to the machine.
	before := server.Record()
	s.converge(host("a", server, `boot_mode = "legacy"`, `inspection_mode = "fast"`, `architecture = "x86_64"`), w.claim("web", after("a")))
	assert.Equal(t, before, server.Record())
}
