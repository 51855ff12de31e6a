package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestOnlyOneHostOfAMachineCanBeClaimed(t *testing.T) {
	host := func(name, bmc, system, instance string) *Node {
		return &Node{UUID: name, Name: name, Host: &HostRecord{}, InstanceUUID: instance, Machine: spec.Machine{Host: bmc, System: system}}
	}
	blocked := map[string]string{}
	for uuid, twin := range BlockingTwins([]*Node{
		host("a-free", "one", "/1", ""), host("b-claimed", "one", "/1", "taken"), host("c-other-system", "one", "/2", ""),
		host("d-first", "two", "/1", ""), host("e-any-system", "two", "", ""),
		host("f-no-bmc", "", "", ""), host("g-no-bmc", "", "", ""),
	}) {
		blocked[uuid] = twin.Name
	}
	delete(blocked, "b-claimed") // no claim chooses it anyway
	assert.Equal(t, map[string]string{"a-free": "b-claimed", "e-any-system": "d-first"}, blocked)
}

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
