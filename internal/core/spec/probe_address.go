package spec

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// This file handles "{name}" in a check's address, which stands for the host's address of that name.

// namedHost matches a TCP address or a URL whose host is a name in braces. It splits the text around that.
var namedHost = regexp.MustCompile(`(?i)^(https?://|)\[?\{(` + addressNamePattern + `)\}\]?($|[:/?#].*)`)

// withIP puts the address in place of a name in braces. Other text stays as it is.
func withIP(text string, ips NamedIPs) string {
	parts := namedHost.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	ip := ips[strings.ToLower(parts[2])]
	if ip.Is6() {
		return parts[1] + "[" + ip.String() + "]" + parts[3]
	}
	return parts[1] + ip.String() + parts[3]
}

// AddressNames lists the host's addresses that the check names.
func (c ReadyCheck) AddressNames() (names []string) {
	for _, text := range []string{c.TCP, c.HTTP} {
		if parts := namedHost.FindStringSubmatch(text); parts != nil {
			names = append(names, strings.ToLower(parts[2]))
		}
	}
	return names
}

// At is the check for a system with these addresses, which must have each of AddressNames.
func (c ReadyCheck) At(ips NamedIPs) ReadyCheck {
	c.TCP, c.HTTP = withIP(c.TCP, ips), withIP(c.HTTP, ips)
	return c
}

// FixedIPs lists the IP addresses that the check writes out.
func (c ReadyCheck) FixedIPs() (ips []netip.Addr) {
	hosts := []string{}
	if host, _, err := net.SplitHostPort(c.TCP); err == nil {
		hosts = append(hosts, host)
	}
	if parsed, err := url.Parse(c.HTTP); err == nil {
		hosts = append(hosts, parsed.Hostname())
	}
	for _, host := range hosts {
		if ip, err := netip.ParseAddr(host); err == nil {
			ips = append(ips, ip)
		}
	}
	return ips
}

// withAnyIP makes a text with a name in braces fit to be parsed.
func withAnyIP(text string) string {
	ips := NamedIPs{}
	for _, name := range (ReadyCheck{HTTP: text}).AddressNames() {
		ips[name] = netip.IPv4Unspecified()
	}
	return withIP(text, ips)
}
