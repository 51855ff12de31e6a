package claim

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// mismatch says why a host is not selected, in words that follow a count of hosts, or is empty.
func mismatch(s spec.Selector, id spec.ID, n *node.Node) string {
	if s.Namespace != "" && id.Namespace != s.Namespace {
		return "not in namespace " + s.Namespace
	}
	if s.Name != "" && id.Name != s.Name {
		return "not named " + s.Name
	}
	record := n.HostRecord()
	for _, requirement := range s.Labels {
		if requirement.Matches(labels.Set(record.Labels)) {
			continue
		}
		if _, has := record.Labels[requirement.Key()]; !has {
			return "lack " + requirement.Key()
		}
		return "do not match " + requirement.String()
	}
	return ""
}

// hardwareShortfall is mismatch for the hardware, which is known only after inspection.
func hardwareShortfall(s spec.Selector, n *node.Node) string {
	hardware := n.HostRecord().Hardware
	if s.Architecture != "" {
		if found, _ := spec.ParseArchitecture(n.Architecture()); found == "" {
			return "whose architecture is not known"
		} else if found != s.Architecture {
			return "not " + s.Architecture
		}
	}
	bigEnough := func(d spec.Disk) bool { return d.Gigabytes() >= s.MinDisk }
	switch {
	case s.MinCPUs == 0 && s.MinRAM == 0 && s.MinDisk == 0:
		return ""
	case hardware == nil:
		return "not inspected"
	case hardware.CPU.Count < s.MinCPUs:
		return fmt.Sprintf("with fewer than %d CPUs", s.MinCPUs)
	case hardware.RAMMebibytes < s.MinRAM:
		return fmt.Sprintf("with less than %d MiB of RAM", s.MinRAM)
	case s.MinDisk > 0 && !slices.ContainsFunc(hardware.Storage, bigEnough):
		return fmt.Sprintf("with no disk of %d GiB", s.MinDisk)
	}
	return ""
}
