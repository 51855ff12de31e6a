package simulate

import (
	"maps"
	"slices"
	"strconv"
)

// Shrink returns a scenario that still fails, and from which no step and no argument can be taken.
func Shrink(scenario Scenario, fails func(Scenario) bool) Scenario {
	for {
		before := scenario.String()
		scenario = withoutSteps(scenario, fails)
		scenario = withFewerHosts(scenario, fails)
		scenario = withoutArguments(scenario, fails)
		if scenario.String() == before {
			return scenario
		}
	}
}

// withoutSteps tries to leave out runs of steps, long ones first.
func withoutSteps(s Scenario, fails func(Scenario) bool) Scenario {
	for length := max(len(s.Steps)/2, 1); length > 0; length /= 2 {
		for end := len(s.Steps); end >= length; end = min(end-length, len(s.Steps)) {
			if shorter := (Scenario{s.Site, slices.Concat(s.Steps[:end-length], s.Steps[end:])}); fails(shorter) {
				s = shorter
			}
		}
	}
	return s
}

func withFewerHosts(s Scenario, fails func(Scenario) bool) Scenario {
	for hosts := 1; hosts < len(s.Machines()); hosts++ {
		if smaller := (Scenario{s.Site.with(Arguments{"hosts": strconv.Itoa(hosts)}), s.Steps}); fails(smaller) {
			return smaller
		}
	}
	return s
}

func withoutArguments(s Scenario, fails func(Scenario) bool) Scenario {
	for _, key := range slices.Sorted(maps.Keys(s.Site)) {
		if plainer := (Scenario{s.Site.with(Arguments{key: ""}), s.Steps}); key != "hosts" && fails(plainer) {
			s = plainer
		}
	}
	for i := range s.Steps {
		for _, key := range slices.Sorted(maps.Keys(s.Steps[i].Arguments)) {
			plainer := Scenario{s.Site, slices.Clone(s.Steps)}
			plainer.Steps[i].Arguments = maps.Clone(s.Steps[i].Arguments)
			if delete(plainer.Steps[i].Arguments, key); fails(plainer) {
				s = plainer
			}
		}
	}
	return s
}
