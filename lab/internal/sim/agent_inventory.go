package sim

import "fmt"

// inspectionReport is what the agent sends to Ironic's continue_inspection.
func (s *Server) inspectionReport() object {
	disks, _ := s.blockDevices()
	report := object{
		"boot_interface": s.MAC,
		"root_disk":      disks[0],
		"inventory": object{
			"hostname":   s.Name,
			"disks":      disks,
			"interfaces": s.describeNICs(),
			"memory":     object{"physical_mb": RAMMebibytes, "total": int64(RAMMebibytes) << 20},
			"boot":       object{"current_boot_mode": s.BootMode(), "pxe_interface": s.MAC},
			"cpu": object{
				"architecture": "x86_64",
				"model_name":   CPUModel,
				"count":        CPUCount,
				"socket_count": 1,
				// The real agent sends this number as a string.
				"frequency": fmt.Sprintf("%d.0000", cpuMegahertz),
				"flags":     []string{"aes", "avx2", "fpu", "sse4_2", "vmx"},
			},
			"system_vendor": object{
				"manufacturer":  Manufacturer,
				"product_name":  ProductName,
				"serial_number": s.serialNumber(),
				"firmware":      object{"vendor": Manufacturer, "version": s.version("bios"), "build_date": "03/14/2025"},
			},
		},
	}
	if faults, _ := s.currentFaults(); faults.FailInspection {
		report["error"] = "simulated inspection failure"
	}
	return report
}

func (s *Server) describeNICs() []object {
	var nics []object
	for card := range nicCount {
		nics = append(nics, object{
			"name":         fmt.Sprintf("eth%d", card),
			"mac_address":  MAC(s.options.Number, card),
			"ipv4_address": nil,
			"ipv6_address": nil,
			"has_carrier":  card == 0,
			"vendor":       "0x8086",
			"product":      "0x1572",
			"speed_mbps":   10000,
			"pci_address":  fmt.Sprintf("0000:03:00.%d", card),
		})
	}
	// Ironic skips a card with a loopback address. This one, from a range kept for
	// documentation, is only ever reported.
	nics[0]["ipv4_address"] = fmt.Sprintf("192.0.2.%d", s.options.Number%254+1)
	return nics
}
