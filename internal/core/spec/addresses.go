package spec

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// HostAddress is an IP address that belongs to a host, and so to whichever claim has that host. It is part of the host's
// record, so its JSON names are a stored format.
type HostAddress struct {
	// Address has the length of its subnet's prefix.
	Address netip.Prefix `json:"address"`
	Gateway netip.Addr   `json:"gateway,omitzero"`
}

// HostAddresses are those of one host, by name.
type HostAddresses map[string]HostAddress

// NamedIPs are plain addresses, by name.
type NamedIPs map[string]netip.Addr

// MaxHostAddresses keeps a host's record small.
const MaxHostAddresses = 32

const addressNamePattern = `[a-z][a-z0-9_-]{0,31}`

var addressName = regexp.MustCompile(`^` + addressNamePattern + `$`)

// CheckAddressName accepts a name that can stand between braces in a URL.
func CheckAddressName(name string) error {
	if !addressName.MatchString(name) {
		return fmt.Errorf(`%.40q cannot be the name of an address: that has up to 32 lower-case letters, digits, "-" and "_", and begins with a letter`, name)
	}
	return nil
}

// ParseAddressName reads a reference to a host's address, in any letter case.
func ParseAddressName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	return name, CheckAddressName(name)
}

var limitedBroadcast = netip.MustParseAddr("255.255.255.255")

// CheckAddress refuses an address that no interface can have.
func (a HostAddress) CheckAddress() error {
	ip, subnet := a.Address.Addr(), a.Address.Masked()
	// A subnet of one or two addresses reserves none of them.
	reserves := ip.BitLen()-subnet.Bits() > 1
	switch {
	case ip.IsUnspecified() || ip.IsMulticast() || ip == limitedBroadcast:
		return fmt.Errorf("%s cannot be the address of a machine", ip)
	case subnet.Bits() == 0:
		return errors.New("the prefix length cannot be 0")
	case reserves && ip == subnet.Addr():
		return fmt.Errorf("%s is the subnet itself; give the host's address in it", a.Address)
	case reserves && ip.Is4() && !subnet.Contains(ip.Next()):
		return fmt.Errorf("%s is the broadcast address of %s", ip, subnet)
	}
	return nil
}

// CheckGateway refuses a gateway that the address cannot reach.
func (a HostAddress) CheckGateway() error {
	switch ip := a.Address.Addr(); {
	case !a.Gateway.IsValid():
	case a.Gateway.Is4() != ip.Is4():
		return fmt.Errorf("one of %s and %s is IPv4, and the other IPv6", ip, a.Gateway)
	case a.Gateway == ip:
		return fmt.Errorf("%s is the host's own address, not that of a gateway", ip)
	case !a.reaches(a.Gateway):
		return fmt.Errorf("%s is not in the subnet %s", a.Gateway, a.Address.Masked())
	case a.Gateway.Is4() || a.Gateway.IsUnspecified() || a.Gateway.IsMulticast():
		// The first address of an IPv6 subnet stands for its routers, so it can be a gateway.
		return HostAddress{Address: netip.PrefixFrom(a.Gateway, a.Address.Bits())}.CheckAddress()
	}
	return nil
}

// reaches allows any gateway for a subnet that has no room for one.
func (a HostAddress) reaches(gateway netip.Addr) bool {
	return gateway.Is4() == a.Address.Addr().Is4() && (a.Address.Contains(gateway) || a.Address.IsSingleIP() || gateway.IsLinkLocalUnicast())
}

// IPs are the addresses without their subnets and gateways. It is nil if there are none.
func (all HostAddresses) IPs() NamedIPs {
	if len(all) == 0 {
		return nil
	}
	ips := NamedIPs{}
	for name, address := range all {
		ips[name] = address.Address.Addr()
	}
	return ips
}

// List has the addresses in ascending order.
func (ips NamedIPs) List() []netip.Addr {
	return slices.SortedFunc(maps.Values(ips), netip.Addr.Compare)
}

// Lacking is the first of the names that has no address, or empty.
func (ips NamedIPs) Lacking(names []string) string {
	for _, name := range names {
		if !ips[name].IsValid() {
			return name
		}
	}
	return ""
}
