package host

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type wiringModel struct {
	Ports      map[string]*portModel      `tfsdk:"ports"`
	PortGroups map[string]*portGroupModel `tfsdk:"port_groups"`
}

type portModel struct {
	PhysicalNetwork *string      `tfsdk:"physical_network"`
	Switch          *switchModel `tfsdk:"switch"`
	PXE             *bool        `tfsdk:"pxe"`
	Group           *string      `tfsdk:"group"`
}

type switchModel struct {
	ID   *string `tfsdk:"id"`
	Port *string `tfsdk:"port"`
	Name *string `tfsdk:"name"`
}

type portGroupModel struct {
	Mode       *string          `tfsdk:"mode"`
	Properties bridge.StringMap `tfsdk:"properties"`
}

const (
	// maxPhysicalNetworkLength is the size of the column in Ironic's database.
	maxPhysicalNetworkLength = 64
	maxSwitchTextLength      = 255
)

func wiringAttributes() bridge.Attributes {
	byKey := func(description string, nested bridge.Attributes) schema.MapNestedAttribute {
		return schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: nested}, MarkdownDescription: description}
	}
	return bridge.Attributes{
		"ports": byKey("The machine's network ports, by MAC address with any usual separator. A port or detail that was never named here "+
			"is left alone. A change to an existing port waits for the first apply that finds the host free. It neither reboots nor erases.", bridge.Attributes{
			"physical_network": bridge.OptionalString("The physical network that the port is on, as Neutron names it."),
			"switch": bridge.OptionalObject("Where the port is plugged in. Ironic's network interface `neutron` needs it.", bridge.Attributes{
				"id":   bridge.RequiredString("The switch's MAC address, or its OpenFlow datapath id."),
				"port": bridge.RequiredString("The switch's name for the port, such as `Ethernet1/7`."),
				"name": bridge.OptionalString("The switch's name, which Ironic calls `switch_info`."),
			}),
			"pxe":   bridge.OptionalBool("Whether the port may boot from the network. A new port does so by default only if there is no `boot_mac_address`."),
			"group": bridge.OptionalString("The entry of `port_groups` that the port belongs to."),
		}),
		"port_groups": byKey("Bonds of `ports`, by name. Each has the boot MAC address if that port is a member, and else its members' lowest. "+
			"A change of members waits as one of `ports` does.", bridge.Attributes{
			"mode":       bridge.OptionalString("A Linux bonding mode, such as `802.3ad`. A new group defaults to Ironic's choice, usually `active-backup`."),
			"properties": bridge.OptionalMap("Bonding options, such as `miimon`."),
		}),
	}
}

// nonEmpty makes a parser of text that must have some content.
func nonEmpty(limit int) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.TrimSpace(text); text == "" {
			return "", errors.New("this is empty")
		}
		return bridge.AtMost(limit)(text)
	}
}

// wiring is what the configuration declares. A null entry declares nothing.
func (m wiringModel) wiring(reader *bridge.Reader, bootMAC string) spec.Wiring {
	wiring := spec.Wiring{Ports: map[string]spec.Port{}, Groups: map[string]spec.PortGroup{}}
	problems := reader.Diags.ErrorsCount()
	for _, key := range slices.Sorted(maps.Keys(m.Ports)) {
		at := path.Root("ports").AtMapKey(key)
		mac := bridge.Parse(reader, at, &key, spec.ParseMAC)
		if _, twice := wiring.Ports[mac]; twice {
			reader.Reject(at, "another entry has the same MAC address, "+mac)
		} else if port := m.Ports[key]; port != nil && mac != "" {
			wiring.Ports[mac] = port.port(reader, at, mac == bootMAC)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.PortGroups)) {
		at := path.Root("port_groups").AtMapKey(key)
		name := bridge.Parse(reader, at, &key, spec.ParsePortGroupName)
		if _, twice := wiring.Groups[name]; twice {
			reader.Reject(at, "another entry has the same name but for its case")
		} else if group := m.PortGroups[key]; group != nil && name != "" {
			wiring.Groups[name] = spec.PortGroup{
				Mode: bridge.Parse(reader, at.AtName("mode"), group.Mode, spec.ParseBondMode), Properties: readSettings(reader, at.AtName("properties"), group.Properties),
			}
		}
	}
	if reader.Diags.ErrorsCount() == problems && !reader.Unknown("ports", "port_groups") {
		checkMembers(reader, wiring)
	}
	return wiring
}

func (m portModel) port(reader *bridge.Reader, at path.Path, boots bool) spec.Port {
	if boots && m.PXE != nil && !*m.PXE {
		reader.Reject(at.AtName("pxe"), "this is the port of boot_mac_address, which must be able to boot")
	}
	link, linkAt := bridge.Value(m.Switch), at.AtName("switch")
	return spec.Port{
		PhysicalNetwork: bridge.Parse(reader, at.AtName("physical_network"), m.PhysicalNetwork, nonEmpty(maxPhysicalNetworkLength)),
		Switch: spec.Switch{
			ID:   bridge.Parse(reader, linkAt.AtName("id"), link.ID, spec.ParseSwitchID),
			Port: bridge.Parse(reader, linkAt.AtName("port"), link.Port, nonEmpty(maxSwitchTextLength)),
			Name: bridge.Parse(reader, linkAt.AtName("name"), link.Name, nonEmpty(maxSwitchTextLength)),
		},
		PXE: m.PXE, Group: bridge.Parse(reader, at.AtName("group"), m.Group, spec.ParsePortGroupName),
	}
}

func checkMembers(reader *bridge.Reader, wiring spec.Wiring) {
	for _, mac := range wiring.MACs() {
		name := wiring.Ports[mac].Group
		if _, declared := wiring.Groups[name]; name != "" && !declared {
			reader.Reject(path.Root("ports"), fmt.Sprintf("port %s is in group %q, and port_groups has no such entry", mac, name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wiring.Groups)) {
		members := wiring.Members(name)
		if len(members) == 0 {
			reader.Reject(path.Root("port_groups"), fmt.Sprintf("group %[1]q has no members: set group = %[1]q on its ports", name))
		} else if slices.ContainsFunc(members, func(mac string) bool {
			return wiring.Ports[mac].PhysicalNetwork != wiring.Ports[members[0]].PhysicalNetwork
		}) {
			reader.Reject(path.Root("ports"), fmt.Sprintf("the ports of group %q must have the same physical_network", name))
		}
	}
}

func describeWiring(wiring spec.Wiring) (m wiringModel) {
	if len(wiring.Ports) > 0 {
		m.Ports = map[string]*portModel{}
	}
	for mac, port := range wiring.Ports {
		m.Ports[mac] = &portModel{PhysicalNetwork: bridge.OrNull(port.PhysicalNetwork), PXE: port.PXE, Group: bridge.OrNull(port.Group)}
		if link := port.Switch; link.ID != "" {
			m.Ports[mac].Switch = &switchModel{ID: &link.ID, Port: &link.Port, Name: bridge.OrNull(link.Name)}
		}
	}
	if len(wiring.Groups) > 0 {
		m.PortGroups = map[string]*portGroupModel{}
	}
	for name, group := range wiring.Groups {
		m.PortGroups[name] = &portGroupModel{Mode: bridge.OrNull(group.Mode), Properties: bridge.StringMap(nil).Refreshed(group.Properties)}
	}
	return m
}
