package spec

import (
	"slices"
	"strconv"
	"strings"
)

// maxInterfaceName is the longest name that Linux takes.
const maxInterfaceName = 15

// WithRoomForVLANs gives a short name to each card whose own name leaves no room for that of a VLAN on it.
//
// cloud-init names a VLAN "CARD.ID", whatever the network data calls it, and the VLAN stays down if that is too long. It
// renames a card whose link has a name. Only a card that inspection has found under too long a name is renamed, because user
// data may refer to the others by the names that they have.
func (d Document) WithRoomForVLANs(hardware *Hardware) Document {
	if hardware == nil {
		return d
	}
	_, links := d.links()
	longestSuffix := map[string]int{}
	for _, link := range links {
		if parent := link.Text("vlan_link"); link.Text("type") == "vlan" {
			longestSuffix[parent] = max(longestSuffix[parent], len(".")+len(strings.Trim(string(link["vlan_id"]), `"`)))
		}
	}
	renamed := 0
	return d.withLinks(func(link Document) {
		suffix := longestSuffix[link.Text("id")]
		mac, err := ParseMAC(link.Text(macKey(link)))
		if kind := link.Text("type"); suffix == 0 || err != nil || kind == "bond" || kind == "vlan" || link["name"] != nil {
			return
		}
		// A VLAN in the inventory has its card's address, and a longer name.
		tooLong := func(nic NIC) bool {
			return nic.MAC == mac && !strings.Contains(nic.Name, ".") && len(nic.Name)+suffix > maxInterfaceName
		}
		if slices.ContainsFunc(hardware.NICs, tooLong) {
			link["name"] = Encode("uplink" + strconv.Itoa(renamed))
			renamed++
		}
	})
}
