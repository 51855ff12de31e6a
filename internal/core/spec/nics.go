package spec

import "slices"

// BootingFrom returns the hardware with the interface of this address as the one that boots. Ironic sees that only in
// a network boot. An address that no interface has changes nothing.
func (h *Hardware) BootingFrom(mac string) *Hardware {
	if !h.HasMAC(mac) {
		return h
	}
	marked := *h
	marked.NICs = slices.Clone(h.NICs)
	for i := range marked.NICs {
		marked.NICs[i].PXE = marked.NICs[i].MAC == mac
	}
	return &marked
}

// HasMAC reports whether inspection found an interface with this address.
func (h *Hardware) HasMAC(mac string) bool {
	return h != nil && mac != "" && slices.ContainsFunc(h.NICs, func(nic NIC) bool { return nic.MAC == mac })
}
