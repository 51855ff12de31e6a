package ironic

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/google/uuid"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// UsesKeystone reports whether the credentials are Keystone's.
func (c *Client) UsesKeystone() bool { return c.config.Keystone != nil }

// project is the one to which the token is limited. It is zero without Keystone, and for a token of the system.
func (c *Client) project() tokens.Project {
	if token, ok := c.http.GetAuthResult().(issuedToken); ok {
		if project, _ := token.ExtractProject(); project != nil {
			return *project
		}
	}
	return tokens.Project{}
}

// limitedTo is the id of the project whose nodes are the only ones that Ironic shows, or empty.
func (c *Client) limitedTo() string {
	if s := c.session.Load(); s != nil {
		return s.limitedTo.ID
	}
	return ""
}

// adviseOnRoles takes the rule that Ironic has refused, if it named one.
func (c *Client) adviseOnRoles(rule string) string {
	if !c.UsesKeystone() {
		return "Check what Ironic's policy, and any proxy in front of it, allows these credentials to do."
	}
	project := c.project()
	if project.ID == "" {
		return `By default an operator needs the role admin on the system, and a tenant the role member. See the guide "Connecting".`
	}
	rules := "its rules"
	if rule != "" {
		rules = "the rule " + rule
	}
	return fmt.Sprintf("These credentials are for project %q, not for the system (system_scope: all), on which an operator needs the role "+
		"admin. A tenant needs the role member in the project that is the host's lessee, and Ironic must have loaded the provider's %s: "+
		`have the operator check %s there. See the guide "OpenStack".`, project.Name, spec.PolicyFile, rules)
}

// learnView finds out whether Ironic hides nodes from these credentials, and refuses ones that see none.
func (c *Client) learnView(ctx context.Context, s *session) error {
	project := c.project()
	if project.ID == "" {
		return nil
	}
	// A site may let a project see everything. Listing chassis takes the same role as listing every node.
	_, err := s.Get(ctx, s.ServiceURL("chassis")+"?limit=1", nil, nil) //nolint:bodyclose // gophercloud closes it
	if err = c.classify(err); !isKind(err, Forbidden) {
		return err
	}
	s.limitedTo = project

	query := "?limit=1&fields=uuid"
	if s.version >= childNodesVersion {
		query += "&include_children=true"
	}
	var reply struct {
		Nodes []struct{} `json:"nodes"`
	}
	if _, err = s.Get(ctx, s.ServiceURL("nodes")+query, &reply, nil); err != nil || len(reply.Nodes) > 0 { //nolint:bodyclose // as above
		return c.classify(err)
	}
	return &Error{Kind: Forbidden, advice: "Have the operator lend it a host, with lessee = " + strconv.Quote(project.ID) +
		". To manage hosts, use credentials for the system (system_scope: all).",
		Reason: fmt.Sprintf("Ironic shows project %q only the nodes that it owns or leases, and there are none", project.Name)}
}

// doubtAbsence keeps a node that Ironic hides from being taken for a lost one. Ironic answers 404 for both. With the wrong
// openrc file, every claim would otherwise look for a new host, and a destroy would forget machines that are running.
func (s *session) doubtAbsence(r request, err error) error {
	readsKnownNode := r.method == http.MethodGet && len(r.path) == 2 && r.path[0] == "nodes" && uuid.Validate(r.path[1]) == nil
	if s.limitedTo.ID == "" || !readsKnownNode || !isKind(err, NotFound) {
		return err
	}
	return &Error{
		Kind:   Forbidden,
		Reason: fmt.Sprintf("Ironic shows project %q no node %s: it is either lost or not this project's", s.limitedTo.Name, r.path[1]),
		advice: "Use credentials for the system (system_scope: all) or for the project that owns or leases the node. If the node is " +
			"lost, have the operator register it again and set its lessee or owner, or remove this resource from state.",
	}
}
