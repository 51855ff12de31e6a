package spec

import (
	"encoding/json"
	"maps"
	"strconv"
)

// WithTalosBonds gives each bond its bond_miimon once more, as text under the key in capitals. Talos reads only text
// there, and matches keys in any letter case. cloud-init allows only a number, and skips keys in capitals.
func (d Document) WithTalosBonds() Document {
	raw, links := d.links()
	for i, link := range links {
		var interval int
		if link.Text("type") == "bond" && json.Unmarshal(link["bond_miimon"], &interval) == nil {
			link["BOND_MIIMON"] = Encode(strconv.Itoa(interval))
			raw[i] = Encode(link)
		}
	}
	if len(raw) > 0 {
		d = maps.Clone(d)
		d["links"] = Encode(raw)
	}
	return d
}
