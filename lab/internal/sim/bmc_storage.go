package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	storagePath    = systemPath + "/Storage"
	controllerPath = storagePath + "/1"
	volumesPath    = controllerPath + "/Volumes"
)

// raidLevels are what a controller with two disks can build, by Redfish's names.
var raidLevels = []string{"RAID0", "RAID1"}

func (s *Server) routeStorage(mux *http.ServeMux) {
	var drives []string
	for i, disk := range s.Disks() {
		if disk.kind == sanVolume {
			continue
		}
		path := fmt.Sprintf("%s/Drives/%d", controllerPath, i)
		drives = append(drives, path)
		mediaType, protocol := "SSD", "SATA"
		if disk.kind == nvmeDisk {
			protocol = "NVMe"
		}
		if disk.Rotational {
			mediaType = "HDD"
		}
		serveFixed(mux, path, object{
			"Name":          fmt.Sprintf("Drive %d", i),
			"Model":         disk.Model,
			"Manufacturer":  disk.Vendor,
			"SerialNumber":  disk.Serial,
			"CapacityBytes": disk.SizeBytes,
			"MediaType":     mediaType,
			"Protocol":      protocol,
			"Status":        healthy(),
		})
	}
	bays := slices.Clone(drives)
	if s.options.Hardware.EmptyBay {
		path := fmt.Sprintf("%s/Drives/%d", controllerPath, len(drives))
		bays = append(bays, path)
		serveFixed(mux, path, object{"Name": "Empty Bay", "CapacityBytes": 0, "Status": object{"State": "Absent"}})
	}
	serveCollection(mux, storagePath, controllerPath)
	serveFixed(mux, controllerPath, object{
		"Drives": links(bays...), "Volumes": link(volumesPath),
		"StorageControllers": []object{{"MemberId": "0", "SupportedRAIDTypes": raidLevels}},
	})
	serve(mux, volumesPath, s.listVolumes)
	mux.HandleFunc("POST "+volumesPath, func(w http.ResponseWriter, r *http.Request) { s.createVolume(w, r, drives) })
	mux.HandleFunc(volumesPath+"/{id}", s.serveVolume)
}

func volumePath(id int) string { return volumesPath + "/" + strconv.Itoa(id) }

func (s *Server) listVolumes() object {
	s.mu.Lock()
	defer s.mu.Unlock()
	var paths []string
	for _, volume := range s.volumes {
		if !volume.Software {
			paths = append(paths, volumePath(volume.id))
		}
	}
	return object{"Members": links(paths...), "Members@odata.count": len(paths)}
}

// createVolume builds at once, with no task and no reboot.
func (s *Server) createVolume(w http.ResponseWriter, r *http.Request, drives []string) {
	var wanted struct {
		Name, RAIDType string
		CapacityBytes  int64
		Links          struct{ Drives []map[string]string }
	}
	if !readRequest(w, r, &wanted) {
		return
	}
	volume := Volume{Level: strings.TrimPrefix(wanted.RAIDType, "RAID"), Name: wanted.Name, Gibibytes: wanted.CapacityBytes >> 30}
	for _, drive := range wanted.Links.Drives {
		volume.Disks = append(volume.Disks, slices.Index(drives, drive["@odata.id"]))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.faults.FailRAID:
		refuse(w, http.StatusBadRequest, "Simulated RAID failure")
	case !slices.Contains(raidLevels, wanted.RAIDType) || len(volume.Disks) == 0 || slices.Contains(volume.Disks, -1):
		refuse(w, http.StatusBadRequest, "The controller cannot build this volume")
	case s.faults.IgnoreRAID:
		w.WriteHeader(http.StatusNoContent)
	default:
		if wanted.CapacityBytes == 0 {
			volume.Gibibytes = s.largestVolumeLocked(volume)
		}
		w.Header().Set("Location", volumePath(s.createVolumeLocked(volume)))
		w.WriteHeader(http.StatusCreated)
	}
}

// largestVolumeLocked is the size in GiB of a volume that was asked for without one.
func (s *Server) largestVolumeLocked(volume Volume) int64 {
	smallest := s.disks[volume.Disks[0]].SizeBytes
	for _, disk := range volume.Disks {
		smallest = min(smallest, s.disks[disk].SizeBytes)
	}
	if volume.Level == "0" {
		return smallest * int64(len(volume.Disks)) >> 30
	}
	return smallest >> 30
}

func (s *Server) serveVolume(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	named := func(v Volume) bool { return !v.Software && volumePath(v.id) == r.URL.Path }
	switch i := slices.IndexFunc(s.volumes, named); {
	case i < 0:
		refuse(w, http.StatusNotFound, "There is no such volume")
	case r.Method == http.MethodDelete:
		s.deleteVolumesLocked(named)
		w.WriteHeader(http.StatusNoContent)
	default:
		volume := s.volumes[i]
		writeJSON(w, http.StatusOK, object{
			"@odata.id": r.URL.Path, "Id": r.PathValue("id"), "Name": volume.Name,
			"RAIDType": "RAID" + volume.Level, "CapacityBytes": volume.Gibibytes << 30,
		})
	}
}
