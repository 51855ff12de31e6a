package sim

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
)

// recordedMachine is the hardware that a recording lists, which the agent behind the replay finds too.
type recordedMachine struct {
	cpus         []recordedProcessor
	cards        []recordedCard
	disks        []recordedDisk
	pciFunctions []pciFunction
}

type recordedProcessor struct {
	ProcessorType, Model, InstructionSet string
	TotalThreads                         int
}

type recordedCard struct {
	ID                     string `json:"Id"`
	MACAddress, LinkStatus string
	SpeedMbps              *int
}

// linksToBMC reports whether the card is the USB link between the machine and its BMC.
func (c recordedCard) linksToBMC() bool { return c.ID == "ToManager" }

type recordedDisk struct {
	Model, SerialNumber, MediaType, Protocol string
	CapacityBytes                            int64
}

func (r *Recording) readMachine() (machine recordedMachine) {
	machine.pciFunctions = r.readPCIFunctions()
	machine.cpus = slices.DeleteFunc(members[recordedProcessor](r, r.system.Processors), func(p recordedProcessor) bool {
		return p.ProcessorType != "CPU" && p.ProcessorType != ""
	})
	for _, card := range members[recordedCard](r, r.system.EthernetInterfaces) {
		if address, err := net.ParseMAC(card.MACAddress); err == nil && len(address) == 6 {
			card.MACAddress = address.String()
			machine.cards = append(machine.cards, card)
		}
	}
	type controller struct {
		ID     string `json:"Id"`
		Drives []reference
	}
	for _, storage := range members[controller](r, r.system.Storage) {
		for _, link := range storage.Drives {
			disk := recorded[recordedDisk](r, link)
			if disk.Protocol == "PCIe" || disk.Protocol == "" && strings.Contains(storage.ID, "NVMe") {
				disk.Protocol = "NVMe"
			}
			if disk.CapacityBytes > 0 { // an empty bay is no disk
				machine.disks = append(machine.disks, disk)
			}
		}
	}
	return machine
}

// becomeRecorded gives a server that has not started the machine and the state of a recording. What the recording lacks,
// such as disks or cards, stays as on every server.
func (s *Server) becomeRecorded(r *Recording) {
	s.MAC, s.poweredOn = cmp.Or(r.BootMAC(), s.MAC), r.system.PowerState == "On"
	s.versions["bios"], s.versions["bmc"] = cmp.Or(r.system.BiosVersion, FirmwareVersion), cmp.Or(r.manager.FirmwareVersion, BMCVersion)
	s.bios.current = r.bios.settings()
	s.resources = newReplay(s, r)
	if len(r.machine.disks) > 0 {
		s.disks = r.machine.newDisks(s.options)
	}
}

func (m recordedMachine) newDisks(options Options) (disks []Disk) {
	scsiCount, nvmeCount := 0, 0
	for i, found := range m.disks {
		disk := Disk{Model: strings.TrimSpace(found.Model), SizeBytes: found.CapacityBytes, Rotational: found.MediaType == "HDD"}
		disk.identify(options, fmt.Sprintf("disk%d", i), i)
		disk.Serial = cmp.Or(strings.TrimSpace(found.SerialNumber), disk.Serial)
		if found.Protocol == "NVMe" {
			disk.identifyAsNVMe()
			disk.kind, disk.Name = nvmeDisk, fmt.Sprintf("/dev/nvme%dn1", nvmeCount)
			disk.ByPath = fmt.Sprintf("/dev/disk/by-path/pci-0000:%02x:00.0-nvme-1", 0x3b+nvmeCount)
			nvmeCount++
		} else {
			disk.Name = scsiDiskName(scsiCount)
			scsiCount++
		}
		disks = append(disks, disk)
	}
	return disks
}

// lookupAddresses are the MAC addresses by which the agent asks Ironic for its node.
func (s *Server) lookupAddresses() string {
	addresses := []string{s.MAC}
	if r := s.options.Hardware.Recording; r != nil {
		for _, card := range r.machine.cards {
			if card.MACAddress != s.MAC {
				addresses = append(addresses, card.MACAddress)
			}
		}
	}
	return strings.Join(addresses, ",")
}

// asRecorded puts the recorded machine, if the server has one, into the agent's report of an inspection.
func (s *Server) asRecorded(report object) object {
	r := s.options.Hardware.Recording
	if r == nil {
		return report
	}
	r.machine.showPCIFunctions(report)
	inventory := report["inventory"].(object)
	vendor := inventory["system_vendor"].(object)
	vendor["manufacturer"], vendor["product_name"], vendor["serial_number"] = r.system.Manufacturer, r.system.Model, r.system.SerialNumber
	vendor["firmware"] = object{"vendor": r.system.Manufacturer, "version": s.version("bios")}
	if mebibytes := int64(r.system.MemorySummary.TotalSystemMemoryGiB * 1024); mebibytes > 0 {
		inventory["memory"] = object{"physical_mb": mebibytes, "total": mebibytes << 20}
	}
	if len(r.machine.cpus) > 0 {
		inventory["cpu"] = r.describeCPU()
	}
	if r.BootMAC() != "" {
		inventory["interfaces"] = s.describeRecordedCards(r.machine.cards)
	}
	return report
}

func (r *Recording) describeCPU() object {
	first, threads := r.machine.cpus[0], 0
	for _, cpu := range r.machine.cpus {
		threads += cpu.TotalThreads
	}
	model, architecture := strings.TrimSpace(cmp.Or(first.Model, r.system.ProcessorSummary.Model)), "x86_64"
	if strings.HasPrefix(cmp.Or(first.InstructionSet, model), "ARM") {
		architecture = "aarch64"
	}
	return object{
		"architecture": architecture, "model_name": model, "count": cmp.Or(threads, CPUCount), "socket_count": len(r.machine.cpus),
		"frequency": "", "flags": []string{},
	}
}

func (s *Server) describeRecordedCards(cards []recordedCard) (nics []object) {
	for i, card := range cards {
		nic := object{
			"name": fmt.Sprintf("eth%d", i), "mac_address": card.MACAddress, "ipv4_address": nil, "ipv6_address": nil,
			"has_carrier": card.LinkStatus == "LinkUp", "speed_mbps": card.SpeedMbps,
		}
		switch {
		case card.linksToBMC():
			nic["name"], nic["driver"], nic["ipv4_address"], nic["has_carrier"] = "usb0", "rndis_host", "169.254.3.1", true
		case card.MACAddress == s.MAC:
			nic["ipv4_address"], nic["has_carrier"] = fmt.Sprintf("192.0.2.%d", s.options.Number%254+1), true
		}
		nics = append(nics, nic)
	}
	return nics
}
