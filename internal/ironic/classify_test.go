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

func TestWhichSettingsWereRefusedForTheirType(t *testing.T) {
	const failed = "Redfish BIOS apply configuration failed for node 1. Error: "
	for text, names := range map[string][]string{
		failed + "The value 0 for the property A_01 is of a different type than the property can accept. Extended information: " +
			"The value 0 for the property A_01 is of a different type. The value '2' for the property #/Attributes/B is not a type that the property can accept.": {"A_01", "B"},
		failed + "The value 9 for the property A is not in the list of acceptable values.":    nil,
		"Cannot insert the image. The value 0 for the property Image is of a different type.": nil,
	} {
		n := &node.Node{LastError: text}
		Classify(n)
		assert.Equal(t, names, n.Trouble.WrongTypes, text)
	}
}
