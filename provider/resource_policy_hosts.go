package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// maxHostRulesBytes leaves room for a policy's namespaces in the 64 KB that Ironic can store on MariaDB.
const maxHostRulesBytes = 8 << 10

type hostRulesModel struct {
	Labels      stringMap          `tfsdk:"match_labels"`
	Expressions []*expressionModel `tfsdk:"match_expressions"`
}

func hostRulesAttribute() schema.Attribute {
	return optionalObject("Which hosts of the policy's namespace it grants. Defaults to all.", attributes{
		"match_labels": optionalMap("Labels that the host must have."),
		"match_expressions": optionalObjects("Conditions on the host's labels, which must all hold.", attributes{
			"key":      requiredString("The label."),
			"operator": requiredString("`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt`, `Lt`, `=`, `==`, `!=` or `!`, in any letter case."),
			"values":   optionalStrings("The values to compare with."),
		}),
	})
}

// rules is nil for a selector that leaves out no host, so that earlier providers can go on using the policy.
func (m *hostRulesModel) rules(reader *configReader) *spec.HostRules {
	if m == nil {
		return nil
	}
	selectorModel{Labels: m.Labels, Expressions: m.Expressions}.selector(reader) // the checks are those of a claim's selector
	rules := &spec.HostRules{Labels: m.Labels.values()}
	for _, entry := range m.Expressions {
		e := value(entry)
		rules.Expressions = append(rules.Expressions, spec.Expression{Key: value(e.Key), Operator: value(e.Operator), Values: e.Values.values()})
	}
	if len(spec.Encode(rules)) > maxHostRulesBytes {
		reader.reject(path.Root("host_selector"), fmt.Sprintf("this is longer than %d bytes, which is the limit; select hosts by a label that they share", maxHostRulesBytes))
	}
	if len(rules.Labels) == 0 && len(rules.Expressions) == 0 {
		return nil
	}
	return rules
}

// refreshed keeps the user's spelling unless the stored rules differ.
func (m *hostRulesModel) refreshed(found *spec.HostRules) *hostRulesModel {
	switch {
	case spec.Same(m.rules(stateReader()), found):
		return m
	case found == nil:
		return nil
	}
	refreshed := &hostRulesModel{Labels: stringMap(nil).refreshed(found.Labels)}
	for _, e := range found.Expressions {
		entry := &expressionModel{Key: &e.Key, Operator: &e.Operator}
		for _, text := range e.Values {
			entry.Values = append(entry.Values, &text)
		}
		refreshed.Expressions = append(refreshed.Expressions, entry)
	}
	return refreshed
}
