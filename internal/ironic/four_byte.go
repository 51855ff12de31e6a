package ironic

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// adviseOnFourByteCharacter names the likely cause of a 500, which Ironic's RPC hides. JSON fields are stored escaped,
// so only the columns of free text can have it.
func adviseOnFourByteCharacter(err error, update step.UpdateNode) error {
	if !isKind(err, Internal) {
		return err
	}
	for _, field := range []struct {
		name string
		text *string
	}{{"description", update.Description}, {"resource_class", update.ResourceClass}} {
		if field.text == nil {
			continue
		}
		if at := strings.IndexFunc(*field.text, func(r rune) bool { return utf8.RuneLen(r) == 4 }); at >= 0 {
			return &Error{Kind: Internal, Reason: err.Error(), advice: fmt.Sprintf(
				"The likely cause is %q in %s: Ironic's tables on MariaDB and MySQL cannot store a character that takes four bytes in UTF-8. "+
					"Remove it, or have Ironic's operator convert the database and its connection to utf8mb4.", (*field.text)[at:at+4], field.name)}
		}
	}
	return err
}
