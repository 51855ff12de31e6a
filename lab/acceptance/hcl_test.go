package acceptance

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

var attributeName = regexp.MustCompile(`^\w+`)

// block is a resource whose label is its name. Of two lines that set the same attribute, the later one counts.
func block(kind, name string, lines ...string) string {
	var order []string
	byAttribute := map[string]string{}
	for _, line := range append([]string{fmt.Sprintf("name = %q", name)}, lines...) {
		attribute := attributeName.FindString(line)
		if byAttribute[attribute] == "" {
			order = append(order, attribute)
		}
		byAttribute[attribute] = line
	}
	text := fmt.Sprintf("resource \"baremetal_%s\" %q {\n", kind, name)
	for _, attribute := range order {
		text += "  " + byAttribute[attribute] + "\n"
	}
	return text + "}\n"
}

// login is a host's bmc attribute.
type login struct {
	address, username, password, version, extra string
}

func loginTo(server *sim.Server) login {
	return login{address: server.BMCAddress(), username: server.Username, password: server.Password}
}

func (l login) String() string {
	return fmt.Sprintf("bmc = {\naddress = %q\nusername = %q\npassword_wo = %q\npassword_wo_version = %q\n%s\n}",
		l.address, l.username, l.password, cmp.Or(l.version, "1"), l.extra)
}

// host is a simulated server. It is not inspected unless a line says so, which saves a boot.
func host(name string, server *sim.Server, lines ...string) string {
	return block("host", name, append([]string{
		loginTo(server).String(), fmt.Sprintf("boot_mac_address = %q", server.MAC), `inspection_mode = "disabled"`,
	}, lines...)...)
}

// onFirstDisk names the root disk. Without that or an inspection by the agent, a rebuild is refused.
func onFirstDisk(server *sim.Server) string { return serialHint(server.Disks()[0].Serial) }

// fakeHost costs Ironic far less than a simulated server. Use it where the machine's record does not matter.
func fakeHost(name string, lines ...string) string {
	return block("host", name, append([]string{`ironic = { driver = "fake-hardware" }`, `inspection_mode = "disabled"`}, lines...)...)
}

// claim installs the lab's image on a host of the test's namespace. `image = null` makes it only reserve one.
func (w *world) claim(name string, lines ...string) string {
	return block("host_claim", name, append([]string{
		image(w.ImageURL, w.ImageChecksum), fmt.Sprintf("host_selector = { in_namespace = %q }", w.namespace),
	}, lines...)...)
}

func image(url, checksum string) string {
	return fmt.Sprintf("image = { url = %q, checksum = %q }", url, checksum)
}

func policy(name string, lines ...string) string { return block("host_deploy_policy", name, lines...) }

// admittingWeb admits only the test's own tenant. An open policy would let other tests' claims take its hosts.
func (w *world) admittingWeb(lines ...string) string {
	return policy("web", append(lines, fmt.Sprintf("host_claim_namespaces = { names = [%q] }", w.namespace+"-web"))...)
}

func hold(key, host string) string {
	return fmt.Sprintf("resource \"baremetal_power_hold\" %q {\n  key = %[1]q\n  host = \"%s\"\n}\n", key, host)
}

// after makes a resource depend on hosts.
func after(hosts ...string) string {
	return "depends_on = [baremetal_host." + strings.Join(hosts, ", baremetal_host.") + "]"
}

func importing(address, id string) string {
	return fmt.Sprintf("import {\n  to = baremetal_%s\n  id = %q\n}\n", address, id)
}
