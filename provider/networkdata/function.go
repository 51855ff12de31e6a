package networkdata

import (
	"cmp"
	"context"
	"math"
	"net/netip"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/networkdata"
)

type writer struct{}

// NewFunction returns the function network_data.
func NewFunction() function.Function { return writer{} }

func (writer) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "network_data"
}

func (writer) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Writes a config drive's network data",
		MarkdownDescription: "Turns links, bonds, VLANs, addresses, routes and DNS servers into OpenStack's `network_data.json`, " +
			"for a claim's `network_data` or a host's `preprovisioning_network_data`.",
		Parameters: []function.Parameter{function.DynamicParameter{
			Name: "network", MarkdownDescription: "An object with any of `links`, `bonds`, `vlans` and `dns_servers`.",
			AllowUnknownValues: true,
		}},
		Return: function.StringReturn{},
	}
}

func (writer) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var network types.Dynamic
	if resp.Error = req.Arguments.Get(ctx, &network); resp.Error != nil {
		return
	}
	raw, err := network.ToTerraformValue(ctx)
	if err == nil && !raw.IsFullyKnown() {
		resp.Error = resp.Result.Set(ctx, types.StringUnknown())
		return
	}
	var document string
	if config := readNetwork(argument{value: raw, problem: &err}); err == nil {
		document, err = config.JSON()
	}
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, document)
}

var (
	parseBondMode   = spec.OneOf("active-backup", "802.3ad", "balance-rr", "balance-xor", "broadcast", "balance-tlb", "balance-alb")
	parseHashPolicy = spec.OneOf("layer2", "layer2+3", "layer3+4", "encap2+3", "encap3+4", "vlan+srcmac")
)

// defaultMIIMon replaces the kernel's default of 0, with which a bond never notices that a link is down.
const defaultMIIMon = 100

func readNetwork(a argument) networkdata.Config {
	field := a.object("links", "bonds", "vlans", "dns_servers")
	return networkdata.Config{
		Links: entries(field("links"), readLink), Bonds: entries(field("bonds"), readBond), VLANs: entries(field("vlans"), readVLAN),
		DNSServers: entries(field("dns_servers"), func(a argument) netip.Addr { return required(a, networkdata.ParseIP) }),
	}
}

// readInterface reads the attributes that links, bonds and VLANs share. It also allows the further attributes, and
// returns a function that gets them.
func readInterface(a argument, further ...string) (networkdata.Interface, func(string) argument) {
	field := a.object(append(further, "name", "mac_address", "mtu", "addresses", "host_address", "dhcp4", "dhcp6", "slaac", "routes")...)
	return networkdata.Interface{
		At: a.at, Name: field("name").text(), MAC: optional(field("mac_address"), spec.ParseMAC),
		MTU:       optional(field("mtu"), between(68, 65535)),
		Addresses: entries(field("addresses"), func(a argument) netip.Prefix { return required(a, networkdata.ParseAddress) }),
		DHCP4:     optional(field("dhcp4"), parseFlag), DHCP6: optional(field("dhcp6"), parseFlag), SLAAC: optional(field("slaac"), parseFlag),
		Routes: entries(field("routes"), readRoute), HostAddresses: readAddressNames(field("host_address")),
	}, field
}

// readAddressNames reads one name, or a list of them for an interface with several addresses.
func readAddressNames(a argument) []string {
	if a.isList() {
		return entries(a, func(a argument) string { return required(a, spec.ParseAddressName) })
	} else if name := optional(a, spec.ParseAddressName); name != "" {
		return []string{name}
	}
	return nil
}

func readRoute(a argument) networkdata.Route {
	field := a.object("to", "via", "metric")
	return networkdata.Route{
		To: required(field("to"), networkdata.ParseDestination), Via: optional(field("via"), networkdata.ParseIP),
		Metric: optional(field("metric"), between(0, math.MaxInt32)),
	}
}

func readLink(a argument) networkdata.Interface {
	link, field := readInterface(a, "host_interface")
	required(field("name"), anyText)
	link.HostInterface = optional(field("host_interface"), spec.ParseHostInterface)
	return link
}

func readBond(a argument) networkdata.Bond {
	common, field := readInterface(a, "links", "mode", "hash_policy", "miimon", "lacp_rate")
	required(field("name"), anyText)
	return networkdata.Bond{
		Interface: common, Links: entries(field("links"), argument.text),
		Mode:       cmp.Or(optional(field("mode"), parseBondMode), "active-backup"),
		HashPolicy: optional(field("hash_policy"), parseHashPolicy),
		MIIMon:     cmp.Or(optional(field("miimon"), between(1, 60000)), defaultMIIMon),
		LACPRate:   optional(field("lacp_rate"), spec.OneOf("slow", "fast")),
	}
}

func readVLAN(a argument) networkdata.VLAN {
	common, field := readInterface(a, "link", "id")
	return networkdata.VLAN{Interface: common, Link: required(field("link"), anyText), ID: required(field("id"), between(1, 4094))}
}
