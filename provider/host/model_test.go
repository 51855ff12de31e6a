package host

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func TestRamdiskNetworkDataThatIronicHasIsLeftAlone(t *testing.T) {
	reader := bridge.StateReader()
	document := readRamdiskNetworkData(reader, new("{links: [], networks: []}"), nil)
	checkRamdiskNetworkData(reader, document, &node.Node{NetworkData: document.String()})
	assert.Empty(t, *reader.Diags)
	checkRamdiskNetworkData(reader, document, nil)
	assert.Contains(t, fmt.Sprint(reader.Diags.Errors()), "At services: this is required")
}
