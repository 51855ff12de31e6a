package spec

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"
)

// PolicyFile has the rules with which Ironic lets a lessee use its hosts.
const PolicyFile = "examples/openstack/policy.yaml"

// maxProjectLength is that of Ironic's column.
const maxProjectLength = 255

var usualProjectID = regexp.MustCompile(`^(?i)([0-9a-f]{32}){1,2}$`)

// ParseProjectID gives the spelling that Keystone's tokens have, with which Ironic compares a lessee.
func ParseProjectID(text string) (string, error) {
	switch id := strings.TrimSpace(text); {
	case len(id) > maxProjectLength:
		return "", fmt.Errorf("this is %d bytes long, and the limit is %d", len(id), maxProjectLength)
	case LooksLikeProjectID(id):
		return strings.ToLower(id), nil
	default:
		return id, nil
	}
}

// LooksLikeProjectID is true of the ids that Keystone makes itself. A site can choose others.
func LooksLikeProjectID(text string) bool { return usualProjectID.MatchString(text) }

// BindingIn is a binding that is one project's alone. Ironic wants an instance_uuid to be unique across all projects.
func BindingIn(project, binding string) string {
	if project == "" {
		return binding
	}
	return DerivedUUID("project", project+"/"+binding)
}

// ParseVIF gives the id of a Neutron port as Neutron spells it.
func ParseVIF(text string) (string, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return "", fmt.Errorf("%.80q is not the id of a Neutron port, which is a UUID; a port's name will not do", text)
	}
	return id.String(), nil
}

// LinksWithoutMTU names the links for which Ironic would replace the network data with Neutron's.
func (d Document) LinksWithoutMTU() (names []string) {
	_, links := d.links()
	for _, link := range links {
		if mtu := link["mtu"]; mtu == nil || string(mtu) == "null" {
			names = append(names, link.Text("id"))
		}
	}
	return names
}
