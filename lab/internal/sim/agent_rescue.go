package sim

// finalizeRescue sets the password. Like the real agent, this one then stops, so that its API is not open to the
// tenant's network, and the ramdisk runs on without it.
func (s *Server) finalizeRescue(passwordHash string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record.RescueLogins = append(s.record.RescueLogins, passwordHash)
	s.haltLocked()
}
