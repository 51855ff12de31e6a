package node

import (
	"fmt"
	"strings"
)

// BootMACProblem says that inspection found interfaces and the boot MAC address is none of theirs, or is empty.
func (r HostRecord) BootMACProblem() string {
	if r.BootMAC == "" || r.Hardware.HasMAC(r.BootMAC) {
		return ""
	}
	found := r.inspectedMACs()
	if len(found) == 0 {
		return ""
	}
	return fmt.Sprintf("boot_mac_address is %s, but inspection found %s. The BMC address and the MAC address may be those of "+
		"different machines, and a claim erases the one behind the BMC. Correct either, or change inspect_trigger if a card "+
		"was replaced. A BMC may leave out add-in cards, which inspection_mode \"agent\" finds.", r.BootMAC, strings.Join(found, ", "))
}

// macConditions is empty while there is no problem, so that the usual conditions stay as they are.
func (n *Node) macConditions() (conditions []Condition) {
	if problem := n.HostRecord().BootMACProblem(); problem != "" {
		conditions = append(conditions, ConditionFalse("BootMACFound", "NotInInventory", problem))
	}
	if problem := n.HostRecord().PortsProblem(); problem != "" {
		conditions = append(conditions, ConditionFalse("PortsFound", "NotInInventory", problem))
	}
	return conditions
}
