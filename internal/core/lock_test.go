package core_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A rival that got the lock half-way would find an unfinished create, take it for a dead one, and replace its medium.
func TestALockIsKeptToTheEndAgainstALateRival(t *testing.T) {
	_, n := installed()
	n.Interfaces = spec.Settings{"management": "redfish"}
	goal := testDataImage("mine").Goal()
	rival := goal.Lock[:len(goal.Lock)-1] // it sorts first, so it would win a tie
	s := newScript(n)
	s.Drive = &step.Drive{Medium: step.NoMedium}
	s.meddle = func(n *node.Node) error {
		n.Traits = append(spec.Without(n.Traits, rival), rival)
		return nil
	}
	var writes []step.Write
	s.refuse = func(w step.Write) error {
		writes = append(writes, w)
		return nil
	}

	require.Nil(t, s.run(goal))
	unlocks := slices.IndexFunc(writes, func(w step.Write) bool { _, removes := w.(step.RemoveTrait); return removes })
	assert.Equal(t, []step.Write{step.RemoveTrait{Trait: goal.Lock}}, writes[unlocks:])
	assert.False(t, s.Node.DataImage.Unfinished)
}
