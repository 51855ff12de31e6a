package node

import "strings"

// FallsShort reports whether the operator expects something of the hardware that is not known to be so.
func (r HostRecord) FallsShort() bool { return len(r.Expect.Shortfalls(r.Hardware)) > 0 }

// ExpectationProblem says how the hardware falls short and what to do, or is empty.
func (r HostRecord) ExpectationProblem() string {
	var texts []string
	advice := "Repair the machine and change inspect_trigger, or correct expect."
	for _, shortfall := range r.Expect.Shortfalls(r.Hardware) {
		if texts = append(texts, shortfall.Text); shortfall.Unknown {
			advice = `What inspection did not see does not pass. It needs inspection_mode "agent", and for GPUs and switch ports the ramdisk's ` +
				"kernel parameter ipa-inspection-collectors=default,logs,pci-devices,lldp. Then change inspect_trigger, or correct expect."
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return "No new claim takes the host: " + strings.Join(texts, "; ") + ". " + advice
}

// expectationConditions is empty for a host of which nothing is expected.
func (n *Node) expectationConditions() []Condition {
	const kind = "HardwareAsExpected"
	record := n.HostRecord()
	if record.Expect.IsZero() {
		return nil
	}
	shortfalls := record.Expect.Shortfalls(record.Hardware)
	if len(shortfalls) == 0 {
		return []Condition{ConditionTrue(kind, "AsExpected", "The last inspection found all that expect names.")}
	}
	reason, texts := "NotKnown", []string{}
	for _, shortfall := range shortfalls {
		if texts = append(texts, shortfall.Text); !shortfall.Unknown {
			reason = "FallsShort"
		}
	}
	return []Condition{ConditionFalse(kind, reason, strings.Join(texts, "; "))}
}
