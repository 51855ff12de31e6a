package core_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	saidIntact  = "old system is intact: nothing was written"
	saidUnknown = "intact is not known"
)

// reinstalling is a claim on a host that deploys by the given interface, and that claim with another image.
func reinstalling(deploy string) (old, newer claim.Spec, s *script) {
	old, n := installed()
	n.Interfaces = spec.Settings{"deploy": deploy}
	newer = old
	newer.Workload = testImage("2")
	return old, newer, newScript(n)
}

// applyFailing has the deploy fail, before an agent has called or after.
func (s *script) applyFailing(t require.TestingT, want claim.Spec, agentCalls bool) *step.Failure {
	s.meddle = func(n *node.Node) error {
		if n.State == node.Deploying {
			if agentCalls {
				n.Receipts.Deploy = step.Finished(n).Receipts.Deploy
			}
			n.State, n.Power, n.LastError = node.DeployFailed, node.PowerOff, "it failed"
		}
		return nil
	}
	failure := s.apply(want)
	require.NotNil(t, failure)
	s.meddle = nil
	return failure
}

func TestAReinstallThatWroteNothingIsUndone(t *testing.T) {
	old, newer, s := reinstalling("direct")
	for range 2 {
		assert.ErrorContains(t, s.applyFailing(t, newer, false), saidIntact)
	}
	assert.Equal(t, step.Reboots, old.Foresee(s.Node).Effect())
	old.Permit = step.Permit{}
	require.Nil(t, s.run(old.Goal()))
	assert.Equal(t, []node.Verb{node.Deploy}, s.verbs)
	assert.Equal(t, withReceiptOf(s.Node, *old.Prior), *s.Node.Claim)
	assert.True(t, old.Foresee(s.Node).Idle())
}

// The drain finds the Kubernetes Node by that name.
func TestAnUndoKeepsTheOldSystemsHostname(t *testing.T) {
	old, newer, s := reinstalling("direct")
	_ = s.applyFailing(t, newer, false)
	group := spec.Group{Name: "web", MaxUnavailable: 1}
	s.Node.Claim.Rollout = spec.Rollout{Group: group, Hostname: "old"}
	old.Rollout = spec.Rollout{Group: group, Hostname: "new"}
	newer.Rollout = old.Rollout
	assert.Equal(t, "old", old.Foresee(s.Node).Seen.Node.Claim.Rollout.Hostname)
	assert.Equal(t, "new", newer.Foresee(s.Node).Seen.Node.Claim.Rollout.Hostname)
}

func TestAWriteIsNotForgottenAtTheNextAttempt(t *testing.T) {
	old, newer, s := reinstalling("direct")
	for _, agentCalls := range []bool{true, false} {
		assert.ErrorContains(t, s.applyFailing(t, newer, agentCalls), saidUnknown)
		assert.Equal(t, step.ErasesRootDisk, old.Foresee(s.Node).Effect())
	}
}

func TestNoUndoWhereAWriteLeavesNoReceipt(t *testing.T) {
	for name, change := range map[string]func(*node.Node){
		"ansible":              func(n *node.Node) { n.Interfaces["deploy"] = "ansible" },
		"autodetected":         func(n *node.Node) { n.Interfaces["deploy"], n.DetectedDeploy = "autodetect", "anaconda" },
		"deploy templates":     func(n *node.Node) { n.DeployTemplates = true },
		"hidden by the policy": func(n *node.Node) { n.Receipts.Deploy, n.PowerChangedAt = "", "" },
	} {
		old, newer, s := reinstalling("direct")
		change(s.Node)
		assert.ErrorContains(t, s.applyFailing(t, newer, false), saidUnknown, name)
		assert.Equal(t, step.ErasesRootDisk, old.Foresee(s.Node).Effect(), name)
	}
}

func TestACleanReinstallSaysThatTheOldSystemIsGone(t *testing.T) {
	_, newer, s := reinstalling("direct")
	newer.ReprovisionMode = spec.ByCleaning
	assert.ErrorContains(t, s.applyFailing(t, newer, false), "was removed before this install")
}

func TestAReinstallThatIronicRefusesSaysThatTheOldSystemIsIntact(t *testing.T) {
	for _, mode := range []spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning} {
		old, newer, s := reinstalling("direct")
		newer.ReprovisionMode = mode
		s.refuse = func(w step.Write) error {
			if _, isVerb := w.(step.SetState); isVerb {
				return errors.New("refused")
			}
			return nil
		}
		assert.ErrorContains(t, s.apply(newer), saidIntact, mode)
		old.Permit = step.Permit{}
		require.Nil(t, s.run(old.Goal()), mode)
		assert.Equal(t, old.Prior, s.Node.Claim, mode)
	}
}

func TestAReinstallThatIsLostSightOfSaysThatNothingIsKnown(t *testing.T) {
	_, newer, s := reinstalling("direct")
	s.meddle = func(*node.Node) error { return errors.New("no answer") }
	assert.ErrorContains(t, s.apply(newer), saidUnknown)
}

func TestARetryWithNoAnswerDoesNotSayThatTheOldSystemIsIntact(t *testing.T) {
	for _, lost := range []error{step.ErrNoAnswer, context.Canceled} {
		_, newer, s := reinstalling("direct")
		_ = s.applyFailing(t, newer, false)
		ctx, interrupt := context.WithCancel(t.Context())
		s.refuse = func(w step.Write) error {
			if _, isVerb := w.(step.SetState); isVerb {
				interrupt() // Ironic may have the request, and be about to write
				return lost
			}
			return nil
		}
		_, failure := (&core.Reconciler{Ironic: s}).Run(ctx, newer.Goal())
		interrupt()
		assert.ErrorContains(t, failure, "Ironic may still be at the reinstall", lost)
	}
}

// Ironic has never switched or installed a machine that it has adopted, so the node looks as if its receipts were hidden.
func TestTheFirstReinstallOfAnAdoptedSystemIsUndone(t *testing.T) {
	old, newer, s := reinstalling("direct")
	s.Node.Receipts.Deploy, s.Node.PowerChangedAt = "", ""
	s.meddle = func(n *node.Node) error {
		if n.State == node.Deploying {
			n.State, n.Power, n.PowerChangedAt = node.DeployFailed, node.PowerOff, n.StateChangedAt
		}
		return nil
	}
	assert.ErrorContains(t, s.apply(newer), saidIntact)
	assert.Equal(t, step.Reboots, old.Foresee(s.Node).Effect())
}

func TestAReceiptThatWasHiddenIsNoEvidence(t *testing.T) {
	old, newer, s := reinstalling("direct")
	s.Node.Receipts.Deploy, s.Node.PowerChangedAt = "", ""
	assert.ErrorContains(t, s.applyFailing(t, newer, true), saidUnknown)
	assert.Equal(t, step.ErasesRootDisk, old.Foresee(s.Node).Effect())
}

func TestAnAnnouncedEraseDoesNotBecomeAnUndo(t *testing.T) {
	old, newer, s := reinstalling("direct")
	s.meddle = func(*node.Node) error { return errors.New("no answer") }
	require.NotNil(t, s.apply(newer))
	old.Permit = old.UpdatePermit(s.Node)
	require.Equal(t, step.ErasesRootDisk, old.Permit.Loss, "a plan takes the running reinstall for one that will succeed")

	s.meddle, s.Node = nil, inState(s.Node, node.DeployFailed)
	assert.ErrorContains(t, s.run(old.Goal()), "Plan again")
	assert.Equal(t, step.Reboots, old.Foresee(s.Node).Effect())
}

func TestAFailedUndoCanBeRepeated(t *testing.T) {
	old, newer, s := reinstalling("direct")
	_ = s.applyFailing(t, newer, false)
	assert.Regexp(t, "(?s)failed to boot its old system again.*"+saidIntact, s.applyFailing(t, old, true).Error())
	old.Permit = step.Permit{}
	require.Nil(t, s.run(old.Goal()))
	assert.Equal(t, withReceiptOf(s.Node, *old.Prior), *s.Node.Claim)
}

func TestACleanReinstallAfterAFailedUndoIsNotTakenForThatUndo(t *testing.T) {
	old, newer, s := reinstalling("direct")
	_ = s.applyFailing(t, newer, false)
	_ = s.applyFailing(t, old, false)
	newer.ReprovisionMode, s.meddle = spec.ByCleaning, func(*node.Node) error { return errors.New("no answer") }
	assert.ErrorContains(t, s.apply(newer), saidUnknown)
}

func TestAPlannedUndoNeverBecomesAWrite(t *testing.T) {
	old, newer, s := reinstalling("direct")
	_ = s.applyFailing(t, newer, false)
	old.Permit = old.UpdatePermit(s.Node)
	_ = s.applyFailing(t, newer, true)
	assert.ErrorContains(t, s.run(old.Goal()), "the plan did not say so")
	assert.Empty(t, s.verbs)
}

func TestAnUndoOnSoftwareRAIDNeedsCustomAgent(t *testing.T) {
	old, newer, s := reinstalling("direct")
	s.Node.HasSoftwareRAID = true
	_ = s.applyFailing(t, newer, false)
	next := func(enabled ...string) step.Action {
		return claim.Next(old, step.Observed{Node: s.Node, Driver: &step.Driver{Enabled: map[string][]string{"deploy": enabled}}}).Action
	}
	assert.ErrorContains(t, next("direct").(*step.Failure), "software RAID")
	assert.Equal(t, "custom-agent", next("direct", "custom-agent").(step.UpdateNode).Deployment.DeployInterface())
}

func TestOnlyAnUndoOnAKnownInterfaceIsHarmless(t *testing.T) {
	undo := step.SetState{Verb: node.Deploy, KeepDisks: true}
	for _, n := range []node.Node{{DeployOverride: "direct"}, {DeployOverride: "custom-agent", HasSoftwareRAID: true}} {
		assert.Equal(t, step.Reboots, step.EffectOf(undo, &n))
		assert.Equal(t, step.ErasesRootDisk, step.EffectOf(step.SetState{Verb: node.Deploy}, &n))
	}
	for _, n := range []node.Node{{}, {DeployOverride: "bootc"}, {DeployOverride: "direct", HasSoftwareRAID: true}, {DeployOverride: "direct", DeployTemplates: true}} {
		assert.Equal(t, step.ErasesRootDisk, step.EffectOf(undo, &n))
	}
}

func TestAnUndoConvergesUnderFaults(t *testing.T) {
	old, newer, failed := reinstalling("direct")
	_ = failed.applyFailing(t, newer, false)
	old.Permit = step.Permit{}
	rapid.Check(t, func(t *rapid.T) {
		s := newSaboteur(t, failed.Node)
		failure := s.persist(old.Goal())
		require.Empty(t, s.erasures)
		if failure != nil {
			// An agent called while no run was watching. That looks like somebody's deploy, which may have written.
			require.ErrorContains(t, failure, saidUnknown)
			require.NotEqual(t, failed.Node.Receipts.Deploy, s.Node.Receipts.Deploy)
			return
		}
		require.Equal(t, 1, s.installs)
		require.Equal(t, withReceiptOf(s.Node, *old.Prior), *s.Node.Claim)
	})
}

func TestOnlyAnUnwrittenDiskPassesForTheOldSystem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, newer, start := reinstalling("direct")
		s := newSaboteur(t, start.Node)
		for round := range rapid.IntRange(2, 6).Draw(t, "applies") {
			want := rapid.SampledFrom([]claim.Spec{newer, old}).Draw(t, "configuration")
			want.InstallID, want.Permit = fmt.Sprint("round-", round), step.Permit{}
			if want.Foresee(s.Node).Effect().Erases() {
				want.Permit = want.UpdatePermit(s.Node)
			}
			ctx, kill := context.WithCancel(t.Context())
			s.kill, s.calls, s.faults = kill, 0, 3
			s.deploysFail = rapid.Bool().Draw(t, "its deploy fails")
			_, failure := (&core.Reconciler{Ironic: s}).Run(ctx, want.Goal())
			kill()

			onRecord := s.Node.Claim.Installed.ID == old.Prior.Installed.ID
			if onRecord && (failure == nil || strings.Contains(failure.Advice, saidIntact)) {
				require.False(t, s.written, "%v", failure)
			}
		}
	})
}

func TestAPlanFindsAnUndoThatApplyWouldRefuse(t *testing.T) {
	old, newer, s := reinstalling("direct")
	s.Node.HasSoftwareRAID = true
	_ = s.applyFailing(t, newer, false)
	require.True(t, old.Undoes(s.Node))
	assert.False(t, newer.Undoes(s.Node))
	for deploy, refused := range map[string]bool{node.DirectDeploy: true, node.CustomAgentDeploy: false} {
		driver := &step.Driver{Enabled: map[string][]string{"deploy": {deploy}}}
		assert.Equal(t, refused, old.Precheck(step.Observed{Node: s.Node, Driver: driver}).Failed(), deploy)
	}
}

// withReceiptOf is the record as an undo leaves it. Only its install's receipt is new.
func withReceiptOf(n *node.Node, record node.ClaimRecord) node.ClaimRecord {
	install := *record.Installed
	install.Result.Receipt, record.Installed = n.Receipts.Deploy, &install
	return record
}
