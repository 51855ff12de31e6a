package overview

import (
	"cmp"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Frame is what is happening at one moment.
type Frame struct {
	At time.Time `json:"time"`
	// Hosts counts the chosen hosts, busy or not.
	Hosts  int     `json:"hosts"`
	Busy   []Work  `json:"busy"`
	Groups []Group `json:"groups"`
}

// Work is one busy host.
type Work struct {
	Host     string   `json:"host"`
	Claim    string   `json:"claim"`
	Activity Activity `json:"activity"`
	// Step is Ironic's current step or else its state; for a failure, the reason.
	Step string `json:"step"`
	// Since is when the step began. SinceOrEarlier says that the step was already under way when the watch began.
	Since          time.Time `json:"since"`
	SinceOrEarlier bool      `json:"since_or_earlier"`
	// Estimate is nil if there is nothing to base one on.
	Estimate *Estimate `json:"estimate"`
}

// Group is the budget of one group.
type Group struct {
	Group          string `json:"group"`
	Project        string `json:"project,omitempty"`
	Members        int    `json:"members"`
	MaxUnavailable int    `json:"max_unavailable"`
	// Unavailable names the members that count against the budget.
	Unavailable []string `json:"unavailable"`
}

// Tracker follows a fleet from one sighting to the next. It keeps the times that Ironic does not: each heartbeat of an
// agent moves the time of the node's last change of state, and a trait has no time at all.
type Tracker struct {
	Filter Filter

	begun  bool
	hosts  map[string]*tracked
	groups []Group
	// watched has the durations of the activities that were seen from start to end, on any host.
	watched map[Activity][]time.Duration
}

// tracked is what a Tracker knows of one node.
type tracked struct {
	node     *node.Node
	activity Activity
	step     string
	// began and stepBegan are exact only if the Tracker has seen the change.
	began, stepBegan       time.Time
	sawStart, sawStepStart bool
	// jobs is nil until the node's history has been read for the present activity.
	jobs *[]Job
	turn turnMemory
}

// Observe takes in every node of the fleet, as it is now.
func (t *Tracker) Observe(fleet []*node.Node, now time.Time) {
	hosts := make(map[string]*tracked, len(fleet))
	for _, n := range fleet {
		host := cmp.Or(t.hosts[n.UUID], &tracked{})
		host.node, hosts[n.UUID] = n, host
	}
	t.hosts, t.groups = hosts, []Group{}

	awaited := map[string]string{}
	for _, standing := range group.Census(fleet) {
		t.presumeQueue(standing, now, awaited)
		if slices.ContainsFunc(standing.Members, func(p group.Peer) bool { return t.Filter.Chooses(p.Node) }) {
			t.groups = append(t.groups, budgetOf(standing))
		}
	}
	for uuid, host := range hosts {
		activity := ActivityOf(host.node)
		step := stepOf(host.node, activity)
		if leader := awaited[uuid]; leader != "" && activity == "" {
			activity, step = AwaitingTurn, "after "+leader+"?"
		}
		t.advance(host, activity, step, now)
	}
	t.begun = true
}

func (t *Tracker) advance(host *tracked, activity Activity, step string, now time.Time) {
	if activity != host.activity {
		if host.sawStart && host.activity != "" && activity != Failed {
			t.noteWatched(host.activity, now.Sub(host.began))
		}
		host.began, host.sawStart, host.jobs = now, t.begun, nil
		isDatedByIronic := !slices.Contains([]Activity{Draining, InTurn, AwaitingTurn, Preparing, SwitchingPower}, activity)
		if moved := lastMoved(host.node); !t.begun && isDatedByIronic && !moved.IsZero() && moved.Before(now) {
			host.began = moved
		}
		host.stepBegan, host.sawStepStart = host.began, t.begun
	} else if step != host.step && activity != AwaitingTurn {
		host.stepBegan, host.sawStepStart = now, true
	}
	host.activity, host.step = activity, step
}

func budgetOf(standing group.Standing) Group {
	budget := Group{
		Group: standing.Namespace + "/" + standing.Name, Project: standing.Project,
		Members: len(standing.Members), MaxUnavailable: standing.Budget, Unavailable: []string{},
	}
	for _, member := range standing.Down() {
		budget.Unavailable = append(budget.Unavailable, member.ID.Name)
	}
	slices.SortFunc(budget.Unavailable, CompareNames)
	return budget
}

// stepOf says what the host is doing within its activity.
func stepOf(n *node.Node, activity Activity) string {
	if n.Borrowed() {
		n = n.TenantView()
	}
	switch {
	case activity == Failed:
		return n.Cause()
	case activity == SwitchingPower:
		return string(n.TargetPower)
	case activity == Preparing:
		return string(n.HostRecord().ReservedFor)
	case n.State.AtRest():
		return ""
	}
	return cmp.Or(n.Step.Name, string(n.State))
}

// Frame lists the busy hosts that the filter chooses: failures first, and those that only wait for a turn last.
func (t *Tracker) Frame(now time.Time) Frame {
	frame := Frame{At: now, Busy: []Work{}, Groups: t.groups}
	for _, host := range t.hosts {
		if t.Filter.Chooses(host.node) {
			frame.Hosts++
		}
	}
	for _, host := range t.busy() {
		frame.Busy = append(frame.Busy, Work{
			Host: host.node.Label(), Claim: host.node.Consumer(), Activity: host.activity, Step: host.step,
			Since: host.stepBegan, SinceOrEarlier: !host.sawStepStart, Estimate: t.estimate(host),
		})
	}
	return frame
}

var urgency = map[Activity]int{Failed: -2, OnHold: -1, AwaitingTurn: 1}

func (t *Tracker) busy() (busy []*tracked) {
	for _, host := range t.hosts {
		if host.activity != "" && t.Filter.Chooses(host.node) {
			busy = append(busy, host)
		}
	}
	slices.SortFunc(busy, func(a, b *tracked) int {
		return cmp.Or(cmp.Compare(urgency[a.activity], urgency[b.activity]), CompareNames(a.node.Label(), b.node.Label()))
	})
	return busy
}
