package ironic

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"
)

// project is the one to which the token is limited. It is empty without Keystone, and for a token of the system.
func (c *Client) project() string {
	if token, ok := c.http.GetAuthResult().(issuedToken); ok {
		if project, _ := token.ExtractProject(); project != nil {
			return project.Name
		}
	}
	return ""
}

func (c *Client) adviseOnRoles() string {
	if c.config.Keystone == nil {
		return "Check what Ironic's policy, and any proxy in front of it, allows these credentials to do."
	}
	advice := "By default an operator needs the role admin on the system. A tenant needs member on the system, or " +
		`manager in the project that owns the nodes. See the guide "Connecting".`
	if project := c.project(); project != "" {
		advice = fmt.Sprintf("These credentials are for project %q, not for the system (system_scope: all). %s", project, advice)
	}
	return advice
}

// learnView finds out whether Ironic hides nodes from these credentials, and refuses ones that see none.
func (c *Client) learnView(ctx context.Context, s *session) error {
	project := c.project()
	if project == "" {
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
	return &Error{Kind: Forbidden, advice: c.adviseOnRoles(),
		Reason: fmt.Sprintf("Ironic shows project %q only the nodes that it owns or leases, and there are none", project)}
}

// doubtAbsence keeps a node that Ironic hides from passing for a lost one: it answers 404 for both. The wrong openrc
// file would otherwise have every claim look for a new host, and a destroy forget machines that are running.
func (s *session) doubtAbsence(r request, err error) error {
	readsKnownNode := r.method == http.MethodGet && len(r.path) == 2 && r.path[0] == "nodes" && uuid.Validate(r.path[1]) == nil
	if s.limitedTo == "" || !readsKnownNode || !isKind(err, NotFound) {
		return err
	}
	return &Error{
		Kind:   Forbidden,
		Reason: fmt.Sprintf("Ironic shows project %q no node %s: it is either lost or not this project's", s.limitedTo, r.path[1]),
		advice: "Use credentials for the system (system_scope: all) or for the project that owns the node. If the node is " +
			"lost, have the operator register it again and set its owner, or remove this resource from state.",
	}
}
