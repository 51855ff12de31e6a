package spec

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/util/validation"
)

// MaxNameLength keeps "namespace~name" within Ironic's 255 characters, whatever the namespace.
const MaxNameLength = 255 - 1 - validation.DNS1123LabelMaxLength

// uuidSpace is part of the stored format: changing it would orphan every binding.
var uuidSpace = uuid.NewSHA1(uuid.NameSpaceURL, []byte("https://github.com/terraformproviderbaremetal/terraform-provider-baremetal"))

// ID names a host, claim or policy.
type ID struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (id ID) String() string { return id.Namespace + "/" + id.Name }

// NodeName is the name of a host's node in Ironic, as Metal3 spells it.
func (id ID) NodeName() string { return id.Namespace + "~" + id.Name }

// Binding is the instance_uuid that a claim with this id sets on its host.
func (id ID) Binding() string { return DerivedUUID("claim", id.String()) }

// DerivedUUID gives every process the same UUID for the same object.
func DerivedUUID(kind, id string) string {
	return uuid.NewSHA1(uuidSpace, []byte(kind+":"+id)).String()
}

// ParseID reads "namespace/name". A bare name is in the given namespace.
func ParseID(text, namespace string) (ID, error) {
	name := strings.TrimSpace(text)
	if before, after, found := strings.Cut(name, "/"); found {
		namespace, name = before, after
	}
	if err := CheckNamespace(namespace); err != nil {
		return ID{}, fmt.Errorf("expected namespace/name: %w", err)
	}
	if err := CheckName(name); err != nil {
		return ID{}, fmt.Errorf("expected namespace/name: %w", err)
	}
	return ID{namespace, name}, nil
}

// ParseNodeName is the inverse of NodeName.
func ParseNodeName(text string) (ID, bool) {
	namespace, name, _ := strings.Cut(text, "~")
	return ID{namespace, name}, CheckNamespace(namespace) == nil && CheckName(name) == nil
}

// CheckName accepts a lower-case DNS name.
func CheckName(name string) error {
	return CheckDNS(name, MaxNameLength, validation.IsDNS1123Subdomain, `"-" and "."`)
}

// CheckNamespace accepts a lower-case DNS label.
func CheckNamespace(name string) error {
	return CheckDNS(name, validation.DNS1123LabelMaxLength, validation.IsDNS1123Label, `"-"`)
}

// CheckDNS applies a rule for DNS names. It folds no name to lower case: names are identities, and whether Ironic
// tells "Web" from "web" depends on its database.
func CheckDNS(name string, limit int, problems func(string) []string, punctuation string) error {
	tidy := strings.ToLower(strings.TrimSpace(name))
	switch {
	case len(name) > limit:
		return fmt.Errorf("a name of %d characters is too long; the limit is %d", len(name), limit)
	case len(problems(name)) == 0:
		return nil
	case len(problems(tidy)) == 0:
		return fmt.Errorf("%q must be lower case, with no spaces around it: write %q", name, tidy)
	}
	return fmt.Errorf("%q is not a valid name: use lower-case letters, digits, %s, and start and end with a letter or digit",
		name, punctuation)
}
