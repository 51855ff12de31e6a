package ironic

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"net"
	"net/netip"
	"strings"
	"unicode"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// neighbourJSON is what Ironic has made of an LLDP frame. It does so only for a BMC, or with its hook "parse-lldp".
type neighbourJSON struct {
	ChassisID  string `json:"switch_chassis_id"`
	PortID     string `json:"switch_port_id"`
	SystemName string `json:"switch_system_name"`
}

// lldpField is one field of an LLDP frame, which the agent sends as a pair of its type and its value in hex.
type lldpField struct {
	kind  int
	value []byte
}

// UnmarshalJSON leaves a malformed field empty, so that the rest of the inventory is still read.
func (f *lldpField) UnmarshalJSON(raw []byte) error {
	var digits string
	if json.Unmarshal(raw, &[]any{&f.kind, &digits}) == nil {
		f.value, _ = hex.DecodeString(digits)
	}
	return nil
}

// The types of field, and the subtypes of an id that are no text, from IEEE 802.1AB.
const (
	lldpChassisID  = 1
	lldpPortID     = 2
	lldpSystemName = 5

	chassisByMAC, chassisByAddress = 4, 5
	portByMAC, portByAddress       = 3, 4
)

// id reads a chassis id or a port id, whose first byte says how the rest is written.
func (f lldpField) id(byMAC, byAddress byte) string {
	if len(f.value) < 2 {
		return ""
	}
	switch subtype, rest := f.value[0], f.value[1:]; subtype {
	case byMAC:
		return net.HardwareAddr(rest).String()
	case byAddress:
		if address, ok := netip.AddrFromSlice(rest[1:]); ok { // the first byte is the address family
			return address.String()
		}
		return ""
	default:
		return string(rest)
	}
}

// switchPortOf is the port that the interface is cabled to, or nil if inspection heard no switch on it.
func (j inventoryJSON) switchPortOf(nic nicJSON) *spec.SwitchPort {
	neighbour, frame := j.PluginData.Neighbours[nic.Name], j.PluginData.LLDPFrames[nic.Name]
	if len(frame) == 0 {
		frame = nic.LLDP // from the agent's older setting, ipa-collect-lldp
	}
	for _, field := range frame {
		switch field.kind {
		case lldpChassisID:
			neighbour.ChassisID = field.id(chassisByMAC, chassisByAddress)
		case lldpPortID:
			neighbour.PortID = field.id(portByMAC, portByAddress)
		case lldpSystemName:
			neighbour.SystemName = string(field.value)
		}
	}
	port := spec.SwitchPort{Switch: cmp.Or(printable(neighbour.SystemName), printable(neighbour.ChassisID)), Port: printable(neighbour.PortID)}
	if port == (spec.SwitchPort{}) {
		return nil
	}
	return &port
}

// printable makes a name from the network safe to store and to show. Some switches end theirs with a zero byte.
func printable(name string) string {
	const maxLength = 128
	var kept []rune
	for _, r := range name {
		if unicode.IsPrint(r) && r != unicode.ReplacementChar && len(kept) < maxLength {
			kept = append(kept, r)
		}
	}
	return strings.TrimSpace(string(kept))
}
