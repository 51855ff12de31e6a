package spec

import (
	"encoding/json"
	"strconv"
)

// WithTalosBonds gives each bond its bond_miimon once more, as text under the key in capitals. Talos reads only text
// there, and matches keys in any letter case. cloud-init allows only a number, and skips keys in capitals.
func (d Document) WithTalosBonds() Document {
	return d.withLinks(func(link Document) {
		var interval int
		if link.Text("type") == "bond" && json.Unmarshal(link["bond_miimon"], &interval) == nil {
			link["BOND_MIIMON"] = Encode(strconv.Itoa(interval))
		}
	})
}
