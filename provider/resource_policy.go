package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// These keep a policy within the 64 KB that Ironic can store on MariaDB.
const (
	maxPolicyNames  = 500
	maxPolicyLabels = 50
)

func newPolicyResource() resource.Resource {
	const replaces = "A change replaces the policy."
	return &entryResource[policyModel]{resourceBase{&backend{}, "host_deploy_policy"}, registry.Policy, schema.Schema{
		MarkdownDescription: "Lets claims of other namespaces bind the hosts of this one. One matching policy is enough. It is " +
			"consulted only when a claim binds or detaches a host or moves to another namespace, so changing or destroying it never evicts a claim. The provider " +
			"enforces it, not Ironic: it stops mistakes, not somebody who holds Ironic credentials.",
		Attributes: attributes{
			"id":        idAttribute(),
			"exists":    existsAttribute(),
			"name":      requiredString("A lower-case DNS name. " + replaces),
			"namespace": namespaceAttribute("It is the namespace of the hosts. " + replaces),
			"host_claim_namespaces": optionalObject("The namespaces whose claims are admitted. All parts that are given must hold, so "+
				"`{}` admits all. Left out, it admits nobody.", attributes{
				"names":        optionalStrings("The namespace must be one of these. An empty list is refused, as it would admit all."),
				"name_matches": optionalString("A regular expression (RE2) that must match somewhere in its name. Anchor it with `^` and `$`."),
				"has_labels": optionalObjects("Labels that its `baremetal_namespace` must have.", attributes{
					"name":  requiredString("The label."),
					"value": optionalString("Its value. Defaults to any."),
				}),
			}),
			"host_selector": hostRulesAttribute(),
			"max_hosts": optionalNumber("How many of the hosts that it grants each admitted namespace may hold, counting those that are " +
				"being reinstalled or released. Defaults to any number. Another policy that grants the same host can allow more. A lower " +
				"number evicts nobody, and `0` only stops new claims."),
			"allows_detached_mode": boolWithDefault(false, "Lets the admitted claims set `detached`."),
		},
	}}
}

type policyModel struct {
	entryStatusModel
	ID             *string         `tfsdk:"id"`
	Name           *string         `tfsdk:"name"`
	Namespace      *string         `tfsdk:"namespace"`
	Claims         *admissionModel `tfsdk:"host_claim_namespaces"`
	AllowsDetached *bool           `tfsdk:"allows_detached_mode"`
	Hosts          *hostRulesModel `tfsdk:"host_selector"`
	MaxHosts       *int64          `tfsdk:"max_hosts"`
}

type admissionModel struct {
	Names       stringList        `tfsdk:"names"`
	NameMatches *string           `tfsdk:"name_matches"`
	HasLabels   []*labelRuleModel `tfsdk:"has_labels"`
}

type labelRuleModel struct {
	Name  *string `tfsdk:"name"`
	Value *string `tfsdk:"value"`
}

func (m policyModel) entry(reader *configReader, s settings) registry.Entry {
	id := reader.id(m.Namespace, m.Name, s.namespace)
	reader.notNegative(path.Root("max_hosts"), m.MaxHosts)
	return registry.Entry{ID: id.String(), Policy: &spec.Policy{
		ID: id, Claims: m.Claims.admission(reader), AllowsDetached: value(m.AllowsDetached), Hosts: m.Hosts.rules(reader), MaxHosts: m.MaxHosts,
	}}
}

func (m *admissionModel) admission(reader *configReader) *spec.Admission {
	if m == nil {
		return nil
	}
	at := path.Root("host_claim_namespaces")
	if len(m.Names) > maxPolicyNames || len(m.HasLabels) > maxPolicyLabels {
		reader.reject(at, fmt.Sprintf("a policy takes %d names and %d labels at most; add a second policy", maxPolicyNames, maxPolicyLabels))
		return nil
	}
	if m.Names != nil && len(m.Names.values()) == 0 && !reader.unknown("host_claim_namespaces.names") {
		reader.reject(at.AtName("names"), "an empty list could mean nobody or everybody: leave out host_claim_namespaces to admit "+
			"nobody, or leave out names to admit any name")
	}
	admission := &spec.Admission{
		Names:       m.Names.values(),
		NameMatches: parse(reader, at.AtName("name_matches"), orNull(reader.shortText(at.AtName("name_matches"), m.NameMatches)), spec.ParseNamePattern),
	}
	for i, name := range m.Names {
		parse(reader, at.AtName("names").AtListIndex(i), name, checked(spec.CheckNamespace))
	}
	for i, entry := range m.HasLabels {
		rule := spec.LabelRule{Name: value(value(entry).Name), Value: value(value(entry).Value)}
		if err := spec.CheckLabel(rule.Name, rule.Value); err != nil && !reader.unknown("host_claim_namespaces.has_labels") {
			reader.reject(at.AtName("has_labels").AtListIndex(i), err.Error())
		}
		admission.HasLabels = append(admission.HasLabels, rule)
	}
	return admission
}

func (m policyModel) refreshed(found registry.Entry) policyModel {
	policy := value(found.Policy)
	id, _ := spec.ParseID(found.ID, "")
	m.ID, m.Namespace, m.Name, m.AllowsDetached = &found.ID, &id.Namespace, &id.Name, &policy.AllowsDetached
	m.Hosts, m.MaxHosts = m.Hosts.refreshed(policy.Hosts), policy.MaxHosts
	if spec.Same(m.Claims.admission(stateReader()), policy.Claims) {
		return m
	}
	if m.Claims = nil; policy.Claims != nil {
		m.Claims = &admissionModel{NameMatches: orNull(policy.Claims.NameMatches)}
		for _, name := range policy.Claims.Names {
			m.Claims.Names = append(m.Claims.Names, &name)
		}
		for _, rule := range policy.Claims.HasLabels {
			m.Claims.HasLabels = append(m.Claims.HasLabels, &labelRuleModel{Name: &rule.Name, Value: orNull(rule.Value)})
		}
	}
	return m
}
