package sim

import (
	"cmp"
	"net/http"
	"slices"
)

const (
	resetPath      = systemPath + "/Actions/ComputerSystem.Reset"
	chassisPath    = rootPath + "/Chassis/1"
	secureBootPath = systemPath + "/SecureBoot"
)

var (
	bootTargets = []string{targetNone, targetDisk, targetCD, targetNetwork, targetHTTP}
	resetTypes  = []string{"On", "ForceOn", "ForceOff", "ForceRestart", "GracefulShutdown", "GracefulRestart"}
)

func (s *Server) routeSystem(mux *http.ServeMux) {
	serve(mux, systemPath, s.describeSystem)
	// Newer Ironic reads the chassis to see that the BMC is back after a firmware update.
	serveFixed(mux, chassisPath, object{"ChassisType": "RackMount"})
	mux.HandleFunc("PATCH "+systemPath, s.changeSystem)
	mux.HandleFunc("POST "+resetPath, s.reset)
	serve(mux, secureBootPath, func() object { return object{"SecureBootEnable": s.SecureBoot()} })
	mux.HandleFunc("PATCH "+secureBootPath, s.changeSecureBoot)
}

func (s *Server) describeSystem() object {
	powerState := "Off"
	if s.PoweredOn() {
		powerState = "On"
	}
	faults, _ := s.currentFaults()
	system := object{
		"Name":         ProductName,
		"Model":        ProductName,
		"Manufacturer": Manufacturer,
		"SerialNumber": s.serialNumber(),
		"UUID":         s.UUID(),
		"BiosVersion":  s.version("bios"),
		"SystemType":   "Physical",
		"Status":       object{"State": "Enabled", "Health": cmp.Or(faults.Health, "OK")},
		"PowerState":   powerState,
		"Boot": struct {
			firmware
			Targets []string `json:"BootSourceOverrideTarget@Redfish.AllowableValues"`
		}{s.currentFirmware(), bootTargets},
		"MemorySummary":      object{"TotalSystemMemoryGiB": RAMMebibytes >> 10},
		"Processors":         link(processorsPath),
		"Storage":            link(storagePath),
		"EthernetInterfaces": link(nicsPath),
		"Bios":               link(biosPath),
		"SecureBoot":         link(secureBootPath),
		"VirtualMedia":       link(mediaPath),
		"Links":              object{"ManagedBy": links(managerPath), "Chassis": links(chassisPath)},
		"Actions": object{"#ComputerSystem.Reset": object{
			"target":                            resetPath,
			"ResetType@Redfish.AllowableValues": resetTypes,
		}},
	}
	if s.options.Hardware.NoBIOS {
		delete(system, "Bios")
	}
	if !s.options.Hardware.NoIndicatorLED {
		s.mu.Lock()
		defer s.mu.Unlock()
		system["IndicatorLED"] = s.indicatorLED
	}
	return system
}

// systemChange is a PATCH of the system. What is empty stays as it is.
type systemChange struct {
	Boot         firmware
	IndicatorLED string
}

func (s *Server) changeSystem(w http.ResponseWriter, r *http.Request) {
	var change systemChange
	if !readRequest(w, r, &change) {
		return
	}
	if target := change.Boot.Target; target != "" && !slices.Contains(bootTargets, target) {
		refuse(w, http.StatusBadRequest, "Unsupported boot target "+target)
		return
	}
	s.applySystemChange(change)
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) applySystemChange(change systemChange) {
	wanted := change.Boot
	s.mu.Lock()
	defer s.mu.Unlock()
	s.indicatorLED = cmp.Or(change.IndicatorLED, s.indicatorLED)
	s.firmware.Target = cmp.Or(wanted.Target, s.firmware.Target)
	s.firmware.Enabled = cmp.Or(wanted.Enabled, s.firmware.Enabled)
	s.firmware.Mode = cmp.Or(wanted.Mode, s.firmware.Mode)
	s.firmware.HTTPBootURI = cmp.Or(wanted.HTTPBootURI, s.firmware.HTTPBootURI)
}

func (s *Server) changeSecureBoot(w http.ResponseWriter, r *http.Request) {
	var change struct{ SecureBootEnable bool }
	if !readRequest(w, r, &change) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.firmware.secureBoot = change.SecureBootEnable
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) reset(w http.ResponseWriter, r *http.Request) {
	var action struct{ ResetType string }
	if !readRequest(w, r, &action) {
		return
	}
	if machine := s.options.Hardware.Machine; machine != nil {
		if err := s.resetMachine(r.Context(), machine, action.ResetType); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		w.WriteHeader(http.StatusNoContent)
		return
	}
	faults, _ := s.currentFaults()
	switch action.ResetType {
	case "On", "ForceOn":
		s.powerOn(r.Context())
	case "ForceOff":
		s.powerOff(HardPowerOff)
	case "ForceRestart":
		s.powerOff(HardPowerOff)
		s.powerOn(r.Context())
	case "GracefulShutdown", "GracefulRestart":
		if faults.RefuseSoftPowerOff {
			refuse(w, http.StatusBadRequest, action.ResetType+" is not supported")
			return
		}
		if faults.IgnoreSoftPowerOff {
			break
		}
		s.powerOff(SoftPowerOff)
		if action.ResetType == "GracefulRestart" {
			s.powerOn(r.Context())
		}
	default:
		refuse(w, http.StatusBadRequest, "Unsupported reset type "+action.ResetType)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
