package spec

import (
	"fmt"
	"regexp"
	"strings"
)

// GPU is a graphics or compute card. Vendor and Model are empty where the provider has no name for the PCI id.
type GPU struct {
	Vendor string `json:"vendor,omitempty"`
	Model  string `json:"model,omitempty"`
	// PCIID is the vendor's id and the device's, as lspci prints them: "10de:2330".
	PCIID string `json:"pci_id"`
}

// CountGPUs counts the GPUs with this PCI id, or all of them if it is empty. known is false if inspection did not list GPUs.
func (h *Hardware) CountGPUs(pciID string) (count int64, known bool) {
	if h == nil || h.GPUs == nil {
		return 0, false
	}
	for _, gpu := range h.GPUs {
		if pciID == "" || gpu.PCIID == pciID {
			count++
		}
	}
	return count, true
}

var pciIDPattern = regexp.MustCompile(`^\[?(?:0x)?([0-9a-f]{4})[: ](?:0x)?([0-9a-f]{4})\]?$`)

// ParsePCIID accepts either case, the brackets of lspci -nn, and the prefixes that Linux and Redfish write.
func ParsePCIID(text string) (string, error) {
	match := pciIDPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return "", fmt.Errorf(`%.80q is not a PCI id: write the vendor's and the device's four hex digits, such as "10de:2330"`, text)
	}
	return match[1] + ":" + match[2], nil
}
