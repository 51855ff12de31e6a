package ironic

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestWhichImagesWereFlashedBeforeAFailure(t *testing.T) {
	job := node.Job{Flash: []spec.Component{spec.NewComponent("bios", "http://x/fw"), spec.NewComponent("bmc", "http://x/fw.missing")}}
	for problem, flashed := range map[string]int{
		"cannot fetch http://x/fw.missing": 1, "cannot fetch http://x/fw": 0, "step {'component': 'bmc', 'url': '******'} failed": 1, "timeout": 0,
	} {
		n := &node.Node{LastError: problem, Host: &node.HostRecord{Preparation: node.Preparation{FirmwareConfig: spec.FirmwareConfig{Components: job.Flash}}}}
		Classify(n)
		assert.Len(t, job.FlashedBefore(n.Trouble), flashed, problem)
	}
}

func TestALaterPowerErrorIsNotTheJobs(t *testing.T) {
	n := &node.Node{State: node.Manageable, LastError: "Failed to change power state to 'power on'"}
	Classify(n)
	assert.Empty(t, n.JobProblem())
}
