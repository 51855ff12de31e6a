package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestLabelSyncOfAThousandNodes_Long(t *testing.T) {
	k := private(t, site.Options{Config: site.Config{"api": {"max_limit": "400"}}}).on(startCluster(t), documentedRole)
	var nodeNames, differing []string
	for i := range 1000 {
		name, labels := fmt.Sprintf("h%04d", i), rack("r1")
		if i%9 == 0 {
			differing, labels = append(differing, name), labelSet{"example.com/rack": "r9", "example.com/old": "1"}
		}
		nodeNames = append(nodeNames, k.node(name).ref)
		k.addNode(name, k.providerID(name), labels)
	}
	k.rackedHost("h0000")
	require.NoError(t, k.CopyNode(t.Context(), nodeNames[0], nodeNames[1:]))

	s := k.connected("tofu")
	assert.Contains(t, s.apply(k.labelSync("node_labels")), "changes 112 Nodes")
	assert.ElementsMatch(t, differing, k.patched())
	assert.Equal(t, rack("r1"), k.labelsOf("h0999"))

	s.proxy.Reset()
	s.planIsEmpty()
	pages := k.newRequests()
	if assert.Len(t, pages, 2) {
		assert.Contains(t, pages[0].URI, "limit=500")
		assert.Contains(t, pages[1].URI, "continue=")
	}
	assert.Len(t, slices.DeleteFunc(s.proxy.Requests(), func(r faultproxy.Request) bool { return !strings.Contains(r.Path, "/nodes") }), 3)
}
