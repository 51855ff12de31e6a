package sim

import (
	"encoding/json"
	"net/http"
	"strings"
)

const (
	rootPath     = "/redfish/v1"
	sessionsPath = rootPath + "/SessionService/Sessions"
	systemPath   = rootPath + "/Systems/1"
	managerPath  = rootPath + "/Managers/1"
)

// object is JSON on its way out.
type object map[string]any

func (s *Server) resourceHandler() http.Handler {
	mux := http.NewServeMux()
	s.routeService(mux)
	s.routeSystem(mux)
	s.routeInventory(mux)
	s.routeStorage(mux)
	s.routeBIOS(mux)
	s.routeUpdates(mux)
	s.routeMedia(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusNotFound, "There is no resource at "+r.URL.Path)
	})
	return mux
}

// bmcHandler checks logins at the server's BMC address, and passes the rest to the machine that answers there.
func (s *Server) bmcHandler() http.Handler {
	mux := http.NewServeMux()
	s.routeSessions(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.machineAtAddress().resources.ServeHTTP(w, r) })

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if faults, _ := s.machineAtAddress().currentFaults(); faults.BMCDown {
			panic(http.ErrAbortHandler) // This is how net/http cuts a connection.
		}
		r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
		public := r.URL.Path == rootPath || r.URL.Path == sessionsPath && r.Method == http.MethodPost
		if !public && !s.authenticate(r) {
			refuseLogin(w)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func (s *Server) routeService(mux *http.ServeMux) {
	serveFixed(mux, rootPath, object{
		"RedfishVersion": "1.15.0",
		"Systems":        link(rootPath + "/Systems"),
		"Managers":       link(rootPath + "/Managers"),
		"SessionService": link(rootPath + "/SessionService"),
		"UpdateService":  link(updateServicePath),
		"Registries":     link(registriesPath),
		"Links":          object{"Sessions": link(sessionsPath)},
	})
	serveCollection(mux, rootPath+"/Systems", systemPath)
	serveCollection(mux, rootPath+"/Managers", managerPath)
	serve(mux, managerPath, func() object {
		return object{
			"ManagerType":     "BMC",
			"FirmwareVersion": s.version("bmc"),
			"VirtualMedia":    link(mediaPath),
			"Links":           object{"ManagerForServers": links(systemPath)},
		}
	})
}

// serve answers GET with what describe returns and the fields that every
// Redfish resource has.
func serve(mux *http.ServeMux, path string, describe func() object) {
	id := path[strings.LastIndex(path, "/")+1:]
	mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
		resource := object{"@odata.id": path, "Id": id, "Name": id}
		for name, value := range describe() {
			resource[name] = value
		}
		writeJSON(w, http.StatusOK, resource)
	})
}

func serveFixed(mux *http.ServeMux, path string, resource object) {
	serve(mux, path, func() object { return resource })
}

func serveCollection(mux *http.ServeMux, path string, members ...string) {
	serveFixed(mux, path, object{"Members": links(members...), "Members@odata.count": len(members)})
}

func link(path string) object {
	return object{"@odata.id": path}
}

func links(paths ...string) []object {
	list := []object{}
	for _, path := range paths {
		list = append(list, link(path))
	}
	return list
}

func healthy() object {
	return object{"State": "Enabled", "Health": "OK"}
}

// readRequest decodes a request's body, or refuses the request and returns false.
func readRequest[T any](w http.ResponseWriter, r *http.Request, into *T) bool {
	if err := json.NewDecoder(r.Body).Decode(into); err != nil {
		refuse(w, http.StatusBadRequest, "Malformed JSON: "+err.Error())
		return false
	}
	return true
}

func refuse(w http.ResponseWriter, status int, message string) {
	const code = "Base.1.0.GeneralError"
	writeJSON(w, status, object{"error": object{
		"code":                  code,
		"message":               message,
		"@Message.ExtendedInfo": []object{{"MessageId": code, "Message": message}},
	}})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
