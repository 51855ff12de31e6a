package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDemoNoticesAMissingOrASurpriseErase(t *testing.T) {
	announced := map[string]int{"server1": 1}
	assert.NoError(t, checkErases(announced, map[string]int{"server1": 1, "server2": 0}))
	assert.ErrorContains(t, checkErases(announced, map[string]int{"server1": 0}), "announced 1 erases of server1, and it recorded 0")
	assert.ErrorContains(t, checkErases(announced, map[string]int{"server1": 1, "server2": 1}), "announced 0 erases of server2, and it recorded 1")
}
