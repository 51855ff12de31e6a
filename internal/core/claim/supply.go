package claim

import (
	"maps"
	"slices"
	"sync"
)

// Supply shares out the free hosts among the new claims of one plan, to tell whether there are enough. Hosts go by
// their node names. It is safe for concurrent use.
type Supply struct {
	mu sync.Mutex
	// offered has the hosts that the plan creates or changes. Each is taken to suit every claim.
	offered map[string]bool
	// suitable has the hosts that each claim could take, and takenBy the claim that each host is set aside for.
	suitable map[string][]string
	takenBy  map[string]string
	// exhausted has the hosts whose claims can move to no other, which no later claim changes.
	exhausted map[string]bool
}

// Offer adds a host that may be free by the time of the apply.
func (s *Supply) Offer(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offered == nil {
		s.offered = map[string]bool{}
	}
	s.offered[host] = true
}

// Demand sets a host aside for the claim, and reports whether one was left. total is how many suit it.
func (s *Supply) Demand(claim string, free []string) (total int, met bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.suitable == nil {
		s.suitable, s.takenBy, s.exhausted = map[string][]string{}, map[string]string{}, map[string]bool{}
	}
	if hosts, repeated := s.suitable[claim]; repeated {
		return len(hosts), slices.ContainsFunc(hosts, func(host string) bool { return s.takenBy[host] == claim })
	}
	hosts := slices.DeleteFunc(slices.Clone(free), func(host string) bool { return s.offered[host] })
	s.suitable[claim] = slices.AppendSeq(hosts, maps.Keys(s.offered))
	tried := map[string]bool{}
	if met = s.place(claim, tried); !met {
		maps.Copy(s.exhausted, tried)
	}
	return len(s.suitable[claim]), met
}

// Withdraw frees the host that is set aside for the claim, if there is one.
func (s *Supply) Withdraw(claim string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.suitable, claim)
	maps.DeleteFunc(s.takenBy, func(_, taker string) bool { return taker == claim })
	clear(s.exhausted)
}

// place moves earlier claims to other hosts where that makes room, so that the order of planning does not matter.
func (s *Supply) place(claim string, tried map[string]bool) bool {
	for _, host := range s.suitable[claim] {
		if s.takenBy[host] == "" {
			s.takenBy[host] = claim
			return true
		}
	}
	for _, host := range s.suitable[claim] {
		if tried[host] || s.exhausted[host] {
			continue
		}
		if tried[host] = true; s.place(s.takenBy[host], tried) {
			s.takenBy[host] = claim
			return true
		}
	}
	return false
}
