package sim

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file has the real agent's optional collectors, which run only if the ramdisk's kernel parameters name them.

// AllCollectors is the kernel parameter with which the agent reports GPUs and switch ports.
const AllCollectors = "ipa-inspection-collectors=default,logs,pci-devices,lldp"

// GPUPCIID is the id of each GPU that a server has.
const GPUPCIID = "10de:2330"

// SwitchPort is the far end of a cable.
type SwitchPort struct{ Switch, Port string }

// Fittings are the parts that a technician can change. The zero value is no GPU, and switches that send no LLDP.
type Fittings struct {
	GPUs int
	// Cables has the switch port of each network card. The first card is the one that boots.
	Cables [nicCount]SwitchPort
	// Unplugged leaves the second card without a link.
	Unplugged bool
}

// Refit changes what the next inspection finds.
func (s *Server) Refit(fittings Fittings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fittings = fittings
}

func (s *Server) currentFittings() Fittings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fittings
}

func (f Fittings) hasCarrier(card int) bool { return card == 0 || !f.Unplugged }

// collect adds to the report what the collectors find that the boot has asked for.
func (s *Server) collect(report object, booted *medium) {
	collectors := strings.Split(cmp.Or(booted.parameters["ipa-inspection-collectors"], "default,logs"), ",")
	fittings := s.currentFittings()
	if slices.Contains(collectors, "pci-devices") {
		report["pci_devices"] = fittings.pciDevices()
	}
	if slices.Contains(collectors, "lldp") {
		frames := object{}
		for card := range nicCount {
			frames[nicName(card)] = fittings.lldpFrame(card)
		}
		report["lldp_raw"] = frames
	}
}

func nicName(card int) string { return "eth" + strconv.Itoa(card) }

// pciDevices has the BMC's video chip, which is a display controller as a GPU is, and a bridge from the GPUs' vendor.
func (f Fittings) pciDevices() []object {
	var devices []object
	add := func(id, class string) {
		vendor, product, _ := strings.Cut(id, ":")
		devices = append(devices, object{
			"vendor_id": vendor, "product_id": product, "class": class, "revision": "01",
			"bus": fmt.Sprintf("0000:%02x:00.0", len(devices)+1), "numa_node_id": "0",
		})
	}
	add("1a03:2000", "030000")
	add("8086:1572", "020000")
	for range f.GPUs {
		add(GPUPCIID, "030200")
	}
	if f.GPUs > 0 {
		add("10de:22a3", "068000")
	}
	return devices
}

// lldpFrame is a list of pairs of a type and a value in hex. It is empty for a card that has heard nothing.
func (f Fittings) lldpFrame(card int) [][2]any {
	cable := f.Cables[card]
	if cable == (SwitchPort{}) || !f.hasCarrier(card) {
		return [][2]any{}
	}
	const chassisByMAC, portByName, seconds = "04", "05", "0078"
	return [][2]any{
		{1, chassisByMAC + "00005e005301"}, {2, portByName + hex.EncodeToString([]byte(cable.Port))}, {3, seconds},
		{5, hex.EncodeToString([]byte(cable.Switch))}, {0, ""},
	}
}
