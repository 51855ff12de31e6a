package sim

import (
	"crypto/rand"
	"net/http"
)

type account struct {
	username string
	password string
	// sessions holds the valid tokens, each of which also names its session.
	sessions     map[string]bool
	failedLogins int
}

// SetCredentials changes what the BMC accepts, and ends its sessions.
func (s *Server) SetCredentials(username, password string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.username, s.account.password = username, password
	s.account.sessions = map[string]bool{}
}

// FailedLogins counts the requests that carried a wrong username or password:
// what a real BMC would lock the account for.
func (s *Server) FailedLogins() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account.failedLogins
}

func (a *account) logIn(username, password string) bool {
	if username != a.username || password != a.password {
		a.failedLogins++
		return false
	}
	return true
}

func (s *Server) authenticate(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.account.sessions[r.Header.Get("X-Auth-Token")] {
		return true
	}
	username, password, ok := r.BasicAuth()
	return ok && s.account.logIn(username, password)
}

func (s *Server) routeSessions(mux *http.ServeMux) {
	serveFixed(mux, rootPath+"/SessionService", object{"ServiceEnabled": true, "Sessions": link(sessionsPath)})
	mux.HandleFunc("POST "+sessionsPath, s.openSession)
	mux.HandleFunc("DELETE "+sessionsPath+"/{token}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.account.sessions, r.PathValue("token"))
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) openSession(w http.ResponseWriter, r *http.Request) {
	var login struct{ UserName, Password string }
	if !readRequest(w, r, &login) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.account.logIn(login.UserName, login.Password) {
		refuseLogin(w)
		return
	}
	token := rand.Text()
	s.account.sessions[token] = true
	w.Header().Set("X-Auth-Token", token)
	w.Header().Set("Location", sessionsPath+"/"+token)
	writeJSON(w, http.StatusCreated, link(sessionsPath+"/"+token))
}

func refuseLogin(w http.ResponseWriter) {
	refuse(w, http.StatusUnauthorized, "Invalid username or password")
}
