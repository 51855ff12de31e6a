package suitability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const loadPolicy = "Have the operator name the provider's " + spec.PolicyFile + " in [oslo_policy] policy_file."

func (f Facts) credentials() []Finding {
	var findings []Finding
	switch access := f.Access; access.Login {
	case NoLogin:
		findings = append(findings, found(Warning, "Ironic asks for no credentials, so whoever reaches it can erase any machine.",
			"Set [DEFAULT] auth_strategy to http_basic or keystone."))
	case BasicLogin:
		findings = append(findings, found(OK, "Ironic accepts the user name and password. Without Keystone, they allow everything.", ""))
	case KeystoneLogin:
		findings = append(findings, access.roles(), found(Unseen, "Which writes Ironic's policy really allows, since the check only reads.", ""))
	}
	if f.Access.SeesAll && !f.Access.ReadsPolicies {
		findings = append(findings, found(Problem, "These credentials may not list chassis, where deploy policies and quotas are kept, so no claim can bind.",
			"Allow them baremetal:chassis:get in Ironic's policy, and in any proxy in front of it."))
	}
	if nodes := f.nodesWhere(func(n *node.Node) bool { return n.ErrorHidden }); nodes != "" {
		findings = append(findings, found(Problem, "Ironic hides last_error of "+nodes+" from these credentials, as its default policy "+
			"does from a lessee. Under that policy a lessee cannot claim a host.", loadPolicy))
	}
	if f.Access.Cleartext {
		findings = append(findings, found(Warning, "The endpoint has no TLS, so BMC passwords and user data cross the network as they are.",
			"Set [api] enable_ssl_api = true, or put TLS in front of Ironic, and use https://."))
	}
	if f.Access.Unverified {
		findings = append(findings, found(Warning, "Any certificate is accepted, so whoever is in between can read passwords.",
			"Set IRONIC_CA_CERT, in place of IRONIC_INSECURE or the cloud's verify: false."))
	}
	return findings
}

// roles says what a Keystone token may do under Ironic's default policy. A token lists the roles that its own imply.
func (a Access) roles() Finding {
	has := func(roles ...string) bool {
		return slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(a.Roles, role) })
	}
	scope := "on the system"
	if a.Project != "" {
		scope = fmt.Sprintf("in project %q", a.Project)
	}
	who := fmt.Sprintf("The token has the roles %s %s. By default it can ", strings.Join(slices.Sorted(slices.Values(a.Roles)), ", "), scope)
	const operator = "To enrol hosts, use the role admin with system_scope: all."
	switch {
	case !has("admin", "manager", "member", "service"):
		return found(Warning, who+"plan and read, but not apply.", "To claim hosts, give the user the role member. "+operator)
	case a.Project != "":
		return found(Note, who+"claim only hosts that the project owns or, with the provider's "+spec.PolicyFile+", leases.", operator)
	case has("admin"):
		return found(OK, who+"do everything.", "")
	}
	return found(Note, who+"claim, install and release, but not enrol hosts, write policies or skip Ironic's own cleaning.", operator)
}
