package spec

import (
	"fmt"
	"maps"
	"net"
	"strings"
)

// LinkMAC is a MAC address that network data gives a link.
type LinkMAC struct {
	Address string
	// Virtual is set for a bond or a VLAN, whose address may be made up.
	Virtual bool
}

// LinkMACs lists the addresses in network data, in Ironic's spelling.
func (d Document) LinkMACs() (macs []LinkMAC) {
	_, links := d.links()
	for _, link := range links {
		if address, err := ParseMAC(link.Text(macKey(link))); err == nil {
			kind := link.Text("type")
			macs = append(macs, LinkMAC{address, kind == "bond" || kind == "vlan"})
		}
	}
	return macs
}

// UnreadableMACs has a phrase for each link whose address is none. Those of InfiniBand are longer, and pass.
func (d Document) UnreadableMACs() (places []string) {
	_, links := d.links()
	for i, link := range links {
		given := link[macKey(link)]
		_, err := net.ParseMAC(strings.TrimSpace(link.Text(macKey(link))))
		if err != nil && given != nil && string(given) != "null" && string(given) != `""` {
			places = append(places, fmt.Sprintf("links[%d] has %.60s", i, given))
		}
	}
	return places
}

// WithPlainMACs spells each link's address with colons, since cloud-init and Talos compare it with the kernel's as text.
func (d Document) WithPlainMACs() Document {
	return d.withLinks(func(link Document) {
		if address, err := ParseMAC(link.Text(macKey(link))); err == nil {
			link[macKey(link)] = Encode(address)
		}
	})
}

// withLinks is a copy of network data in which each link that is an object has been edited.
func (d Document) withLinks(edit func(link Document)) Document {
	raw, links := d.links()
	if len(raw) == 0 {
		return d
	}
	for i, link := range links {
		if link != nil {
			edit(link)
			raw[i] = Encode(link)
		}
	}
	d = maps.Clone(d)
	d["links"] = Encode(raw)
	return d
}
