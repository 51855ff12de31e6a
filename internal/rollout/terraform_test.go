package rollout_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/rollout"
)

// state plays Terraform's part for the claims of one configuration.
type state struct {
	*fleet
	members     []*claim.Spec
	parallelism int
	// limit is each claim's timeouts.
	limit   time.Duration
	applies int
	cluster rollout.Cluster
}

func imageAt(url string) spec.Workload {
	return spec.Workload{URL: url, Checksum: strings.Repeat(spec.ShortDigest(url), 4)}
}

const firstImage = "http://images.example/first"

func (f *fleet) state(prefix string, members int, g spec.Group) *state {
	s := &state{fleet: f, parallelism: 10, limit: time.Hour}
	for i := range members {
		name := fmt.Sprint(prefix, i)
		s.members = append(s.members, &claim.Spec{
			ID: spec.ID{Namespace: "infra", Name: name}, UID: "uid-" + name, Manager: "web",
			Workload: imageAt(firstImage), ReprovisionMode: spec.ByRebuild, Power: spec.Power{Online: new(true), RebootMode: spec.Soft},
			Rollout: spec.Rollout{Group: g, Ready: spec.ReadyCheck{TCP: name, Timeout: 20 * time.Second}},
		})
	}
	return s
}

func (s *state) change(edit func(*claim.Spec)) *state {
	for _, member := range s.members {
		edit(member)
	}
	return s
}

func toImage(url string) func(*claim.Spec) { return func(c *claim.Spec) { c.Workload = imageAt(url) } }

// plan has the members with work to do, in an order that nobody can rely on.
func (s *state) plan() (changed []*claim.Spec) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.applies++
	for _, i := range s.random.Perm(len(s.members)) {
		member := s.members[i]
		member.InstallID, member.MayMove, member.Permit = fmt.Sprint("install-", s.applies), member.HostUUID == "", step.AnyLoss
		n := s.nodes[member.HostUUID]
		if record := member.Record(n); record != nil {
			member.Prior = record
		}
		if n == nil || !member.Foresee(n).Idle() {
			changed = append(changed, member)
		}
	}
	return changed
}

func (s *state) process() *core.Reconciler {
	rollouts := &rollout.Rollouts{Fleet: s.fleet, TCP: s.probe, OpenCluster: func() (rollout.Cluster, error) { return s.cluster, nil }}
	return &core.Reconciler{Ironic: s.fleet, Errands: rollouts.Begin}
}

// apply is one process. It has the failures by claim.
func (s *state) apply(ctx context.Context) map[string]*step.Failure {
	reconciler, failures := s.process(), map[string]*step.Failure{}
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(s.parallelism)
	for _, member := range s.plan() {
		workers.Go(func() error {
			ctx, cancel := core.WithTimeLimit(ctx, s.limit)
			defer cancel()
			outcome, failure := reconciler.Run(ctx, member.Goal())
			mu.Lock()
			defer mu.Unlock()
			if failure != nil {
				failures[member.ID.Name] = failure
			} else {
				member.HostUUID, member.Prior = outcome.Seen.Node.UUID, outcome.Seen.Node.Claim
			}
			return nil
		})
	}
	_ = workers.Wait()
	return failures
}

// applyAndKill ends the process after the time, if it has not ended by then.
func (s *state) applyAndKill(after time.Duration) {
	ctx, kill := context.WithCancel(context.Background())
	defer time.AfterFunc(after, kill).Stop()
	s.apply(ctx)
}

// applyTogether runs a process for each state at the same moment.
func applyTogether(states ...*state) (failures []*step.Failure) {
	results := make([]map[string]*step.Failure, len(states))
	var processes sync.WaitGroup
	for i, s := range states {
		processes.Go(func() { results[i] = s.apply(context.Background()) })
	}
	processes.Wait()
	for _, result := range results {
		for _, failure := range result {
			failures = append(failures, failure)
		}
	}
	return failures
}
