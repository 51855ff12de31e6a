package core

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
)

// life is one host, and the claim on it if there is one.
type life struct {
	host  Host
	claim *Claim
	node  *Node
}

// tracer is the forecast's model, and notes each change of provisioning state.
type tracer struct {
	*optimist
	edges map[string]bool
}

func (r *tracer) note(before *Node) {
	name := func(n *Node) string {
		if n == nil {
			return "[*]"
		}
		return strings.ReplaceAll(string(n.ProvisioningState()), " ", "_")
	}
	if name(before) != name(r.node) {
		r.edges[name(before)+" --> "+name(r.node)] = true
	}
}

func (r *tracer) Answer(ctx context.Context, q Question, seen *Observed) error {
	if _, listing := q.(ListFleet); listing {
		seen.Fleet = &Fleet{Nodes: without([]*Node{r.node}, nil), Fresh: true}
		return nil
	}
	return r.optimist.Answer(ctx, q, seen)
}

func (r *tracer) Write(ctx context.Context, seen *Node, w Write) (*Node, error) {
	defer r.note(r.node)
	return r.optimist.Write(ctx, seen, w)
}

func (r *tracer) Await(ctx context.Context, ref string) (*Node, time.Duration, error) {
	defer r.note(r.node)
	return r.optimist.Await(ctx, ref)
}

// changes are what people can do next. Each returns the goals that the following apply runs.
var changes = []func(*life) []Goal{
	func(l *life) []Goal { return []Goal{l.host.Goal()} },
	func(l *life) []Goal { l.host.External = !l.host.External; return []Goal{l.host.Goal()} },
	func(l *life) []Goal { l.host.UnparkTrigger += "x"; return []Goal{l.host.Goal()} },
	func(l *life) []Goal {
		l.host.Inspection, l.host.InspectTrigger = InspectAgent, l.host.InspectTrigger+"x"
		return []Goal{l.host.Goal()}
	},
	func(l *life) []Goal {
		l.host.RAID, l.host.RAIDID, l.host.MayErase = &RAID{Kind: HardwareRAID}, "raid-1", true
		return []Goal{l.host.Goal()}
	},
	func(l *life) []Goal { l.node = nil; return []Goal{l.host.Goal()} },
	func(l *life) []Goal { return []Goal{l.host.RemovalGoal()} },
	claiming(func(*Claim) {}),
	claiming(func(c *Claim) { c.ReprovisionTrigger, c.ReprovisionMode = c.ReprovisionTrigger+"x", ByRebuild }),
	claiming(func(c *Claim) { c.ReprovisionTrigger, c.ReprovisionMode = c.ReprovisionTrigger+"x", ByCleaning }),
	func(l *life) (goals []Goal) {
		if l.claim != nil {
			goals, l.claim = append(goals, l.claim.ReleaseGoal()), nil
		}
		return goals
	},
}

func claiming(change func(*Claim)) func(*life) []Goal {
	return func(l *life) []Goal {
		claim := testClaim()
		if claim.ReprovisionTrigger = "x"; l.claim != nil {
			claim = *l.claim
		}
		change(&claim)
		l.claim = &claim
		return []Goal{claim.Goal()}
	}
}

// applied is the life after an apply, as state then knows it.
func (l life) applied(goals []Goal, edges map[string]bool) (life, bool) {
	model := &tracer{newOptimist(Observed{Node: l.node}), edges}
	for _, goal := range goals {
		if _, failure := (&Reconciler{Ironic: model}).Run(context.Background(), goal); failure != nil || model.node == nil {
			return l, false
		}
	}
	if l.node = model.node; l.node == nil {
		return l, false
	}
	l.host.UUID, l.host.Prior = l.node.UUID, l.node.Host
	if l.claim != nil && l.claim.Holds(l.node) {
		claim := *l.claim
		claim.HostUUID, claim.Prior = l.node.UUID, l.node.Claim
		l.claim = &claim
	}
	return l, true
}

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
			if kind := fmt.Sprint(n.State, n.ProvisioningState(), n.Traits, n.Host.Parked, n.Host.Inspection.Due, next.claim != nil); !visited[kind] {
				visited[kind], queue = true, append(queue, next)
			}
		}
	}

	guide, err := os.ReadFile("../../templates/guides/host-life-cycle.md.tmpl")
	require.NoError(t, err)
	drawn := regexp.MustCompile(`\S+ --> [^\s:]+`).FindAllString(string(guide), -1)
	assert.ElementsMatch(t, slices.Sorted(maps.Keys(edges)), drawn)
}
