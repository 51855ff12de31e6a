package sim

// SwapBMCs exchanges the machines that answer at two servers' BMC addresses, as when their DHCP leases change places.
// A second call swaps them back. Each address keeps its credentials, as at a site with one password for all BMCs,
// and each Server still reports its own machine's disks and record.
func SwapBMCs(a, b *Server) {
	atA, atB := a.machineAtAddress(), b.machineAtAddress()
	a.answerAs(atB)
	b.answerAs(atA)
}

// machineAtAddress returns the server that answers at this one's BMC address.
func (s *Server) machineAtAddress() *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answering
}

// answerAs also ends the sessions at this address, which the other machine's BMC would not know.
func (s *Server) answerAs(machine *Server) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answering = machine
	clear(s.account.sessions)
}
