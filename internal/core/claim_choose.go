package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// arrivalPatience is how long a host on its way may stand still before a claim gives up on it. The apply that was
// bringing it has then probably ended.
const arrivalPatience = 30 * time.Second

// verdict says why a host cannot be chosen, in words that follow a count of hosts.
type verdict struct {
	reason string
	// coming is set if the host matches and will probably be free soon.
	coming bool
}

const notAllowed = "not allowed by policy"

func (t claimTurn) needsPolicy(n *Node) bool {
	host, named := n.ID()
	return named && n.Host != nil && host.Namespace != t.want.ID.Namespace
}

func (t claimTurn) judge(n *Node) verdict {
	host, named := n.ID()
	if n.Unreadable != "" || !named || n.Host == nil {
		return verdict{reason: "with an unreadable record"}
	}
	if reason := t.want.Selector.mismatch(host, n); reason != "" {
		return verdict{reason: reason}
	}
	switch allowed := t.Directory.rights(t.want.ID.Namespace, host.Namespace); {
	case !allowed.bind:
		return verdict{reason: notAllowed}
	case t.want.Detached && !allowed.detach:
		return verdict{reason: "not allowed by policy to be detached (allows_detached_mode)"}
	}
	standing := n.availability()
	if standing.reason == "" || standing.coming && n.Host.Hardware != nil {
		if reason := t.want.Selector.shortfall(n); reason != "" {
			return verdict{reason: reason}
		}
	}
	return standing
}

// availability is the part of a verdict that holds for every claim.
func (n *Node) availability() verdict {
	switch record := n.HostRecord(); {
	case n.Consumer() != "" && !n.releasing():
		return verdict{reason: "claimed"}
	case n.Paused():
		return verdict{reason: "paused"}
	case n.Detached():
		return verdict{reason: "detached"}
	case record.External:
		return verdict{reason: "externally provisioned"}
	case n.Parked():
		return verdict{reason: "parked"}
	case n.Retired:
		return verdict{reason: "retired"}
	case n.foreignMaintenance():
		return verdict{reason: "in maintenance"}
	case n.Maintenance && !n.awaitsErase() || n.State.Failed() || record.Error.Type == RegistrationError || record.Preparation.Failed != nil || n.State.OnHold():
		return verdict{reason: "in error"}
	case len(n.Holds()) > 0:
		return verdict{reason: "under a power hold"}
	case n.releasing():
		return verdict{reason: "being released", coming: true}
	case record.Unfinished || record.Unverified || n.workLocked() || !n.State.idle():
		return verdict{reason: "not ready yet", coming: true}
	case n.unprepared():
		return verdict{reason: "waiting for the operator to apply a RAID or firmware change", coming: true}
	}
	return verdict{}
}

// choose binds the best free host. Each candidate is read afresh first, and the listing once more before giving up.
func (t claimTurn) choose() Step {
	switch {
	case !t.want.MayMove:
		return refused(bindStep, "its host is no longer its own, and the plan did not know", "Nothing was changed. Plan again.")
	case t.Fleet == nil:
		return ask("list the hosts", ListFleet{Fresh: len(t.Run.Waited) > 0})
	case t.Directory == nil && slices.ContainsFunc(t.Fleet.Nodes, t.needsPolicy):
		return ask("read the deploy policies", ReadDirectory{Fresh: t.Fleet.Fresh})
	}
	if step := firstOf(t.followBinding, t.checkKeptNamesake); step.Action != nil {
		return step
	}

	survey := t.survey()
	switch best := survey.best; {
	case best != nil && t.Node != best:
		return ask("look at host "+best.Label(), ReadNode{Ref: best.UUID})
	case best != nil:
		t.record = t.firstRecord()
		t.record.Tentative = true
		return t.save(bindStep)
	case !t.Fleet.Fresh:
		return ask("list the hosts", ListFleet{Fresh: true})
	}
	for _, n := range survey.coming {
		if !n.State.AtRest() {
			return Step{Name: "wait for a matching host", Action: Wait{}}
		}
	}
	for _, n := range survey.coming {
		name := fmt.Sprintf("wait for host %s (%s)", n.Label(), n.State)
		if step := t.waitUpTo(arrivalPatience, name); step.Action != nil {
			return step
		}
	}
	return refused("find a host", survey.String(), survey.advice(t))
}

// followBinding goes to a host that has been bound under the claim's name since the claim looked for one.
func (t claimTurn) followBinding() Step {
	binding := t.want.ID.Binding()
	if i := slices.IndexFunc(t.Fleet.Nodes, func(n *Node) bool { return n.InstanceUUID == binding }); i >= 0 {
		return ask("look for its binding", ReadNode{Ref: t.Fleet.Nodes[i].UUID})
	}
	return Step{}
}

// checkKeptNamesake finds a claim of the same name that has no binding just now, being in a clean reinstall.
func (t claimTurn) checkKeptNamesake() Step {
	for _, n := range t.Fleet.Nodes {
		if claim, uid, ok := n.KeptFor(); ok && claim == t.want.ID && uid != t.want.UID {
			return stop(Exists, "be created", "host "+n.Label()+" is being reinstalled for a claim of that name",
				ImportAdvice(claimType, t.want.ID.Name, n.UUID))
		}
	}
	return Step{}
}

// survey is every host's verdict.
type survey struct {
	best    *Node
	coming  []*Node
	total   int
	reasons map[string]int
}

func (t claimTurn) survey() survey {
	s := survey{reasons: map[string]int{}}
	var bestRank string
	for _, n := range t.Fleet.Nodes {
		if n.Host == nil && n.Unreadable == "" {
			continue // another tool's node
		}
		s.total++
		switch v := t.judge(n); {
		case v.reason == "":
			if rank := t.rank(n); s.best == nil || rank < bestRank {
				s.best, bestRank = n, rank
			}
		case v.coming:
			s.coming = append(s.coming, n)
			fallthrough
		default:
			s.reasons[v.reason]++
		}
	}
	return s
}

// rank orders candidates, best first. It ends in a hash of claim and host, so that claims rarely collide.
func (t claimTurn) rank(n *Node) string {
	var rank strings.Builder
	for _, drawback := range []bool{
		!t.hints(n).fit(n.Host.Hardware),
		n.LastInstallFailed() || n.Host.Error.Type != "",
		t.want.FailureDomain != "" && n.Host.Labels[FailureDomainLabel] != t.want.FailureDomain,
		n.UUID != t.want.HostUUID,
	} {
		fmt.Fprintf(&rank, "%t,", drawback)
	}
	return rank.String() + DerivedUUID("rank", t.want.ID.String()+n.UUID)
}

func (s survey) String() string {
	if s.total == 0 {
		return "there are no hosts in Ironic"
	}
	reasons := slices.SortedFunc(maps.Keys(s.reasons), func(a, b string) int {
		return cmp.Or(s.reasons[b]-s.reasons[a], strings.Compare(a, b))
	})
	for i, reason := range reasons {
		reasons[i] = fmt.Sprintf("%d %s", s.reasons[reason], reason)
	}
	noun := "hosts"
	if s.total == 1 {
		noun = "host"
	}
	return fmt.Sprintf("no host fits. %d %s: %s", s.total, noun, strings.Join(reasons, ", "))
}

func (s survey) advice(t claimTurn) string {
	advice := "Loosen host_selector, release a claim, or enrol more hosts. If this configuration also creates the hosts " +
		"or the policy, add them to the claim's depends_on."
	if s.reasons[notAllowed] > 0 {
		advice += fmt.Sprintf(" Hosts of another namespace need a baremetal_host_deploy_policy there that admits %q.", t.want.ID.Namespace)
	}
	isFormer := func(n *Node) bool { return n.UUID == t.want.HostUUID }
	if t.want.Prior != nil && !slices.ContainsFunc(t.Fleet.Nodes, isFormer) {
		advice = "The claim's former host is missing from Ironic. Once its operator has applied, the claim takes it back " +
			"untouched. Otherwise: " + advice
	}
	return advice
}

// Prospect is what a plan can tell about a claim that has no host yet.
type Prospect struct {
	// Namesake is the host that a finished claim of the same name holds.
	Namesake *Node
	// Unfinished is the host that a create of the same name has bound and not finished with.
	Unfinished *Node
	// Only is the host that the claim will take, if its selector leaves no choice.
	Only *Node
	// Shortage says why no host fits, if none does.
	Shortage *Failure
}

// Prospect looks at the fleet as choose will.
func (c Claim) Prospect(nodes []*Node, directory *Directory) Prospect {
	if i := slices.IndexFunc(nodes, func(n *Node) bool { return n.Consumer() == c.ID.String() }); i >= 0 {
		if nodes[i].boundClaim().Unfinished {
			return Prospect{Unfinished: nodes[i]}
		}
		return Prospect{Namesake: nodes[i]}
	}
	t := claimTurn{want: c, Observed: Observed{Fleet: &Fleet{Nodes: nodes}, Directory: directory}}
	s := t.survey()
	if s.best == nil && len(s.coming) == 0 {
		return Prospect{Shortage: &Failure{Reason: s.String(), Advice: s.advice(t)}}
	}
	if c.Selector.Name != "" {
		return Prospect{Only: s.best}
	}
	return Prospect{}
}
