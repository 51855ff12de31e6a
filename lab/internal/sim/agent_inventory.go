package sim

import (
	"fmt"
	"slices"
)

// inspectionReport is what the agent sends to Ironic's continue_inspection.
func (s *Server) inspectionReport(booted *medium) object {
	var bootMAC *string
	if booted.overNetwork {
		bootMAC = &s.MAC
	}
	devices := s.blockDevices()
	disks := []object{}
	for _, device := range devices {
		disks = append(disks, device.describe())
	}
	report := object{
		"boot_interface": bootMAC,
		"inventory": object{
			"hostname":   s.Name,
			"disks":      disks,
			"interfaces": s.describeNICs(),
			"memory":     object{"physical_mb": RAMMebibytes, "total": int64(RAMMebibytes) << 20},
			"boot":       object{"current_boot_mode": s.BootMode(), "pxe_interface": bootMAC},
			"cpu": object{
				"architecture": "x86_64",
				"model_name":   CPUModel,
				"count":        CPUCount,
				"socket_count": 1,
				// The real agent sends a string, which is empty where lscpu shows no frequency.
				"frequency": "",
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
	s.collect(report, booted)
	// The real agent disregards the node's hints here.
	if root, err := guessRootDisk(devices); err == nil {
		report["root_disk"] = root.describe()
	}
	if faults, _ := s.currentFaults(); faults.FailInspection {
		report["error"] = "simulated inspection failure"
	}
	return report
}

func (d Disk) describe() object {
	return object{
		"name":                 d.Name,
		"model":                nullIfEmpty(d.Model),
		"size":                 d.SizeBytes,
		"rotational":           d.Rotational,
		"serial":               nullIfEmpty(d.Serial),
		"vendor":               nullIfEmpty(d.Vendor),
		"wwn":                  nullIfEmpty(d.WWN),
		"wwn_with_extension":   nullIfEmpty(d.WWNWithExtension),
		"wwn_vendor_extension": nullIfEmpty(d.WWNVendorExtension),
		"hctl":                 nullIfEmpty(d.HCTL),
		"by_path":              nullIfEmpty(d.ByPath),
		"logical_sectors":      512,
		"physical_sectors":     512,
	}
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *Server) describeNICs() []object {
	var nics []object
	for card := range nicCount {
		name := nicName(card)
		nics = append(nics, object{
			"name":         name,
			"mac_address":  MAC(s.options.Number, card),
			"ipv4_address": nil,
			"ipv6_address": fmt.Sprintf("fe80::5054:%x:fe00:%x%%%s", card<<8|0xff, uint16(s.options.Number), name),
			"has_carrier":  s.currentFittings().hasCarrier(card),
			"vendor":       "0x8086",
			"product":      "0x1572",
			"speed_mbps":   nil,
			"pci_address":  fmt.Sprintf("0000:03:00.%d", card),
			"driver":       "i40e",
		})
	}
	// Only the card that boots has a lease. Ironic skips a card with a loopback
	// address, so this one is from a range kept for documentation, and only ever reported.
	nics[0]["ipv4_address"] = fmt.Sprintf("192.0.2.%d", s.options.Number%254+1)
	nics[0]["speed_mbps"] = 10000
	// The card that boots comes last in the first boot, so that nothing can rely on its place.
	if !s.probesInReverse() {
		slices.Reverse(nics)
	}
	return nics
}
