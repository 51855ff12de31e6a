package sim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
)

const (
	updateServicePath = rootPath + "/UpdateService"
	simpleUpdatePath  = updateServicePath + "/Actions/UpdateService.SimpleUpdate"
	tasksPath         = rootPath + "/TaskService/Tasks"

	firmwareFormat = "LAB FIRMWARE %s %s\n"
)

// NewFirmware returns an image that brings a component, "bios" or "bmc", to a version.
func NewFirmware(component, version string) []byte {
	return fmt.Appendf(nil, firmwareFormat, component, version)
}

func (s *Server) version(component string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.versions[component]
}

func (s *Server) routeUpdates(mux *http.ServeMux) {
	serveFixed(mux, updateServicePath, object{
		"ServiceEnabled": true,
		"Actions":        object{"#UpdateService.SimpleUpdate": object{"target": simpleUpdatePath}},
	})
	mux.HandleFunc("POST "+simpleUpdatePath, s.startUpdate)
	mux.HandleFunc("GET "+tasksPath+"/{id}", s.describeUpdate)
}

// startUpdate flashes at once. As with a real BMC, only the task tells how that went.
func (s *Server) startUpdate(w http.ResponseWriter, r *http.Request) {
	var action struct{ ImageURI string }
	if !readRequest(w, r, &action) {
		return
	}
	err := s.flash(r.Context(), action.ImageURI)
	s.mu.Lock()
	defer s.mu.Unlock()
	path := fmt.Sprintf("%s/%d", tasksPath, len(s.updates))
	s.updates = append(s.updates, err)
	w.Header().Set("Location", path)
	writeJSON(w, http.StatusAccepted, describeTask(path, "Running", "OK", "The update has started"))
}

func (s *Server) flash(ctx context.Context, url string) error {
	image, err := fetchHead(ctx, url)
	if err != nil {
		return err
	}
	var component, version string
	if _, err := fmt.Sscanf(string(image), firmwareFormat, &component, &version); err != nil || s.version(component) == "" {
		return errors.New("the file is no firmware image for this server")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions[component] = version
	s.record.Flashes = append(s.record.Flashes, component+" "+version)
	return nil
}

func (s *Server) describeUpdate(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch id, err := strconv.Atoi(r.PathValue("id")); {
	case err != nil || id < 0 || id >= len(s.updates):
		refuse(w, http.StatusNotFound, "There is no such task")
	case s.faults.StallFlash:
		writeJSON(w, http.StatusAccepted, describeTask(r.URL.Path, "Running", "OK", "The update is running"))
	case s.updates[id] != nil:
		writeJSON(w, http.StatusOK, describeTask(r.URL.Path, "Exception", "Critical", s.updates[id].Error()))
	default:
		writeJSON(w, http.StatusOK, describeTask(r.URL.Path, "Completed", "OK", "The update has succeeded"))
	}
}

func describeTask(path, state, status, message string) object {
	return object{
		"@odata.id": path, "Id": path[len(tasksPath)+1:], "Name": "Firmware update", "TaskState": state, "TaskStatus": status,
		"Messages": []object{{"MessageId": "Base.1.0.GeneralError", "Message": message}},
	}
}
