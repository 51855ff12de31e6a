package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestMembersSpreadOverRacks_Long(t *testing.T) {
	w := private(t, site.Options{})
	var hosts []string
	for i := range 12 {
		hosts = append(hosts, fakeHost(fmt.Sprintf("r%dn%d", i%3, i/3), noCleaning, fmt.Sprintf(`labels = { rack = "r%d", %q = "r%[1]d" }`, i%3, spec.FailureDomainLabel)))
	}
	w.workspace().apply(hosts...)
	s := w.workspace()
	members := func(prefix string, count int, lines ...string) (blocks []string) {
		for i := range count {
			blocks = append(blocks, w.claim(fmt.Sprint(prefix, i), append(lines, "image = null")...))
		}
		return blocks
	}
	racksOf := func(prefix string, count int) map[string]int {
		racks := map[string]int{}
		for i := range count {
			racks[strings.TrimPrefix(s.state(fmt.Sprint("host_claim.", prefix, i)).text("host"), w.id(""))[:2]]++
		}
		return racks
	}
	const spread = `group = { name = "g", spread_by = "rack" }`

	// Names decide which host a claim tries first, so each round has others.
	var prefix string
	for round := range 10 {
		if round > 0 {
			s.destroy()
		}
		prefix = fmt.Sprintf("round%d-", round)
		assert.NotContains(t, s.apply(members(prefix, 9, spread)...), "is not spread")
		require.Equal(t, map[string]int{"r0": 3, "r1": 3, "r2": 3}, racksOf(prefix, 9), "round %d", round)
	}

	const limited = `group = { name = "g", spread_by = "rack", max_per_domain = 3 }`
	output := s.applyFails(members(prefix, 10, limited)...)
	assert.Contains(t, output, "12 hosts: 9 claimed, 1 in rack=r0, which is full, 1 in rack=r1, which is full, 1 in rack=r2, which is full")
	assert.Contains(t, output, "3 in r0, 3 in r1, 3 in r2; max_per_domain is 3")

	// The three hosts that are left are in three racks, so two claims that want one rack cannot both have it.
	nine, wanting := members(prefix, 9, limited), `failure_domain = "r0"`
	assert.Equal(t, 1, strings.Count(s.apply(append(nine, members("late", 2, wanting)...)...), `is not in failure_domain "r0"`))

	before := racksOf("late", 2)
	assert.Contains(t, s.converge(append(nine, members("late", 2, wanting, limited)...)...), "is not spread as it asks")
	s.converge(append(nine, members("late", 2, wanting)...)...)
	assert.Equal(t, before, racksOf("late", 2), "joining and leaving move no claim")
}
