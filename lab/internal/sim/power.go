package sim

import (
	"context"
	"strings"
)

// Values of Redfish's boot override.
const (
	targetNone    = "None"
	targetDisk    = "Hdd"
	targetCD      = "Cd"
	targetNetwork = "Pxe"
	targetHTTP    = "UefiHttp"
	// targetUSBCD is Supermicro's name for the virtual CD.
	targetUSBCD = "UsbCd"

	overrideDisabled = "Disabled"
	overrideOnce     = "Once"
)

// firmware holds the boot settings, in the form of Redfish's Boot object.
type firmware struct {
	Target      string `json:"BootSourceOverrideTarget"`
	Enabled     string `json:"BootSourceOverrideEnabled"`
	Mode        string `json:"BootSourceOverrideMode"`
	HTTPBootURI string `json:"HttpBootUri"`
	secureBoot  bool
}

// spendOneTimeOverride reports whether the override was for one boot, and clears it if so.
func (f *firmware) spendOneTimeOverride() bool {
	once := f.Enabled == overrideOnce
	if once {
		f.Target, f.Enabled = targetNone, overrideDisabled
	}
	return once
}

// PoweredOn reports whether the server is running.
func (s *Server) PoweredOn() bool {
	if machine := s.options.Hardware.Machine; machine != nil {
		return machine.Running()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.poweredOn
}

// SetPower presses the power button, behind Ironic's back. The record shows a
// boot or a hard power-off.
func (s *Server) SetPower(on bool) {
	if on {
		s.powerOn(context.Background())
	} else {
		s.powerOff(HardPowerOff)
	}
}

// BootMode returns "uefi" or "bios".
func (s *Server) BootMode() string {
	if s.currentFirmware().Mode == "UEFI" {
		return "uefi"
	}
	return "bios"
}

// SecureBoot reports whether secure boot is enabled.
func (s *Server) SecureBoot() bool {
	return s.currentFirmware().secureBoot
}

func (s *Server) currentFirmware() firmware {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.firmware
}

func (s *Server) powerOff(how PowerOff) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.poweredOn {
		s.poweredOn = false
		s.record.PowerOffs = append(s.record.PowerOffs, how)
		s.haltLocked()
	}
}

func (s *Server) haltLocked() {
	s.bootedDisk = false
	s.syncSystemLocked()
	if s.stopAgent != nil {
		s.stopAgent()
		s.stopAgent = nil
	}
}

func (s *Server) powerOn(ctx context.Context) {
	booted := s.bootMedium(ctx)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.poweredOn {
		return
	}
	s.poweredOn = true
	s.applyPendingBIOSLocked()
	once := s.firmware.spendOneTimeOverride()

	boot := Boot{Source: BootRamdisk}
	switch {
	case booted == nil:
		boot = Boot{Source: BootDisk, Image: s.bootContentLocked()}
	// One ready-made ISO can serve as ramdisk or as live system. Ironic boots the
	// first once and the second for good, which tells them apart.
	case booted.builtByIronic() || once:
		s.startAgentLocked(booted)
	default:
		boot = Boot{Source: BootLiveISO, Image: booted.image}
	}
	s.record.Boots, s.bootedDisk = append(s.record.Boots, boot), boot.Source == BootDisk
	s.syncSystemLocked()
}

// bootMedium returns what the boot override points to, or nil for the disk. As
// in real firmware, a source that cannot be read falls through to the disk.
func (s *Server) bootMedium(ctx context.Context) *medium {
	s.mu.Lock()
	settings, cd := s.firmware, s.cd
	s.mu.Unlock()
	if settings.Enabled == overrideDisabled {
		return nil
	}
	var booted *medium
	switch settings.Target {
	case targetCD, targetUSBCD:
		booted = cd
	case targetHTTP:
		booted, _ = fetchISO(ctx, settings.HTTPBootURI)
	case targetNetwork:
		booted, _ = fetchBootScript(ctx, s.options.NetworkBootURL+"/pxelinux.cfg/"+strings.ReplaceAll(s.MAC, ":", "-"))
	}
	return booted
}
