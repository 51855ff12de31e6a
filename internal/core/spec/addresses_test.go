package spec

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func hostAddress(address, gateway string) HostAddress {
	parsed, _ := netip.ParseAddr(gateway) // empty is none
	return HostAddress{netip.MustParsePrefix(address), parsed}
}

func networkData(t *testing.T, text string) Document {
	document, err := ParseDocument(text)
	require.NoError(t, err)
	return document
}

func TestAnAddressThatCannotBeOneIsRefused(t *testing.T) {
	for _, good := range []string{"192.0.2.1/24", "192.0.2.0/31", "192.0.2.255/23", "192.0.2.255/32", "2001:db8::ffff/112", "2001:db8::/127"} {
		assert.NoError(t, hostAddress(good, "").CheckAddress(), good)
	}
	for bad, why := range map[string]string{
		"192.0.2.0/24": "the subnet itself", "2001:db8::/64": "the subnet itself", "192.0.2.255/24": "broadcast", "224.0.0.1/24": "cannot be",
		"0.0.0.0/32": "cannot be", "255.255.255.255/32": "cannot be", "192.0.2.1/0": "prefix length",
	} {
		assert.ErrorContains(t, hostAddress(bad, "").CheckAddress(), why, bad)
	}
	for gateway, why := range map[string]string{
		"192.0.3.1": "not in the subnet", "192.0.2.9": "own address", "2001:db8::1": "IPv6", "192.0.2.255": "broadcast",
	} {
		assert.ErrorContains(t, hostAddress("192.0.2.9/24", gateway).CheckGateway(), why)
	}
	assert.NoError(t, hostAddress("2001:db8::9/64", "fe80::1").CheckGateway())
}

var rackAddresses = HostAddresses{
	"cluster": hostAddress("198.51.100.21/24", "198.51.100.1"), "storage": hostAddress("203.0.113.21/25", "203.0.113.1"),
	"v6": hostAddress("2001:db8::21/64", "fe80::1"),
}

func TestEachFamilyGetsOneDefaultRoute(t *testing.T) {
	resolved, mismatch := networkData(t, `links: [{id: a, host_address: [cluster, V6]}, {id: b, host_address: storage, host_routes: [{to: 10.0.0.0/8}]}]`).
		WithAddresses(rackAddresses)
	require.Nil(t, mismatch)
	assert.JSONEq(t, `{"links": [{"id": "a"}, {"id": "b"}], "networks": [
		{"id": "host-cluster", "network_id": "host-cluster", "link": "a", "type": "ipv4", "ip_address": "198.51.100.21", "netmask": "255.255.255.0",
			"routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "198.51.100.1"}]},
		{"id": "host-v6", "network_id": "host-v6", "link": "a", "type": "ipv6", "ip_address": "2001:db8::21", "netmask": "ffff:ffff:ffff:ffff::",
			"routes": [{"network": "::", "netmask": "::", "gateway": "fe80::1"}]},
		{"id": "host-storage", "network_id": "host-storage", "link": "b", "type": "ipv4", "ip_address": "203.0.113.21", "netmask": "255.255.255.128",
			"routes": [{"network": "10.0.0.0", "netmask": "255.0.0.0", "gateway": "203.0.113.1"}]}]}`, resolved.String())

	for _, own := range []string{
		`{links: [{id: a, host_address: cluster}], networks: [{ip_address: 192.0.2.9, routes: [{network: 0.0.0.0, gateway: 192.0.2.1}]}]}`,
		`{links: [{id: a, host_address: cluster}, {id: b, host_address: storage, host_routes: [{}]}]}`,
	} {
		resolved, mismatch = networkData(t, own).WithAddresses(rackAddresses)
		require.Nil(t, mismatch)
		assert.NotContains(t, resolved.String(), `"198.51.100.1"`, own)
		assert.Contains(t, resolved.String(), `"network":"0.0.0.0"`)
	}
}

func TestAHostThatCannotCarryTheNetworkDataIsNamedAsSuch(t *testing.T) {
	for text, reason := range map[string]string{
		`links: [{id: a, host_address: public}]`:                                          "with no address public",
		`links: [{id: a, host_address: cluster, host_routes: [{via: 203.0.113.1}]}]`:      "on which cluster has no subnet with the gateway 203.0.113.1",
		`links: [{id: a, host_address: cluster, host_routes: [{to: "2001:db8:1::/48"}]}]`: "on which cluster has no gateway for the route to 2001:db8:1::/48",
	} {
		_, mismatch := networkData(t, text).WithAddresses(rackAddresses)
		assert.Equal(t, reason, mismatch.Reason)
	}
	assert.ErrorContains(t, networkData(t, `links: [{host_address: a}, {host_address: A}]`).CheckHostAddresses(), "a second time")
	assert.ErrorContains(t, networkData(t, `links: [{host_address: 5}]`).CheckHostAddresses(), "must be the name")
}

func TestANameInACheckStandsForTheHostsAddress(t *testing.T) {
	tcp, err := ParseTCPAddress(" {Cluster}:22")
	require.NoError(t, err)
	http, err := ParseProbeURL("HTTPS://{v6}:6443/readyz?of={cluster}")
	require.NoError(t, err)
	check := ReadyCheck{TCP: tcp, HTTP: http}
	assert.Equal(t, []string{"cluster", "v6"}, check.AddressNames())
	assert.Equal(t, ReadyCheck{TCP: "198.51.100.21:22", HTTP: "https://[2001:db8::21]:6443/readyz?of={cluster}"}, check.At(rackAddresses.IPs()))

	_, err = ParseTCPAddress("{cluster}.example:22")
	assert.ErrorContains(t, err, "the whole host")
}

func TestACardIsRenamedOnlyIfItsVLANsNameWouldBeTooLong(t *testing.T) {
	hardware := &Hardware{NICs: []NIC{{Name: "enp94s0f0np0", MAC: "52:54:00:00:00:01"}, {Name: "enp94s0f1np1", MAC: "52:54:00:00:00:02"}}}
	_, links := networkData(t, `links: [
		{id: a, type: phy, ethernet_mac_address: "52:54:00:00:00:01"}, {id: b, type: phy, ethernet_mac_address: "52:54:00:00:00:02"},
		{id: a1, type: vlan, vlan_link: a, vlan_id: 2507}, {id: b1, type: vlan, vlan_link: b, vlan_id: 25}]`).WithRoomForVLANs(hardware).links()
	assert.Equal(t, "uplink0", links[0].Text("name"))
	assert.Empty(t, links[1].Text("name"), "enp94s0f1np1.25 has 15 characters")
}
