package networkdata

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// ParseIP reads an address that has no prefix length.
func ParseIP(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if err != nil || address.Zone() != "" {
		return netip.Addr{}, fmt.Errorf("%q is not an IP address, such as 192.0.2.1 or 2001:db8::1, with no leading zeros", text)
	}
	return address.Unmap(), nil
}

// ParseAddress reads an address with its prefix length or netmask.
func ParseAddress(text string) (netip.Prefix, error) {
	host, size, found := strings.Cut(text, "/")
	address, err := ParseIP(host)
	if err != nil {
		return netip.Prefix{}, err
	}
	if !found {
		return netip.Prefix{}, fmt.Errorf("%q needs a prefix length, as in 192.0.2.10/24 or 2001:db8::10/64", text)
	}
	prefix := netip.PrefixFrom(address, prefixLength(size, address))
	if !prefix.IsValid() {
		return netip.Prefix{}, fmt.Errorf("%q is neither a prefix length from 0 to %d nor a netmask", size, address.BitLen())
	}
	return prefix, nil
}

// prefixLength is negative for text that gives none.
func prefixLength(text string, of netip.Addr) int {
	if bits, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return bits
	}
	mask, _ := ParseIP(text)
	if ones, bits := net.IPMask(mask.AsSlice()).Size(); bits == of.BitLen() {
		return ones
	}
	return -1
}

// ParseDestination reads a subnet, or "default" as the zero value.
func ParseDestination(text string) (netip.Prefix, error) {
	if strings.EqualFold(strings.TrimSpace(text), "default") {
		return netip.Prefix{}, nil
	}
	prefix, err := ParseAddress(text)
	if err == nil && prefix != prefix.Masked() {
		return netip.Prefix{}, fmt.Errorf("%q is an address within a subnet; the subnet is %s", text, prefix.Masked())
	}
	return prefix, err
}
