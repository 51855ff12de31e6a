package spec

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// HostRules say which of its namespace's hosts a policy grants. All of them must hold.
type HostRules struct {
	Labels      map[string]string `json:"match_labels,omitempty"`
	Expressions []Expression      `json:"match_expressions,omitempty"`
}

// Expression is a condition on a label, in the form that NewRequirement takes.
type Expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

// Selects reports whether the policy grants a host of its namespace that has these labels. A condition that cannot be
// read holds for no host.
func (p Policy) Selects(hostLabels map[string]string) bool {
	if p.Hosts == nil {
		return true
	}
	return labels.SelectorFromValidatedSet(p.Hosts.Labels).Matches(labels.Set(hostLabels)) &&
		!slices.ContainsFunc(p.Hosts.Expressions, func(e Expression) bool {
			requirement, err := NewRequirement(e.Key, e.Operator, e.Values)
			return err != nil || !requirement.Matches(labels.Set(hostLabels))
		})
}

// Selecting is the registry without the policies whose selector leaves out a host with these labels.
func (d *Registry) Selecting(hostLabels map[string]string) *Registry {
	if d == nil {
		return nil
	}
	narrowed := *d
	narrowed.Policies = slices.DeleteFunc(slices.Clone(d.Policies), func(p Policy) bool { return !p.Selects(hostLabels) })
	return &narrowed
}

// Admitting lists the policies of other namespaces that admit the claims of this one.
func (d *Registry) Admitting(claimNamespace string) []Policy {
	if d == nil {
		return nil
	}
	namespace := Namespace{Name: claimNamespace}
	if i := slices.IndexFunc(d.Namespaces, func(n Namespace) bool { return n.Name == claimNamespace }); i >= 0 {
		namespace = d.Namespaces[i]
	}
	return slices.DeleteFunc(slices.Clone(d.Policies), func(p Policy) bool {
		return p.ID.Namespace == claimNamespace || !p.Claims.admits(namespace)
	})
}
