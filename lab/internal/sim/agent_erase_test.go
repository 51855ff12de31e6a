package sim

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	secret     = "a tenant's data"
	stepDelete = "delete_configuration"
	anyNode    = `{}`
	noPasses   = `"agent_erase_devices_iterations": 0`
	noZeros    = `"agent_erase_devices_zeroize": false`
	oldSystem  = "an old system"
	secondDisk = `[{"serial": "a-disk1"}]`
)

// usedServer has a system and a tenant's data on every disk.
func usedServer(t *testing.T, hardware Hardware) *Server {
	t.Helper()
	server := Start(Options{Name: "a", Number: 1, Hardware: hardware})
	t.Cleanup(server.Close)
	for disk := range server.Disks() {
		server.SetDiskContent(disk, oldSystem)
	}
	server.WriteData(secret)
	return server
}

// run gives the agent one step, for a node with these fields.
func run(t *testing.T, server *Server, step, fields string) error {
	t.Helper()
	var target node
	require.NoError(t, json.Unmarshal([]byte(fields), &target))
	kind, driver := "clean", "deploy"
	switch step {
	case CustomStep:
		kind = "deploy"
	case stepDelete:
		driver = "raid"
	}
	return server.runStep(t.Context(), kind, fmt.Appendf(nil, `{"interface": %q, "step": %q}`, driver, step), target)
}

func skipping(list string) string { return `{"properties": {"skip_block_devices": ` + list + `}}` }

func setTo(settings string) string { return `{"driver_internal_info": {` + settings + `}}` }

// diskState is what an erase has left on a disk.
type diskState string

const (
	untouched   diskState = "untouched"
	wiped       diskState = "wiped"
	overwritten diskState = "overwritten"
)

func diskStates(server *Server) (states []diskState) {
	for _, disk := range server.Disks() {
		switch {
		case disk.Content != "":
			states = append(states, untouched)
		case len(disk.Data) > 0:
			states = append(states, wiped)
		default:
			states = append(states, overwritten)
		}
	}
	return states
}

func TestWhatAnEraseLeaves(t *testing.T) {
	const (
		frozen = "Could not find method: erase_block_device"
		byPath = `[{"by_path": "/dev/disk/by-path/pci-0000:00:05.0-scsi-0:0:1:0"}]`
	)
	for name, test := range map[string]struct {
		hardware            Hardware
		step, node, failure string
		want                []diskState
	}{
		"metadata":           {step: stepEraseMetadata, node: anyNode, want: []diskState{wiped, wiped}},
		"express":            {step: stepEraseExpress, node: anyNode, want: []diskState{wiped, wiped}},
		"full":               {step: stepEraseFull, node: anyNode, want: []diskState{overwritten, overwritten}},
		"only zeros":         {step: stepEraseFull, node: setTo(noPasses), want: []diskState{overwritten, overwritten}},
		"only random passes": {step: stepEraseFull, node: setTo(noZeros), want: []diskState{overwritten, overwritten}},
		"no pass at all":     {step: stepEraseFull, node: setTo(noPasses + "," + noZeros), want: []diskState{untouched, untouched}},
		"no disk":            {hardware: Hardware{NoDisks: true}, step: stepEraseFull, node: skipping(`"text"`)},

		"frozen":           {hardware: Hardware{FrozenDisk: true}, step: stepEraseFull, node: anyNode, failure: frozen, want: []diskState{untouched, overwritten}},
		"frozen, metadata": {hardware: Hardware{FrozenDisk: true}, step: stepEraseMetadata, node: anyNode, want: []diskState{wiped, wiped}},
		"frozen, may shred": {
			hardware: Hardware{FrozenDisk: true}, step: stepEraseFull, node: setTo(`"agent_continue_if_secure_erase_failed": true`),
			want: []diskState{overwritten, overwritten},
		},
		"frozen, no secure erase": {
			hardware: Hardware{FrozenDisk: true}, step: stepEraseFull, node: setTo(`"agent_enable_ata_secure_erase": false`),
			want: []diskState{overwritten, overwritten},
		},

		"SAN": {hardware: Hardware{SANVolume: ISCSI}, step: stepEraseFull, node: skipping(`[]`), want: []diskState{overwritten, overwritten, overwritten}},
		"SAN, skipped by a part of its path": {
			hardware: Hardware{SANVolume: FibreChannel}, step: stepEraseMetadata, node: skipping(`[{"by_path": "<in> -fc-"}]`),
			want: []diskState{wiped, wiped, untouched},
		},
		"skipped, full":             {step: stepEraseFull, node: skipping(secondDisk), want: []diskState{overwritten, untouched}},
		"skipped, metadata":         {step: stepEraseMetadata, node: skipping(secondDisk), want: []diskState{wiped, untouched}},
		"skipped by path, full":     {step: stepEraseFull, node: skipping(byPath), want: []diskState{overwritten, untouched}},
		"skipped by path, metadata": {step: stepEraseMetadata, node: skipping(byPath), want: []diskState{wiped, wiped}},
		"udev's serial":             {step: stepEraseFull, node: skipping(`[{"serial": "Lab_HDD_2000_a-disk1"}]`), want: []diskState{overwritten, overwritten}},
		"all skipped":               {step: stepEraseFull, node: skipping(`[{"size": 240}, {"rotational": true}]`), want: []diskState{untouched, untouched}},
	} {
		t.Run(name, func(t *testing.T) {
			server := usedServer(t, test.hardware)
			err := run(t, server, test.step, test.node)
			record := server.Record()
			if test.failure == "" {
				require.NoError(t, err)
				assert.Equal(t, []EraseKind{eraseKinds[test.step]}, record.EraseKinds)
				assert.Equal(t, []string{"deploy." + test.step}, record.CleanSteps)
			} else {
				require.EqualError(t, err, test.failure)
				assert.Zero(t, record.Erases)
				assert.Empty(t, record.CleanSteps)
			}
			assert.Equal(t, test.want, diskStates(server))
			for disk, state := range test.want {
				assert.Equal(t, state == overwritten, server.Overwrites()[disk] == 1, "disk %d", disk)
			}
		})
	}
}

func TestABadSkipListFailsBeforeAnyDiskIsTouched(t *testing.T) {
	for list, want := range map[string]string{
		`"[{\"serial\": \"a-disk1\"}]"`:  `ValueError: The hints "[" are invalid. Valid hints are: "size, model,`,
		`[{"serial_number": "a-disk1"}]`: `The hints "serial_number" are invalid`,
		`{"serial": "a-disk1"}`:          `are invalid`,
		`[{"serial": 7}]`:                `"serial" is not a string value`,
		`[{"serial": ""}]`:               `expression is empty`,
		`[{}]`:                           `not iterable`,
	} {
		server := usedServer(t, Hardware{})
		for _, step := range []string{stepEraseFull, stepEraseMetadata, CustomStep} {
			require.ErrorContains(t, run(t, server, step, skipping(list)), want, list)
		}
		assert.Equal(t, []string{oldSystem, secret}, server.Disks()[0].Data)
		assert.Equal(t, []diskState{untouched, untouched}, diskStates(server))
	}
}

func TestTheRootDiskIsNeverASkippedOne(t *testing.T) {
	server := usedServer(t, Hardware{SANVolume: FibreChannel})
	require.NoError(t, run(t, server, CustomStep, skipping(`[{"serial": "Lab_LUN_a-disk2"}]`)))
	assert.Equal(t, []string{oldSystem, secret, CustomStep}, server.Disks()[0].Data, "an install overwrites too little to remove data")
	assert.Equal(t, oldSystem, server.Disks()[2].Content)

	err := run(t, server, CustomStep, `{"properties": {"root_device": {"serial": "a-disk1"}, "skip_block_devices": `+secondDisk+`}}`)
	require.EqualError(t, err, "No suitable device was found for deployment using these hints {'serial': 'a-disk1'}")

	require.NoError(t, run(t, server, CustomStep, anyNode))
	assert.Equal(t, CustomStep, server.Disks()[2].Content, "the SAN volume is the smallest disk")
}

func TestErasesPassOverADiskInASoftwareArray(t *testing.T) {
	server := usedServer(t, Hardware{})
	server.BuildSoftwareRAID(1)
	require.NoError(t, run(t, server, stepEraseMetadata, anyNode))
	assert.Equal(t, []diskState{wiped, untouched}, diskStates(server))

	// The array is the smallest device, so the system goes there.
	require.NoError(t, run(t, server, CustomStep, anyNode))
	require.NoError(t, run(t, server, stepEraseFull, anyNode))
	assert.Equal(t, []string{oldSystem, secret}, server.Disks()[1].Data, "only what was inside the array is gone")

	require.NoError(t, run(t, server, stepDelete, anyNode))
	assert.Equal(t, []diskState{overwritten, wiped}, diskStates(server))
	require.NoError(t, run(t, server, stepEraseFull, anyNode))
	assert.Empty(t, server.Data())
	assert.Equal(t, []int{2, 1}, server.Overwrites())
	assert.Equal(t, []string{"deploy.erase_devices_metadata", "deploy.erase_devices", "raid.delete_configuration", "deploy.erase_devices"},
		server.Record().CleanSteps)
}

func TestDeletingArraysIgnoresTheSkipList(t *testing.T) {
	server := usedServer(t, Hardware{})
	server.BuildSoftwareRAID(1)
	require.NoError(t, run(t, server, stepDelete, skipping(secondDisk)))
	assert.Equal(t, []diskState{untouched, wiped}, diskStates(server))
}

func TestShreddingAHardwareVolumeLeavesWhatLiesOutsideIt(t *testing.T) {
	server := usedServer(t, Hardware{})
	server.BuildHardwareRAID("1", 240, 0, 1)
	server.WriteData("written to the volume")
	require.NoError(t, run(t, server, stepEraseFull, anyNode))
	assert.Empty(t, server.Disks()[0].Data)
	assert.Equal(t, []string{oldSystem, secret}, server.Disks()[1].Data)
	assert.Equal(t, []int{1, 0}, server.Overwrites())
}

func TestAnNVMeDiskIsFormattedAndNotShredded(t *testing.T) {
	for _, step := range []string{stepEraseFull, stepEraseExpress} {
		server := usedServer(t, Hardware{ManyDisks: true})
		require.NoError(t, run(t, server, step, setTo(noPasses+","+noZeros)))
		assert.Equal(t, append(make([]int, manyDisksCount), 1), server.Overwrites(), step)
	}
}
