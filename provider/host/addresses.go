package host

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/networkdata"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// addressesModel is the attribute addresses. A null entry is left out, so that a conditional expression can drop one.
type addressesModel map[string]*addressModel

type addressModel struct {
	Address *string `tfsdk:"address"`
	Gateway *string `tfsdk:"gateway"`
}

func addressesAttribute() schema.Attribute {
	return schema.MapNestedAttribute{
		Optional: true,
		MarkdownDescription: "The host's IP addresses, each under a lower-case name by which claims refer to it in `network_data` and " +
			"`ready_when`. An address that another host or its system has is refused. A change touches no machine: a system keeps its " +
			"addresses until its next install. Defaults to none.",
		NestedObject: schema.NestedAttributeObject{Attributes: bridge.Attributes{
			"address": bridge.RequiredString("An IPv4 or IPv6 address with its prefix length, such as `198.51.100.21/24`."),
			"gateway": bridge.OptionalString("The subnet's router. It becomes the system's default route, unless the claim's network data has another."),
		}},
	}
}

func (m addressesModel) read(reader *bridge.Reader) spec.HostAddresses {
	if len(m) == 0 {
		return nil
	} else if len(m) > spec.MaxHostAddresses {
		reader.Reject(path.Root("addresses"), fmt.Sprintf("there are %d addresses, and the limit is %d", len(m), spec.MaxHostAddresses))
		return nil
	}
	addresses, names := spec.HostAddresses{}, map[netip.Addr]string{}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		at := path.Root("addresses").AtMapKey(name)
		if err := spec.CheckAddressName(name); err != nil {
			reader.Reject(at, err.Error())
		}
		address := bridge.Value(m[name]).read(reader, at)
		if ip := address.Address.Addr(); names[ip] != "" {
			reader.Reject(at.AtName("address"), fmt.Sprintf("%s is the address %q already", ip, names[ip]))
		} else if ip.IsValid() {
			addresses[name], names[ip] = address, name
		}
	}
	return addresses
}

func (m addressModel) read(reader *bridge.Reader, at path.Path) (address spec.HostAddress) {
	address.Address = bridge.Parse(reader, at.AtName("address"), m.Address, networkdata.ParseAddress)
	if strings.TrimSpace(bridge.Value(m.Gateway)) != "" { // a CSV file has no other way to leave it out
		address.Gateway = bridge.Parse(reader, at.AtName("gateway"), m.Gateway, networkdata.ParseIP)
	}
	if !address.Address.IsValid() {
		return address
	}
	if err := address.CheckAddress(); err != nil {
		reader.Reject(at.AtName("address"), err.Error())
	} else if err := address.CheckGateway(); err != nil {
		reader.Reject(at.AtName("gateway"), err.Error())
	}
	return address
}

func describeAddresses(addresses spec.HostAddresses) addressesModel {
	if len(addresses) == 0 {
		return nil
	}
	m := addressesModel{}
	for name, address := range addresses {
		if m[name] = (&addressModel{Address: new(address.Address.String())}); address.Gateway.IsValid() {
			m[name].Gateway = new(address.Gateway.String())
		}
	}
	return m
}

// warnOfAddresses warns of a new address that another node has, and of a change that the host's system will not get yet.
func (r *adapter) warnOfAddresses(ctx context.Context, reader *bridge.Reader, want host.Spec, n *node.Node) {
	if reader.Unknown("addresses") {
		return
	}
	subject := "Host " + want.ID.String()
	if n != nil && n.Installed() != nil && len(n.HostRecord().Addresses) > 0 && !maps.Equal(n.HostRecord().Addresses, want.Addresses) {
		reader.Diags.AddAttributeWarning(path.Root("addresses"), subject+" keeps its addresses until its next install",
			"The system of claim "+n.Consumer()+" is not touched, and the claim goes on reporting the addresses that it was installed with.")
	}
	question := want.NewAddresses(n)
	if len(question.IPs) == 0 {
		return
	}
	if found, err := r.Client.AddressUses(ctx, question, n); err == nil && len(found.Uses) > 0 {
		use := found.Uses[0]
		reader.Diags.AddAttributeWarning(path.Root("addresses"), subject+" asks for an address that is taken", spec.Capitalise(use.String())+
			". Unless this plan frees it first, apply will stop here. "+host.AddressAdvice(use))
	}
}
