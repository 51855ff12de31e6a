package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestAShortBurnInDoesNotPassForALongOne(t *testing.T) {
	for declared, reason := range map[int64]string{30: "Passed", 60: "Passed", 61: "RanShorter"} {
		p := Preparation{BurnIn: spec.BurnIn{Tests: []spec.BurnInTest{{Part: spec.CPUPart, Seconds: declared}}}}
		p = p.WithBurnInResult(BurnInResult{Part: spec.CPUPart, Digest: p.BurnIn.Digest(spec.CPUPart), Seconds: 60})
		n := &Node{Host: &HostRecord{Preparation: p}}
		assert.Equal(t, reason, n.burnInConditions()[0].Reason, declared)
	}
}
