package spec

import (
	"fmt"
	"regexp"
	"slices"
)

// Registry holds the objects that belong to no node: policies, namespaces and the managers that are present.
type Registry struct {
	Policies   []Policy    `json:"policies,omitempty"`
	Namespaces []Namespace `json:"namespaces,omitempty"`
	// Entries holds the UUID of every entry. A manager is present by that alone, even if its record is too new to read.
	Entries []string `json:"entries,omitempty"`
}

// Namespace gives a namespace labels, for policies to match.
type Namespace struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Policy lets claims of other namespaces bind the hosts of its own.
type Policy struct {
	ID ID `json:"id"`
	// Claims is nil for a policy that admits nobody.
	Claims         *Admission `json:"claims,omitempty"`
	AllowsDetached bool       `json:"allows_detached,omitempty"`
	// Hosts is nil for a policy that grants all hosts of its namespace.
	Hosts *HostRules `json:"hosts,omitempty"`
	// MaxHosts is how many of those each admitted namespace may hold, or nil for any number.
	MaxHosts *int64 `json:"max_hosts,omitempty"`
}

// Admission describes namespaces. All of its parts must hold, so an empty one admits all.
type Admission struct {
	Names       []string    `json:"names,omitempty"`
	NameMatches string      `json:"name_matches,omitempty"`
	HasLabels   []LabelRule `json:"has_labels,omitempty"`
}

// LabelRule needs a label, with the given value unless that is empty.
type LabelRule struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// ParseNamePattern checks a policy's regular expression.
func ParseNamePattern(text string) (string, error) {
	if _, err := regexp.Compile(text); err != nil {
		return "", fmt.Errorf("this is not a valid regular expression: %w", err)
	}
	return text, nil
}

func (a *Admission) admits(namespace Namespace) bool {
	if a == nil || len(a.Names) > 0 && !slices.Contains(a.Names, namespace.Name) {
		return false
	}
	if matches, err := regexp.MatchString(a.NameMatches, namespace.Name); err != nil || !matches {
		return false
	}
	return !slices.ContainsFunc(a.HasLabels, func(rule LabelRule) bool {
		value, has := namespace.Labels[rule.Name]
		return !has || rule.Value != "" && rule.Value != value
	})
}

// Rights are what claims of one namespace may do with hosts of another.
type Rights struct{ Bind, Detach bool }

// RightsOf applies the policies of the host's namespace. Narrow them with Selecting first. Quotas are not its concern.
func (d *Registry) RightsOf(claimNamespace, hostNamespace string) Rights {
	if claimNamespace == hostNamespace {
		return Rights{Bind: true, Detach: true}
	}
	var granted Rights
	for _, policy := range d.Admitting(claimNamespace) {
		if policy.ID.Namespace == hostNamespace {
			granted = Rights{Bind: true, Detach: granted.Detach || policy.AllowsDetached}
		}
	}
	return granted
}

// ManagerEntry is the UUID of the entry that says that a manager is present.
func ManagerEntry(manager string) string { return DerivedUUID("manager", manager) }

// Present reports whether a baremetal_manager exists for the manager.
func (d *Registry) Present(manager string) bool {
	return slices.Contains(d.Entries, ManagerEntry(manager))
}

// Only is the part of the registry that says whether these managers are present.
func (d *Registry) Only(managers ...string) *Registry {
	part := &Registry{}
	for _, manager := range managers {
		if d.Present(manager) {
			part.Entries = append(part.Entries, ManagerEntry(manager))
		}
	}
	return part
}
