package sim

import "net/http"

const (
	mediaPath  = systemPath + "/VirtualMedia"
	cdPath     = mediaPath + "/Cd"
	insertPath = cdPath + "/Actions/VirtualMedia.InsertMedia"
	ejectPath  = cdPath + "/Actions/VirtualMedia.EjectMedia"
)

// InsertedMedia returns the image in the CD drive, as in MediaEvent, or "".
func (s *Server) InsertedMedia() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cd == nil {
		return ""
	}
	return s.cd.image
}

// EjectMedia empties the CD drive.
func (s *Server) EjectMedia() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cd != nil {
		s.record.Media = append(s.record.Media, MediaEvent{Action: MediaEject, Image: s.cd.image})
		s.cd = nil
	}
}

func (s *Server) routeMedia(mux *http.ServeMux) {
	serveCollection(mux, mediaPath, cdPath)
	serve(mux, cdPath, s.describeCD)
	mux.HandleFunc("POST "+insertPath, s.insertMedia)
	mux.HandleFunc("POST "+ejectPath, func(w http.ResponseWriter, _ *http.Request) {
		s.EjectMedia()
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) describeCD() object {
	s.mu.Lock()
	defer s.mu.Unlock()
	url := ""
	if s.cd != nil {
		url = s.cd.url
	}
	return object{
		"MediaTypes":     []string{"CD", "DVD"},
		"Image":          url,
		"Inserted":       s.cd != nil,
		"WriteProtected": true,
		"Actions": object{
			"#VirtualMedia.InsertMedia": object{"target": insertPath},
			"#VirtualMedia.EjectMedia":  object{"target": ejectPath},
		},
	}
}

func (s *Server) insertMedia(w http.ResponseWriter, r *http.Request) {
	var action struct{ Image string }
	if !readRequest(w, r, &action) {
		return
	}
	if faults, _ := s.currentFaults(); faults.FailMediaInsert {
		refuse(w, http.StatusBadRequest, "Simulated virtual media failure")
		return
	}
	cd, err := fetchISO(r.Context(), action.Image)
	if err != nil {
		refuse(w, http.StatusBadRequest, "Cannot mount the image: "+err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cd != nil {
		refuse(w, http.StatusBadRequest, "The drive is in use")
		return
	}
	s.cd = cd
	s.record.Media = append(s.record.Media, MediaEvent{Action: MediaInsert, Image: cd.image})
	w.WriteHeader(http.StatusNoContent)
}
