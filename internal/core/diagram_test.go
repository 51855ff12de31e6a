package core_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// life is one host, and the claim on it if there is one.
type life struct {
	host  host.Spec
	claim *claim.Spec
	node  *node.Node
}

// tracer is the forecast's model, and notes each change of provisioning state.
type tracer struct {
	*core.Model
	edges map[string]bool
}

func (r *tracer) note(before *node.Node) {
	name := func(n *node.Node) string {
		if n == nil {
			return "[*]"
		}
		return strings.ReplaceAll(string(n.ProvisioningState()), " ", "_")
	}
	if name(before) != name(r.Node) {
		r.edges[name(before)+" --> "+name(r.Node)] = true
	}
}

func (r *tracer) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	if _, listing := q.(step.ListFleet); listing {
		seen.Fleet = &step.Fleet{Nodes: spec.Without([]*node.Node{r.Node}, nil), Fresh: true}
		return nil
	}
	return r.Model.Answer(ctx, q, seen)
}

func (r *tracer) Write(ctx context.Context, seen *node.Node, w step.Write) (*node.Node, error) {
	defer r.note(r.Node)
	return r.Model.Write(ctx, seen, w)
}

func (r *tracer) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	defer r.note(r.Node)
	return r.Model.Await(ctx, ref)
}

// changes are what people can do next. Each returns the goals that the following apply runs.
var changes = []func(*life) []step.Goal{
	func(l *life) []step.Goal { return []step.Goal{l.host.Goal()} },
	func(l *life) []step.Goal { l.host.External = !l.host.External; return []step.Goal{l.host.Goal()} },
	func(l *life) []step.Goal { l.host.UnparkTrigger += "x"; return []step.Goal{l.host.Goal()} },
	func(l *life) []step.Goal {
		l.host.Inspection, l.host.InspectTrigger = spec.InspectAgent, l.host.InspectTrigger+"x"
		return []step.Goal{l.host.Goal()}
	},
	func(l *life) []step.Goal {
		l.host.RAID, l.host.RAIDID, l.host.Permit = &spec.RAID{Kind: spec.HardwareRAID}, "raid-1", step.AnyLoss
		return []step.Goal{l.host.Goal()}
	},
	func(l *life) (goals []step.Goal) {
		if l.node != nil && (!l.node.Custody().InUse() || l.node.Custody() == node.Abandoned) { // a waiting erase adds no transition, and many lives
			l.host.EraseTrigger, l.host.EraseMode = l.host.EraseTrigger+"x", spec.CleanMetadata
			goals = append(goals, plannedOn(l.host, l.node).Goal())
		}
		return goals
	},
	func(l *life) (goals []step.Goal) {
		if l.claim != nil && l.claim.Owns(l.node) {
			goals, l.claim = append(goals, l.claim.AbandonGoal(l.node)), nil
		}
		return goals
	},
	func(l *life) []step.Goal { l.node = nil; return []step.Goal{l.host.Goal()} },
	func(l *life) []step.Goal { return []step.Goal{l.host.RemovalGoal()} },
	claiming(func(*claim.Spec) {}),
	claiming(func(c *claim.Spec) {
		c.ReprovisionTrigger, c.ReprovisionMode = c.ReprovisionTrigger+"x", spec.ByRebuild
	}),
	claiming(func(c *claim.Spec) {
		c.ReprovisionTrigger, c.ReprovisionMode = c.ReprovisionTrigger+"x", spec.ByCleaning
	}),
	func(l *life) (goals []step.Goal) {
		if l.claim != nil {
			goals, l.claim = append(goals, l.claim.ReleaseGoal()), nil
		}
		return goals
	},
}

func claiming(change func(*claim.Spec)) func(*life) []step.Goal {
	return func(l *life) []step.Goal {
		claim := testClaim()
		if claim.ReprovisionTrigger = "x"; l.claim != nil {
			claim = *l.claim
		}
		change(&claim)
		l.claim = &claim
		return []step.Goal{claim.Goal()}
	}
}

// applied is the life after an apply, as state then knows it.
func (l life) applied(goals []step.Goal, edges map[string]bool) (life, bool) {
	model := &tracer{core.NewModel(step.Observed{Node: l.node}), edges}
	for _, goal := range goals {
		if _, failure := (&core.Reconciler{Ironic: model}).Run(context.Background(), goal); failure != nil || model.Node == nil {
			return l, false
		}
	}
	if l.node = model.Node; l.node == nil {
		return l, false
	}
	l.host.UUID, l.host.Prior = l.node.UUID, l.node.Host
	if l.claim != nil && l.claim.Owns(l.node) {
		claim := *l.claim
		claim.HostUUID, claim.Prior = l.node.UUID, l.node.Claim
		l.claim = &claim
	}
	return l, true
}

// timesAndDigests are new with each erase, so there would be no end of lives that differ in them.
var timesAndDigests = regexp.MustCompile(`_P?[0-9A-F]{16}|_\d{8}T\d{6}Z`)

func TestTheDiagramHasEveryTransitionAndNoOther(t *testing.T) {
	first := life{host: testHost()}
	first.host.UnparkTrigger, first.host.InspectTrigger = "x", "x"
	edges, visited := map[string]bool{}, map[string]bool{}
	for queue := []life{first}; len(queue) > 0; queue = queue[1:] {
		for _, change := range changes {
			next := queue[0]
			goals := change(&next)
			next, ok := next.applied(goals, edges)
			if !ok {
				continue
			}
			n := next.node
			marks := timesAndDigests.ReplaceAllString(fmt.Sprint(slices.Sorted(slices.Values(n.Traits))), "")
			if kind := fmt.Sprint(n.State, n.ProvisioningState(), marks, n.Host.Parked, n.Host.Inspection.Due, next.claim != nil); !visited[kind] {
				visited[kind], queue = true, append(queue, next)
			}
		}
	}

	guide, err := os.ReadFile("../../templates/guides/host-life-cycle.md.tmpl")
	require.NoError(t, err)
	drawn := regexp.MustCompile(`\S+ --> [^\s:]+`).FindAllString(string(guide), -1)
	assert.ElementsMatch(t, slices.Sorted(maps.Keys(edges)), drawn)
}
