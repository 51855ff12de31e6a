package core_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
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

func TestAFirstInstallIsNotRepeatedForWantOfARecordBeforeItsPowerOn(t *testing.T) {
	for name, refuses := range map[string]func(n *node.Node, w step.Write) bool{
		"before the power-on": func(_ *node.Node, w step.Write) bool { _, switches := w.(step.SetPower); return switches },
		"after the power-on":  func(n *node.Node, _ step.Write) bool { return n.State == node.Active && n.Power == node.PowerOn },
	} {
		t.Run(name, func(t *testing.T) {
			_, free := enrolled()
			free.Interfaces = spec.Settings{"deploy": "fake"}
			_, n := reserved(free)
			n.Claim.Unfinished = true
			want, s := testClaim(), &leftOff{newScript(n)}
			create := func() *step.Failure {
				s.verbs = nil
				_, failure := (&core.Reconciler{Ironic: s}).Run(t.Context(), want.Goal())
				return failure
			}
			s.refuse = func(w step.Write) error {
				if refuses(s.Node, w) {
					return errForbidden
				}
				return nil
			}
			require.NotNil(t, create())
			require.Contains(t, s.verbs, node.Deploy)
			require.Nil(t, s.Node.Claim.Installed)

			s.refuse, want.UID, want.InstallID = nil, "uid-2", "install-2"
			require.Nil(t, create())
			assert.Empty(t, s.verbs)
			assert.Equal(t, "install-1", s.Node.Claim.Installed.ID)
			assert.Equal(t, node.PowerOn, s.Node.Power)
			assert.False(t, s.Node.Claim.Unfinished)
		})
	}
}

// leftOff is a machine that has no power after an install, as fake hardware has.
type leftOff struct{ *script }

func (s leftOff) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	deploying := s.Node.State == node.Deploying
	_, waited, err := s.script.Await(ctx, ref)
	if deploying {
		s.Node.Power = node.PowerOff
	}
	return s.Node, waited, err
}

func noVerbs(w step.Write) error {
	if _, isVerb := w.(step.SetState); isVerb {
		return errForbidden
	}
	return nil
}

func TestAnInstallThatARivalRequestedDoesNotCount(t *testing.T) {
	t.Run("before the announcement", func(t *testing.T) {
		checkRivalInstall(t, func(w step.Write) bool { update, _ := w.(step.UpdateNode); return update.Deployment != nil })
	})
	t.Run("after the announcement", func(t *testing.T) {
		checkRivalInstall(t, func(w step.Write) bool { request, _ := w.(step.SetState); return request.Verb == node.Deploy })
	})
}

// checkRivalInstall has somebody else deploy the host just before a create's chosen write.
func checkRivalInstall(t *testing.T, chosen func(step.Write) bool) {
	_, free := enrolled()
	s, rivalled := newScript(free), false
	s.refuse = func(w step.Write) error {
		if chosen(w) && !rivalled {
			s.Node, rivalled = byHand(s.Node, node.Deploy), true
			return step.ErrBusy
		}
		return nil
	}
	want, reconciler := testClaim(), core.Reconciler{Ironic: rivalry{s, surroundings{Model: s.Model}}}
	_, failure := reconciler.Run(t.Context(), want.Goal())
	require.ErrorContains(t, failure, "else has deployed the host")
	require.Nil(t, s.Node.Installed())
	require.NotContains(t, s.verbs, node.Undeploy)

	want.UID = "22222222-2222-4222-8222-222222222222"
	_, failure = reconciler.Run(t.Context(), want.Goal())
	require.Nil(t, failure)
	assert.Contains(t, s.verbs, node.Undeploy)
	assert.Equal(t, node.Deploy, s.verbs[len(s.verbs)-1])
	assert.Equal(t, want.Workload.Identity(), s.Node.Installed().Identity)
}

func TestACreateResumesANamesakeOnlyIfThatDoesNotAnswer(t *testing.T) {
	_, free := enrolled()
	s := newScript(free)
	var written []*node.Node
	s.refuse = func(step.Write) error { written = append(written, s.Node); return nil }
	_, failure := (&core.Reconciler{Ironic: rivalry{s, surroundings{Model: s.Model}}}).Run(t.Context(), testClaim().Goal())
	require.Nil(t, failure)
	tentative, confirmed := written[1], written[2]
	require.True(t, tentative.Claim.Tentative)
	require.False(t, confirmed.Claim.Tentative)

	first, second := testClaim(), testClaim()
	second.UID = "22222222-2222-4222-8222-222222222222"
	for _, n := range []*node.Node{tentative, confirmed} {
		seen := step.Observed{Node: n, Run: step.Run{}.Clone()}
		question := claim.Next(second, seen)
		require.Equal(t, step.AddTrait{Trait: node.QuestionTrait(first.UID)}, question.Action)
		seen.Run.Tried[question.Key]++
		seen.Node = step.Accepted(n, question.Action.(step.Write))
		wait := claim.Next(second, seen)
		require.Equal(t, step.Wait{}, wait.Action)

		answered := seen
		answered.Node = step.Accepted(seen.Node, contend.Answer(seen, first.UID).Action.(step.Write))
		assert.ErrorContains(t, claim.Next(second, answered).Action.(*step.Failure), "another apply is still creating it")

		seen.Run.Waited[wait.Key] = contend.Patience
		assert.True(t, claim.Next(second, answered).Failed(), "an answer counts also if it is seen late")
		withdrawal := claim.Next(second, seen)
		seen.Run.Tried[withdrawal.Key]++
		seen.Node = step.Accepted(seen.Node, withdrawal.Action.(step.RemoveTrait))
		assert.Equal(t, second.UID, claim.Next(second, seen).Action.(step.UpdateNode).Claim.UID)
	}
}

// rivalry is a script in which a claim can choose its host.
type rivalry struct {
	*script
	answers surroundings
}

func (r rivalry) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	return r.answers.Answer(ctx, q, seen)
}
