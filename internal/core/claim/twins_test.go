package claim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestAReleaseSparesTheSystemOfATwin(t *testing.T) {
	const earlier, ours, later = "2026-01-01T00:00:00+00:00", "2026-01-02T00:00:00+00:00", "2026-01-03T00:00:00+00:00"
	releasing := []string{node.ReleaseTrait("uid")}
	for name, test := range map[string]struct {
		twin node.Node
		want string
	}{
		"free":                   {node.Node{State: node.Available}, "goes on"},
		"reserved":               {node.Node{State: node.Available, InstanceUUID: "x"}, "goes on"},
		"installed earlier":      {node.Node{State: node.Active, InstanceUUID: "x", Receipts: node.Receipts{Deploy: earlier}}, "goes on"},
		"installed later":        {node.Node{State: node.Active, InstanceUUID: "x", Receipts: node.Receipts{Deploy: later}}, "stops"},
		"externally provisioned": {node.Node{State: node.Active, Host: &node.HostRecord{External: true}}, "stops"},
		"being erased":           {node.Node{State: node.CleanWait, Traits: releasing}, "waits"},
		"failed to be erased":    {node.Node{State: node.CleanFailed, Traits: releasing}, "goes on"},
	} {
		n := &node.Node{State: node.Active, Machine: spec.Machine{Host: "bmc"}, Receipts: node.Receipts{Deploy: ours}}
		// A third host of the machine, whose system is gone, must not hide the twin.
		overwritten := &node.Node{State: node.Active, InstanceUUID: "y", Receipts: node.Receipts{Deploy: earlier}}
		d := decision{Observed: step.Observed{
			Node: n, Twins: &step.Twins{Of: step.FindTwins{Machine: n.Machine}, Nodes: []*node.Node{overwritten, &test.twin}},
			Run: step.Run{Waited: map[step.Key]time.Duration{"twin": contend.Patience, "twin's release": contend.Patience}},
		}}
		got := "waits"
		if next := d.checkTwinsBeforeRelease(); next.Action == nil {
			got = "goes on"
		} else if next.Failed() {
			got = "stops"
		}
		assert.Equal(t, test.want, got, name)
	}
}
