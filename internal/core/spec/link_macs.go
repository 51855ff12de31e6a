package spec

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
