package rollout_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// oneNode is a Cluster that can be cut off at a chosen step. The acceptance tests drain on a real API server.
type oneNode struct {
	hostUUID         string
	cutOff, cordoned bool
	evict            func(context.Context) error
}

var errCutOff = errors.New("connection refused")

func (k *oneNode) Nodes(context.Context, time.Duration) ([]labelsync.KubeNode, error) {
	if k.cutOff {
		return nil, errCutOff
	}
	return []labelsync.KubeNode{{Name: "n", Labels: map[string]string{"metal3.io/uuid": k.hostUUID}, Ready: true, ReportedAt: time.Now()}}, nil
}

func (k *oneNode) Uncordon(context.Context, labelsync.KubeNode) error {
	k.cordoned = false
	return nil
}

func (k *oneNode) Drain(ctx context.Context, _, _ string, _ spec.Drain) error {
	k.cordoned = true
	return k.evict(ctx)
}

func withDrain(t *testing.T, test func(*testing.T, *state, *claim.Spec, *oneNode)) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 1, 1)
		member := s.members[0]
		k := &oneNode{hostUUID: member.HostUUID, evict: func(context.Context) error { return nil }}
		s.cluster, member.Rollout.Drain.Timeout, member.Rollout.Ready.KubernetesNode = k, time.Minute, true
		require.Empty(t, applyTogether(s))
		test(t, s, member, k)
	})
}

func TestADrainThatWasCutShortIsNotSkipped(t *testing.T) {
	withDrain(t, func(t *testing.T, s *state, _ *claim.Spec, k *oneNode) {
		k.evict = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		s.change(toImage("http://images.example/second")).applyAndKill(30 * time.Second)
		k.cutOff = true
		assert.Len(t, applyTogether(s), 1)
		assert.Empty(t, s.installs)
	})
}

func TestACordonThatCouldNotBeLiftedIsLiftedByTheNextApply(t *testing.T) {
	withDrain(t, func(t *testing.T, s *state, _ *claim.Spec, k *oneNode) {
		k.evict = func(context.Context) error { k.cutOff = true; return errCutOff }
		failures := applyTogether(s.change(toImage("http://images.example/second")))
		require.Len(t, failures, 1)
		assert.Contains(t, failures[0].Advice, "may still be cordoned")

		k.cutOff = false
		assert.Empty(t, applyTogether(s.change(toImage(firstImage))))
		assert.False(t, k.cordoned)
		assert.Empty(t, s.installs)
	})
}

func TestRemovingTheDrainOfAMemberThatIsOffLiftsItsCordon(t *testing.T) {
	withDrain(t, func(t *testing.T, s *state, member *claim.Spec, k *oneNode) {
		member.Power.Online = new(false)
		require.Empty(t, applyTogether(s))
		require.True(t, k.cordoned)
		member.Rollout.Drain, member.Power.Online = spec.Drain{}, new(true)
		assert.Empty(t, applyTogether(s))
		assert.False(t, k.cordoned)
	})
}

func TestAnotherToolsFailedDeploySkipsNoDrain(t *testing.T) {
	withDrain(t, func(t *testing.T, s *state, member *claim.Spec, k *oneNode) {
		failed := *s.nodes[member.HostUUID]
		failed.State = node.DeployFailed
		s.store(&failed)
		k.cutOff = true
		assert.Len(t, applyTogether(s.change(toImage("http://images.example/second"))), 1)
		assert.Empty(t, s.installs)
	})
}
