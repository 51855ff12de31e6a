package claim

import (
	"fmt"
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Room is what the quotas leave to a new claim. The zero value is no limit.
type Room struct {
	// Quotas gives the count and the policy of each quota that the claim could bind a host under.
	Quotas string
	// key is the same for claims that draw on the same quotas.
	key     string
	hosts   int64
	holders []string
}

// room works out what the quotas leave for these hosts. It is zero, meaning no limit, if any of them is under no quota.
func (d decision) room(suitable []*node.Node) Room {
	all, used := d.grants(), map[spec.ID]bool{}
	for _, n := range suitable {
		limiting := all.limiting(n)
		if len(limiting) == 0 {
			return Room{}
		}
		for _, g := range limiting {
			used[g.ID] = true
		}
	}
	if all = slices.DeleteFunc(all, func(g grant) bool { return !used[g.ID] }); len(all) == 0 {
		return Room{}
	}
	room := Room{Quotas: all.describe(&node.Node{}), key: d.want.ID.Namespace}
	for _, g := range all {
		room.key += " " + g.ID.String()
		room.hosts += max(0, *g.MaxHosts-int64(len(g.holds)))
		for _, n := range g.holds {
			if room.holders = append(room.holders, n.Consumer()); n.HeldBy(g.namespace) == node.Leaving {
				room.hosts++
			}
		}
	}
	return room
}

// QuotaDemand counts the new claims of one plan against their quotas. It is safe for concurrent use.
type QuotaDemand struct {
	mu     sync.Mutex
	claims map[string][]string
}

// Add counts the claim. If its quotas have no room for it and the claims added earlier, Add returns the reason, and else "".
func (q *QuotaDemand) Add(claim spec.ID, room Room) string {
	if room.key == "" {
		return ""
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.claims == nil {
		q.claims = map[string][]string{}
	}
	// During an apply, the claims that were planned earlier may have their hosts by now.
	waiting := slices.DeleteFunc(append(spec.Without(q.claims[room.key], claim.String()), claim.String()),
		func(id string) bool { return slices.Contains(room.holders, id) })
	if q.claims[room.key] = waiting; int64(len(waiting)) <= room.hosts {
		return ""
	}
	return fmt.Sprintf("There is room for %d more under %s, and this plan has at least %d new claims that need it. As things stand, "+
		"apply will fail for some of them.\n\n%s", room.hosts, room.Quotas, len(waiting), quotaAdvice)
}

// Obstacles maps each node's UUID to the reason why no claim of the namespace could bind it now. The reason is empty for a
// host that a claim could bind.
func Obstacles(namespace string, nodes []*node.Node, registry *spec.Registry) map[string]string {
	d := decision{want: Spec{ID: spec.ID{Namespace: namespace}}, Observed: step.Observed{Fleet: &step.Fleet{Nodes: nodes}, Registry: registry}}
	all, twins, obstacles := d.grants(), contend.BlockingTwins(nodes), map[string]string{}
	for _, n := range nodes {
		// Prefer a reason that holds for every namespace. It is more useful than the news that this namespace lacks a
		// policy.
		verdict := n.Availability()
		if verdict.Reason == "" || n.Unreadable != "" {
			verdict, _ = all.limit(n, d.judge(n))
		}
		obstacles[n.UUID] = unlessTwin(verdict, twins[n.UUID]).Reason
	}
	return obstacles
}
