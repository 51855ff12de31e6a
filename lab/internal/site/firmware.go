package site

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"

// AddFirmware serves an image that brings a component, "bios" or "bmc", to a version.
func (s *Site) AddFirmware(component, version string) string {
	return s.AddFile(component+"-"+version+".bin", sim.NewFirmware(component, version))
}
