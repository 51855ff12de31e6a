package sim

import (
	"fmt"
	"net/http"
)

const (
	processorsPath = systemPath + "/Processors"
	storagePath    = systemPath + "/Storage"
	controllerPath = storagePath + "/1"
	nicsPath       = systemPath + "/EthernetInterfaces"
)

func (s *Server) routeInventory(mux *http.ServeMux) {
	serveCollection(mux, processorsPath, processorsPath+"/1")
	mux.HandleFunc("GET "+processorsPath+"/1", s.describeProcessor)

	var drives []string
	for i, disk := range s.Disks() {
		path := fmt.Sprintf("%s/Drives/%d", controllerPath, i)
		drives = append(drives, path)
		mediaType := "SSD"
		if disk.Rotational {
			mediaType = "HDD"
		}
		serveFixed(mux, path, object{
			"Name":          disk.Name,
			"Model":         disk.Model,
			"Manufacturer":  disk.Vendor,
			"SerialNumber":  disk.Serial,
			"CapacityBytes": disk.SizeBytes,
			"MediaType":     mediaType,
			"Status":        healthy(),
		})
	}
	serveCollection(mux, storagePath, controllerPath)
	serveFixed(mux, controllerPath, object{"Drives": links(drives...), "Volumes": link(controllerPath + "/Volumes")})
	serveCollection(mux, controllerPath+"/Volumes")

	var nics []string
	for card := range nicCount {
		path := fmt.Sprintf("%s/%d", nicsPath, card)
		nics = append(nics, path)
		serveFixed(mux, path, object{"MACAddress": MAC(s.options.Number, card), "Status": healthy()})
	}
	serveCollection(mux, nicsPath, nics...)
}

func (s *Server) describeProcessor(w http.ResponseWriter, r *http.Request) {
	// Only out-of-band inspection asks for this, so this is where it can be failed.
	if faults, _ := s.currentFaults(); faults.FailInspection {
		refuse(w, http.StatusBadRequest, "Simulated inspection failure")
		return
	}
	writeJSON(w, http.StatusOK, object{
		"@odata.id":             r.URL.Path,
		"Id":                    "1",
		"ProcessorType":         "CPU",
		"ProcessorArchitecture": "x86",
		"InstructionSet":        "x86-64",
		"Model":                 CPUModel,
		"MaxSpeedMHz":           cpuMegahertz,
		"TotalCores":            CPUCount / 2,
		"TotalThreads":          CPUCount,
		"Status":                healthy(),
	})
}
