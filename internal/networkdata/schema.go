package networkdata

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// CheckForRamdisk names the first place at which Ironic would refuse a node's network data. Ironic's own error quotes
// its schema, and names no place.
func CheckForRamdisk(document string) error {
	return object(fields{
		"links": list(byType(linkRules())), "networks": list(byType(networkRules())), "services": services(either(ipv4, ipv6)),
	}, nil)("", json.RawMessage(document))
}

// rule checks the value at a place, such as "links[0].mtu".
type rule func(at string, value json.RawMessage) error

type fields map[string]rule

var (
	macPattern  = regexp.MustCompile(`(?i)^([0-9a-f]{2}[:-]){5}[0-9a-f]{2}$`)
	ipv4Pattern = regexp.MustCompile(`^((25[0-5]|2[0-4]\d|[01]?\d?\d)(\.|$)){4}$`)

	anyText = expect("text", func(string) bool { return true })
	mac     = expect("a MAC address with colons or hyphens", macPattern.MatchString)
	ipv4    = expect("an IPv4 address with no prefix length", ipv4Pattern.MatchString)
	ipv6    = expect("an IPv6 address", func(text string) bool {
		host, _, _ := strings.Cut(text, "/")
		address, err := netip.ParseAddr(host)
		return err == nil && address.Is6()
	})
	ipv4Netmask = expect("a netmask from 0.0.0.0 to 255.255.255.254", func(text string) bool {
		bits := prefixLength(text, netip.IPv4Unspecified())
		return strings.Contains(text, ".") && bits >= 0 && bits < 32
	})
)

func linkRules() map[string]rule {
	optional := fields{"vif_id": anyText, "mtu": either(
		expect("a number from 1 to 65535", func(mtu float64) bool { return mtu >= 1 && mtu <= 65535 }), isNull,
	)}
	rules := map[string]rule{
		bonded: object(fields{
			"id": anyText, "ethernet_mac_address": mac, "bond_links": list(anyText),
			"bond_mode": either(
				oneOf("802.3ad", "active-backup", "balance-alb", "balance-rr", "balance-tlb", "balance-xor", "broadcast"),
				oneOf("802.1ad"), // how Ironic 21.4 misspells the first
			),
		}, optional),
		tagged: object(fields{
			"id": anyText, "vlan_mac_address": mac, "vlan_link": anyText,
			"vlan_id": expect("a whole number", func(id float64) bool { return id == math.Trunc(id) }),
		}, optional),
	}
	for _, kind := range []string{physical, "bridge", "dvs", "hw_veb", "hyperv", "ovs", "tap", "vhostuser", "vif"} {
		rules[kind] = object(fields{"id": anyText, "ethernet_mac_address": mac}, optional)
	}
	return rules
}

func networkRules() map[string]rule {
	network := func(address, netmask rule) rule {
		route := object(fields{"network": address, "netmask": netmask, "gateway": address}, fields{"services": services(address)})
		return object(fields{"id": anyText, "link": anyText, "network_id": anyText},
			fields{"ip_address": address, "netmask": netmask, "routes": list(route)})
	}
	v4, v6 := network(ipv4, ipv4Netmask), network(ipv6, ipv6)
	return map[string]rule{"ipv4": v4, "ipv4_dhcp": v4, "ipv6": v6, "ipv6_dhcp": v6, "ipv6_slaac": v6}
}

func services(address rule) rule {
	return list(object(fields{"type": oneOf("dns"), "address": address}, nil))
}

func expect[T any](what string, holds func(T) bool) rule {
	return func(at string, raw json.RawMessage) error {
		var value *T
		if json.Unmarshal(raw, &value) != nil || value == nil || !holds(*value) {
			return fmt.Errorf("%s: expected %s, not %.60s", at, what, raw)
		}
		return nil
	}
}

func isNull(_ string, raw json.RawMessage) error {
	if string(raw) != "null" {
		return errors.New("expected null")
	}
	return nil
}

func oneOf(words ...string) rule {
	return expect("one of "+strings.Join(words, ", "), func(word string) bool { return slices.Contains(words, word) })
}

// either reports what the usual rule has to say.
func either(usual, other rule) rule {
	return func(at string, raw json.RawMessage) error {
		if other(at, raw) == nil {
			return nil
		}
		return usual(at, raw)
	}
}

func list(entry rule) rule {
	return func(at string, raw json.RawMessage) error {
		var entries []json.RawMessage
		if json.Unmarshal(raw, &entries) != nil || entries == nil {
			return fmt.Errorf("%s: expected a list, which may be empty", at)
		}
		for i, value := range entries {
			if err := entry(fmt.Sprintf("%s[%d]", at, i), value); err != nil {
				return err
			}
		}
		return nil
	}
}

// object allows further keys, as Ironic does.
func object(required, optional fields) rule {
	return func(at string, raw json.RawMessage) error {
		var values map[string]json.RawMessage
		if json.Unmarshal(raw, &values) != nil || values == nil {
			return fmt.Errorf("%s: expected an object", at)
		}
		var problems []error
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(required)), slices.Sorted(maps.Keys(optional))) {
			place := strings.TrimPrefix(at+"."+key, ".")
			switch value, present := values[key]; {
			case !present && required[key] != nil:
				problems = append(problems, fmt.Errorf("%s: this is required", place))
			case present && required[key] != nil:
				problems = append(problems, required[key](place, value))
			case present:
				problems = append(problems, optional[key](place, value))
			}
		}
		return cmp.Or(problems...)
	}
}

// byType checks an object by the rule for its type.
func byType(rules map[string]rule) rule {
	known := object(fields{"type": oneOf(slices.Sorted(maps.Keys(rules))...)}, nil)
	return func(at string, raw json.RawMessage) error {
		if err := known(at, raw); err != nil {
			return err
		}
		var values map[string]json.RawMessage
		var kind string
		_ = json.Unmarshal(raw, &values) // known has read both
		_ = json.Unmarshal(values["type"], &kind)
		return rules[kind](at, raw)
	}
}
