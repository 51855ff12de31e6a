package ironic

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func TestOnlyTheMachinesOwnFailureIsAVerdict(t *testing.T) {
	const (
		byAgent = "Clean step deploy.burnin_cpu failed on node 1. "
		timeout = "Timeout reached while cleaning the node. Please check if the ramdisk responsible for the cleaning is running on the node. "
	)
	for text, kind := range map[string]node.TroubleKind{
		byAgent + "stress-ng (cpu) failed with error Unexpected error while running command.\nExit code: 2":   node.BurnInFailed,
		timeout + "Failed on step {'interface': 'deploy', 'step': 'burnin_memory'}.":                          node.BurnInFailed,
		byAgent + "stress-ng (cpu) failed with error [Errno 2] No such file or directory: 'stress-ng'":        node.BurnInToolMissing,
		byAgent + "fio (disk) failed with error Unexpected error.\nStderr: 'fio: engine libaio not loadable'": node.BurnInToolMissing,
		"node does not support this clean step: {'interface': 'deploy', 'step': 'burnin_disk'}":               node.BurnInToolMissing,
		timeout + "Failed on step {}.": "",
		"By request, the clean operation was aborted on step {'step': 'burnin_cpu'}": "",
	} {
		assert.Equal(t, kind, troubleKind(text), text)
	}
}
