package sim

import (
	"fmt"
	"net/http"
)

const (
	processorsPath = systemPath + "/Processors"
	nicsPath       = systemPath + "/EthernetInterfaces"
)

func (s *Server) routeInventory(mux *http.ServeMux) {
	serveCollection(mux, processorsPath, processorsPath+"/1")
	mux.HandleFunc("GET "+processorsPath+"/1", s.describeProcessor)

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
