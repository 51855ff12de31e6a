package contend

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestOnlyOneHostOfAMachineCanBeClaimed(t *testing.T) {
	host := func(name, bmc, system, instance string) *node.Node {
		return &node.Node{UUID: name, Name: name, Host: &node.HostRecord{}, InstanceUUID: instance, Machine: spec.Machine{Host: bmc, System: system}}
	}
	blocked := map[string]string{}
	for uuid, twin := range BlockingTwins([]*node.Node{
		host("a-free", "one", "/1", ""), host("b-claimed", "one", "/1", "taken"), host("c-other-system", "one", "/2", ""),
		host("d-first", "two", "/1", ""), host("e-any-system", "two", "", ""),
		host("f-no-bmc", "", "", ""), host("g-no-bmc", "", "", ""),
	}) {
		blocked[uuid] = twin.Name
	}
	delete(blocked, "b-claimed") // no claim chooses it anyway
	assert.Equal(t, map[string]string{"a-free": "b-claimed", "e-any-system": "d-first"}, blocked)
}
