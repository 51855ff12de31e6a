package claim

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSupplyRunsOutOnlyWhenNoSharingWouldDo(t *testing.T) {
	var supply Supply
	met := func(claim string, free ...string) bool {
		_, met := supply.Demand(claim, free)
		return met
	}
	assert.True(t, met("any", "a", "b", "c"))
	assert.True(t, met("only-a", "a"), "the first claim can take another")
	assert.True(t, met("only-a", "a"), "a claim that is planned twice counts once")
	assert.False(t, met("also-a", "a"))
	assert.True(t, met("a-or-b", "a", "b"))
	assert.False(t, met("fourth", "a", "b", "c"))
	supply.Offer("c")
	assert.False(t, met("fifth", "a", "b", "c"), "a free host that the plan changes counts once")
	supply.Offer("new")
	assert.True(t, met("sixth"))
}

func TestSupplyMeetsAsManyClaimsAsThereAreHosts(t *testing.T) {
	var supply Supply
	var hosts []string
	for i := range 300 {
		hosts = append(hosts, fmt.Sprint(i))
	}
	for i := range 500 {
		total, met := supply.Demand(fmt.Sprint("claim", i), hosts)
		assert.Equal(t, 300, total)
		assert.Equal(t, i < 300, met)
	}
}
