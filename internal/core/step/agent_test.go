package step

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestAMachineThatWasJustInspectedIsPoweredOffOnlyIfNoAgentCalls(t *testing.T) {
	const wait, powerOff = "wait for the agent that inspected the machine", "power off"
	for name, test := range map[string]struct {
		change func(*Observed)
		next   string
	}{
		"the agent has not called yet": {func(*Observed) {}, wait},
		"the agent has called":         {func(o *Observed) { o.Node.AgentRuns = true }, ""},
		"the agent stays silent":       {func(o *Observed) { o.Run.Waited["first heartbeat"] = time.Minute }, powerOff},
		"it has booted again since":    {func(o *Observed) { o.Node.PowerChangedAt = "2026-01-01T10:03:05Z" }, powerOff},
		"it was found running":         {func(o *Observed) { o.Node.PowerChangedAt = "" }, powerOff},
		"its BMC was inspected":        {func(o *Observed) { o.Node.Interfaces["inspect"] = "redfish" }, powerOff},
	} {
		t.Run(name, func(t *testing.T) {
			seen := Observed{Run: Run{}.Clone(), Node: &node.Node{
				State: node.Manageable, Power: node.PowerOn, Interfaces: spec.Settings{"inspect": "agent", "deploy": "direct"},
				PowerChangedAt: "2026-01-01T10:00:00Z", InspectedAt: "2026-01-01T10:03:00Z", UpdatedAt: "2026-01-01T10:03:10Z",
			}}
			test.change(&seen)
			assert.Equal(t, test.next, seen.StopOtherSystem().Name)
		})
	}
}
