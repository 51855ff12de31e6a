package node

import (
	"fmt"
	"slices"
	"strings"
)

// PortsProblem names the declared ports whose MAC address inspection has not found, or is empty. It leaves the boot MAC
// address to BootMACProblem.
func (r HostRecord) PortsProblem() string {
	missing := slices.DeleteFunc(r.Wiring.Declared.MACs(), func(mac string) bool {
		// Ports also has the cards that a record of limited size has dropped from Hardware.
		return mac == r.BootMAC || r.Hardware.HasMAC(mac) || slices.Contains(r.Ports, mac)
	})
	found := r.inspectedMACs()
	if len(missing) == 0 || len(found) == 0 {
		return ""
	}
	return fmt.Sprintf("ports names %s, but inspection found %s. Traffic that is sent to a missing port does not reach the machine. "+
		"Correct the address, or change inspect_trigger if a card was added or replaced. A BMC may leave out add-in cards, which "+
		"inspection_mode \"agent\" finds.", strings.Join(missing, ", "), strings.Join(found, ", "))
}

// inspectedMACs lists each address that inspection has found, once.
func (r HostRecord) inspectedMACs() (found []string) {
	if r.Hardware == nil {
		return nil
	}
	for _, nic := range r.Hardware.NICs {
		if nic.MAC != "" && !slices.Contains(found, nic.MAC) {
			found = append(found, nic.MAC)
		}
	}
	return found
}
