package labelsync

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func foldHostname(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

func withoutDomain(hostname string) string {
	short, _, _ := strings.Cut(hostname, ".")
	return short
}

// sameHostname reports whether two hostnames are equal, or one is the other without its domain. Systems differ in
// whether they keep the domain that they are given, and some add one from DHCP.
func sameHostname(a, b string) bool { return a == b || a == withoutDomain(b) || b == withoutDomain(a) }

// hostnames finds hosts by a hostname. Its key is the hostname without its domain.
type hostnames map[string][]hostnameEntry

type hostnameEntry struct {
	hostname string
	host     *node.Node
}

func (h hostnames) add(hostname string, host *node.Node) {
	if hostname != "" {
		h[withoutDomain(hostname)] = append(h[withoutDomain(hostname)], hostnameEntry{hostname, host})
	}
}

// find lists the hosts that have exactly this hostname, and those that have it but for the domain.
func (h hostnames) find(hostname string) (exact, loose []*node.Node) {
	for _, entry := range h[withoutDomain(hostname)] {
		switch {
		case entry.hostname == hostname && !slices.Contains(exact, entry.host):
			exact = append(exact, entry.host)
		case sameHostname(entry.hostname, hostname) && !slices.Contains(loose, entry.host):
			loose = append(loose, entry.host)
		}
	}
	return exact, loose
}
