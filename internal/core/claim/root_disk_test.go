package claim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestAVolumeThatDiffersInNothingElseIsNamedByItsPath(t *testing.T) {
	const path = "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:2:0:0"
	system := spec.Disk{Name: "/dev/sda", SerialNumber: "controller", WWN: "0x6d09466", ByPath: path}
	data := spec.Disk{Name: "/dev/sdb", SerialNumber: "controller", WWN: "0x6d09466", ByPath: "/dev/disk/by-path/pci-0000:18:00.0-scsi-0:2:1:0"}
	assert.Equal(t, spec.Settings{"by_path": "s== " + path}, nameOf(system, []spec.Disk{system, data}))

	system.ByPath = ""
	assert.Nil(t, nameOf(system, []spec.Disk{system, data}), "its name may be the other volume's after a reboot")
}
