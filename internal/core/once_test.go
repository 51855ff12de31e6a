package core_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestSomebodysProvideIsNotOurFlash(t *testing.T) {
	want, n := enrolled()
	want.Firmware.Components = testFirmware.Components[:1]
	s := newScript(n)
	s.refuse = noVerbs
	require.NotNil(t, s.run(want.Goal()))
	s.refuse, s.Node = nil, byHand(s.Node, node.Provide)
	require.Nil(t, s.run(want.Goal()))
	assert.Contains(t, s.verbs, node.Clean)
}

func TestAFailedResetIsNotHiddenByTheNextError(t *testing.T) {
	want, n := installed()
	n.DisablePowerOff, want.Power.RebootTrigger = true, "now"
	s, hardRequests := newScript(n), 0
	s.meddle = func(n *node.Node) error {
		if n.TargetPower == node.SoftReboot {
			n.Trouble.Kind = node.PowerChangeFailed
		}
		return nil
	}
	s.refuse = func(w step.Write) error {
		if request, ok := w.(step.SetPower); ok && request.Target == node.Reboot {
			if hardRequests++; hardRequests == 1 {
				s.Node = new(*s.Node)
				s.Node.Trouble.Kind = node.NoFreeWorker
				return step.ErrBusy
			}
		}
		return nil
	}
	require.Nil(t, s.apply(want))
	assert.Equal(t, 2, hardRequests)
}

func TestAnEarlierVersionFindsItsTimestampBesideAnIntent(t *testing.T) {
	want, n := installed()
	want.Workload = testImage("2")
	s := newScript(n)
	s.refuse = noVerbs
	require.NotNil(t, s.apply(want))
	assert.Contains(t, string(spec.Encode(s.Node.Claim)), `"pending_since":"`+string(n.StateChangedAt)+`"`)

	var read node.ClaimRecord
	require.NoError(t, json.Unmarshal(spec.Encode(s.Node.Claim), &read))
	assert.Equal(t, s.Node.Claim.Intent, read.Intent)
}

func noVerbs(w step.Write) error {
	if _, isVerb := w.(step.SetState); isVerb {
		return errForbidden
	}
	return nil
}
