package policy

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// These keep a policy within the 64 KB that Ironic can store on MariaDB.
const (
	maxPolicyNames  = 500
	maxPolicyLabels = 50
)

// Model is the configuration, plan or state of a deploy policy.
type Model struct {
	bridge.EntryStatusModel
	ID             *string         `tfsdk:"id"`
	Name           *string         `tfsdk:"name"`
	Namespace      *string         `tfsdk:"namespace"`
	Claims         *admissionModel `tfsdk:"host_claim_namespaces"`
	AllowsDetached *bool           `tfsdk:"allows_detached_mode"`
	Hosts          *hostRulesModel `tfsdk:"host_selector"`
	MaxHosts       *int64          `tfsdk:"max_hosts"`
}

type admissionModel struct {
	Names       bridge.StringList `tfsdk:"names"`
	NameMatches *string           `tfsdk:"name_matches"`
	HasLabels   []*labelRuleModel `tfsdk:"has_labels"`
}

type labelRuleModel struct {
	Name  *string `tfsdk:"name"`
	Value *string `tfsdk:"value"`
}

// Entry is what the configuration asks for.
func (m Model) Entry(reader *bridge.Reader, s bridge.Settings) registry.Entry {
	id := reader.ID(m.Namespace, m.Name, s.Namespace)
	reader.NotNegative(path.Root("max_hosts"), m.MaxHosts)
	return registry.Entry{ID: id.String(), Policy: &spec.Policy{
		ID: id, Claims: m.Claims.admission(reader), AllowsDetached: bridge.Value(m.AllowsDetached), Hosts: m.Hosts.rules(reader), MaxHosts: m.MaxHosts,
	}}
}

func (m *admissionModel) admission(reader *bridge.Reader) *spec.Admission {
	if m == nil {
		return nil
	}
	at := path.Root("host_claim_namespaces")
	if len(m.Names) > maxPolicyNames || len(m.HasLabels) > maxPolicyLabels {
		reader.Reject(at, fmt.Sprintf("a policy takes %d names and %d labels at most; add a second policy", maxPolicyNames, maxPolicyLabels))
		return nil
	}
	if m.Names != nil && len(m.Names.Values()) == 0 && !reader.Unknown("host_claim_namespaces.names") {
		reader.Reject(at.AtName("names"), "an empty list could mean nobody or everybody: leave out host_claim_namespaces to admit "+
			"nobody, or leave out names to admit any name")
	}
	admission := &spec.Admission{
		Names:       m.Names.Values(),
		NameMatches: bridge.Parse(reader, at.AtName("name_matches"), bridge.OrNull(reader.ShortText(at.AtName("name_matches"), m.NameMatches)), spec.ParseNamePattern),
	}
	for i, name := range m.Names {
		bridge.Parse(reader, at.AtName("names").AtListIndex(i), name, bridge.Checked(spec.CheckNamespace))
	}
	for i, entry := range m.HasLabels {
		rule := spec.LabelRule{Name: bridge.Value(bridge.Value(entry).Name), Value: bridge.Value(bridge.Value(entry).Value)}
		if err := spec.CheckLabel(rule.Name, rule.Value); err != nil && !reader.Unknown("host_claim_namespaces.has_labels") {
			reader.Reject(at.AtName("has_labels").AtListIndex(i), err.Error())
		}
		admission.HasLabels = append(admission.HasLabels, rule)
	}
	return admission
}

// Refreshed returns the model with what Ironic has. Parts that mean the same keep the user's spelling.
func (m Model) Refreshed(found registry.Entry) Model {
	policy := bridge.Value(found.Policy)
	id, _ := spec.ParseID(found.ID, "")
	m.ID, m.Namespace, m.Name, m.AllowsDetached = &found.ID, &id.Namespace, &id.Name, &policy.AllowsDetached
	m.Hosts, m.MaxHosts = m.Hosts.refreshed(policy.Hosts), policy.MaxHosts
	if spec.Same(m.Claims.admission(bridge.StateReader()), policy.Claims) {
		return m
	}
	if m.Claims = nil; policy.Claims != nil {
		m.Claims = &admissionModel{NameMatches: bridge.OrNull(policy.Claims.NameMatches)}
		for _, name := range policy.Claims.Names {
			m.Claims.Names = append(m.Claims.Names, &name)
		}
		for _, rule := range policy.Claims.HasLabels {
			m.Claims.HasLabels = append(m.Claims.HasLabels, &labelRuleModel{Name: &rule.Name, Value: bridge.OrNull(rule.Value)})
		}
	}
	return m
}

// maxHostRulesBytes leaves room for a policy's namespaces in the 64 KB that Ironic can store on MariaDB.
const maxHostRulesBytes = 8 << 10

type hostRulesModel struct {
	Labels      bridge.StringMap          `tfsdk:"match_labels"`
	Expressions []*bridge.ExpressionModel `tfsdk:"match_expressions"`
}

// rules reads host_selector. A selector that leaves out no host gives nil, as no selector does.
func (m *hostRulesModel) rules(reader *bridge.Reader) *spec.HostRules {
	if m == nil {
		return nil
	}
	bridge.SelectorModel{Labels: m.Labels, Expressions: m.Expressions}.Selector(reader) // the checks are those of a claim's selector
	rules := &spec.HostRules{Labels: m.Labels.Values()}
	for _, entry := range m.Expressions {
		e := bridge.Value(entry)
		rules.Expressions = append(rules.Expressions, spec.Expression{Key: bridge.Value(e.Key), Operator: bridge.Value(e.Operator), Values: e.Values.Values()})
	}
	if len(spec.Encode(rules)) > maxHostRulesBytes {
		reader.Reject(path.Root("host_selector"), fmt.Sprintf("this is longer than %d bytes, which is the limit; select hosts by a label that they share", maxHostRulesBytes))
	}
	if len(rules.Labels) == 0 && len(rules.Expressions) == 0 {
		return nil
	}
	return rules
}

// refreshed returns the stored rules as a model. If they mean the same as m, it returns m, to keep the user's spelling.
func (m *hostRulesModel) refreshed(found *spec.HostRules) *hostRulesModel {
	switch {
	case spec.Same(m.rules(bridge.StateReader()), found):
		return m
	case found == nil:
		return nil
	}
	refreshed := &hostRulesModel{Labels: bridge.StringMap(nil).Refreshed(found.Labels)}
	for _, e := range found.Expressions {
		entry := &bridge.ExpressionModel{Key: &e.Key, Operator: &e.Operator}
		for _, text := range e.Values {
			entry.Values = append(entry.Values, &text)
		}
		refreshed.Expressions = append(refreshed.Expressions, entry)
	}
	return refreshed
}
