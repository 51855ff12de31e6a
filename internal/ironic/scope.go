package ironic

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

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
	advice := "By default an operator needs the role admin on the system, and a tenant the role member. The guide " +
		`"Connecting" lists the roles.`
	if project := c.project(); project != "" {
		advice = fmt.Sprintf("These credentials are for project %q, not for the system (system_scope: all). %s", project, advice)
	}
	return advice
}

// doubtAbsence keeps a node that Ironic hides from passing for a lost one: it answers 404 for both. The wrong openrc
// file would otherwise have every claim look for a new host, and a destroy forget machines that are running.
func (c *Client) doubtAbsence(ctx context.Context, r request, err error) error {
	readsKnownNode := r.method == http.MethodGet && len(r.path) == 2 && r.path[0] == "nodes" && uuid.Validate(r.path[1]) == nil
	if !isKind(err, NotFound) || !readsKnownNode || c.project() == "" {
		return err
	}
	// A site may let a project see everything. Listing chassis takes the same role as listing every node.
	probe := c.send(ctx, request{method: http.MethodGet, path: []string{"chassis"}, query: url.Values{"limit": {"1"}}})
	switch {
	case probe == nil:
		return err
	case !isKind(probe, Forbidden):
		return probe
	}
	return &Error{
		Kind:   Forbidden,
		Reason: fmt.Sprintf("Ironic shows project %q no node %s: it is either lost or not this project's", c.project(), r.path[1]),
		advice: "Use credentials for the system (system_scope: all) or for the project that owns the node. If the node is " +
			"lost, have the operator register it again and set its owner, or remove this resource from state.",
	}
}
