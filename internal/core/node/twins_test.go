package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestTheSecondHostOfAMachineMeetsTheFirst(t *testing.T) {
	var machines Machines
	add := func(name, bmc, system string) *Node {
		return machines.Add(&Node{UUID: name, Name: "infra~" + name, Machine: spec.Machine{Host: bmc, System: system}})
	}
	assert.Nil(t, add("a", "one", "/1"))
	assert.Nil(t, add("a", "one", "/1"), "a host is not its own twin")
	assert.Nil(t, add("b", "one", "/2"))
	assert.Nil(t, add("c", "two", "/1"))
	assert.Equal(t, "infra/b", add("d", "one", "/2").Label())
}
