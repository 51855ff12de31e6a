// Package suitability judges whether an Ironic suits the provider, from what its API shows.
package suitability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Facts are what was read from Ironic. A listing that the credentials may not read is nil.
type Facts struct {
	Endpoint string
	// API is the minor number of the API version in use.
	API        int
	Access     Access
	Conductors *[]Conductor
	Drivers    *[]Driver
	Nodes      []*node.Node
	History    History
}

// Access says how the connection is made, and as whom.
type Access struct {
	Login Login
	// Roles and Project are those of a Keystone token. Project is empty for a token of the system.
	Roles   []string
	Project string
	// SeesAll says that Ironic shows the credentials every node, and ReadsPolicies that it lets them list chassis.
	SeesAll, ReadsPolicies bool
	// Cleartext says that requests leave this machine without TLS, and Unverified that any certificate is accepted.
	Cleartext, Unverified bool
}

// Login is a way to authenticate.
type Login int

// Ways to authenticate.
const (
	NoLogin Login = iota
	BasicLogin
	KeystoneLogin
)

// Conductor is one of Ironic's conductors.
type Conductor struct {
	Name, Group string
	Alive       bool
	Drivers     []string
}

// Driver is a hardware type. Its interfaces are by kind, such as "deploy".
type Driver struct {
	Name string
	// Hosts are the conductors to which Ironic gives this driver's work.
	Hosts   []string
	Enabled map[string][]string
	Default map[string]string
}

// History is what the histories of a few nodes show. The nodes are ones that an agent has worked on, if there are any.
type History struct {
	Hidden bool
	// Worked counts the nodes in the sample that an agent has worked on.
	Worked int
	// HasEvents says that there is any event, and HasJobs that one tells of the start or end of an install or a cleaning.
	HasEvents, HasJobs bool
}

// Level says how much a finding matters.
type Level string

// Levels.
const (
	// Problem keeps the provider from ordinary work.
	Problem Level = "problem"
	// Warning costs a feature, time or safety.
	Warning Level = "warning"
	// Note tells of an optional feature that is missing, or of a fault that the provider works around.
	Note Level = "note"
	OK   Level = "ok"
	// Unseen is something that matters, and that the API does not show.
	Unseen Level = "unseen"
)

// Finding is one result of the check.
type Finding struct {
	Level Level  `json:"level"`
	Topic string `json:"topic"`
	Text  string `json:"text"`
	// Fix names the setting to change, or the thing to do.
	Fix string `json:"fix,omitempty"`
}

// Verdict is the result of the check. An Ironic suits the provider if no finding is a problem.
type Verdict struct {
	Endpoint string    `json:"endpoint"`
	Suits    bool      `json:"suits"`
	Findings []Finding `json:"findings"`
}

// Judge applies every rule to the facts. The findings are by topic, and those of the level Unseen come last.
func Judge(f Facts) Verdict {
	var seen, unseen []Finding
	for _, topic := range []struct {
		name string
		rule func() []Finding
	}{
		{"version", f.version}, {"credentials", f.credentials}, {"conductors", f.conductors}, {"interfaces", f.interfaces},
		{"history", f.history}, {"faults", f.faults}, {"settings", f.settings},
	} {
		for _, finding := range topic.rule() {
			if finding.Topic = topic.name; finding.Level == Unseen {
				unseen = append(unseen, finding)
			} else {
				seen = append(seen, finding)
			}
		}
	}
	hasProblem := slices.ContainsFunc(seen, func(finding Finding) bool { return finding.Level == Problem })
	return Verdict{Endpoint: f.Endpoint, Suits: !hasProblem, Findings: append(seen, unseen...)}
}

// TooOld is the verdict on an Ironic whose API the provider refuses.
func TooOld(endpoint, reason, advice string) Verdict {
	return Verdict{Endpoint: endpoint, Findings: []Finding{{Level: Problem, Topic: "version", Text: reason + ".", Fix: advice}}}
}

func found(level Level, text, fix string) Finding { return Finding{Level: level, Text: text, Fix: fix} }

// nodesWhere names the first few nodes that match. It is empty if none does.
func (f Facts) nodesWhere(matches func(*node.Node) bool) string {
	var names []string
	for _, n := range f.Nodes {
		if matches(n) {
			names = append(names, n.Label())
		}
	}
	return some(names)
}

func some(names []string) string {
	const named = 3
	if len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}
