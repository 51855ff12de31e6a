package claim

import (
	"cmp"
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
	case s.MinCPUs == 0 && s.MinRAM == 0 && s.MinDisk == 0 && s.MinGPUs == 0 && s.MinNICGbps == 0:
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
	return cmp.Or(gpuShortfall(s, hardware), speedShortfall(s, hardware))
}

func gpuShortfall(s spec.Selector, hardware *spec.Hardware) string {
	kind := ""
	if s.GPUPCIID != "" {
		kind = " of PCI id " + s.GPUPCIID
	}
	switch count, known := hardware.CountGPUs(s.GPUPCIID); {
	case count >= s.MinGPUs:
		return ""
	case !known:
		return "whose GPUs are not known"
	case count == 0:
		return "with no GPU" + kind
	}
	return fmt.Sprintf("with fewer than %d GPUs%s", s.MinGPUs, kind)
}

func speedShortfall(s spec.Selector, hardware *spec.Hardware) string {
	var fastest int64
	for _, nic := range hardware.NICs {
		fastest = max(fastest, nic.SpeedGbps)
	}
	switch {
	case fastest >= s.MinNICGbps:
		return ""
	case fastest == 0:
		return "whose network speed is not known"
	}
	return fmt.Sprintf("with no network interface of %d Gbit/s", s.MinNICGbps)
}
