package claim

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func TestVIFsAsPeopleTypeThem(t *testing.T) {
	const id = "78e6c07a-479f-44f0-867e-2df16c2c92f8"
	assert.Equal(t, []string{id}, readVIFs(bridge.StateReader(), bridge.StringList{nil, new(" 78E6C07A479F44F0867E2DF16C2C92F8\n")}))
	for problem, entries := range map[string]bridge.StringList{"named twice": {new(id), new(id)}, "name will not do": {new("../frontend")}} {
		reader := bridge.StateReader()
		readVIFs(reader, entries)
		assert.Contains(t, fmt.Sprint(reader.Diags.Errors()), problem)
	}
}
