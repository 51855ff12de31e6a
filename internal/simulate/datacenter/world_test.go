package datacenter_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// These tests cover what the lab cannot show on demand. Its conformance test covers the rest.

func TestAPatchThatWasReadEarlierUndoesAnotherWriteToItsField(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	s.manageable("a")
	s.set("a", "/extra/token", "1")
	late := s.begin("PATCH", "/nodes/a", `[{"op": "remove", "path": "/extra/token"}, {"op": "add", "path": "/extra/late", "value": "x"}]`)
	s.must("PATCH", "/nodes/a", `[{"op": "remove", "path": "/extra/token"}, {"op": "add", "path": "/extra/early", "value": "x"},
		{"op": "add", "path": "/description", "value": "kept"}]`)
	status, n := s.finish(late)
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, map[string]any{"late": "x"}, n["extra"])
	assert.Equal(t, "kept", n["description"])

	rival := s.begin("PATCH", "/nodes/a", `[{"op": "add", "path": "/instance_uuid", "value": "00000000-0000-4000-8000-000000000001"}]`)
	s.set("a", "/instance_uuid", `"00000000-0000-4000-8000-000000000002"`)
	status, _ = s.finish(rival)
	assert.Equal(t, http.StatusConflict, status, "the binding is checked under the lock")
}

func TestAFullEraseSkipsWhatTheAgentSkips(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	m := s.manageable("a", datacenter.Disk{GiB: 10}, datacenter.Disk{GiB: 10}, datacenter.Disk{GiB: 10})
	m.WriteData("old")
	m.BuildSoftwareRAID(1)
	s.set("a", "/properties/skip_block_devices", `[{"serial": "a-disk2"}]`)
	s.move("a", "clean", steps("deploy.erase_devices_metadata"))
	assert.Equal(t, []bool{true, true, true}, holding(m))
	s.move("a", "clean", steps("deploy.erase_devices"))
	assert.Equal(t, []bool{false, true, true}, holding(m))
	s.set("a", "/instance_info/raid_interface", `"agent"`)
	s.move("a", "clean", steps("raid.delete_configuration", "deploy.erase_devices"))
	assert.Equal(t, []bool{false, false, true}, holding(m))
	s.set("a", "/properties/skip_block_devices", `"[]"`)
	assert.Equal(t, "clean failed", s.move("a", "clean", steps("deploy.erase_devices")))

	s = newSite(t, datacenter.Config{Profile: datacenter.Profile{NoShredPasses: true}})
	m = s.active("a")
	assert.Equal(t, "available", s.move("a", "deleted"))
	assert.Equal(t, []bool{true, true}, holding(m))
}

func TestWorkThatEndsBadlyLeavesBytesAndNoSystem(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	m := s.active("a")
	s.chooseImage("a", s.AddCorruptImage("bad.qcow2"))
	assert.Equal(t, "deploy failed", s.move("a", "rebuild"))
	assert.NotNil(t, m.State().Disks[0].System, "an image that is not raw is checked before it is written")
	s.chooseImage("a", s.AddCorruptImage("bad.raw"))
	assert.Equal(t, "deploy failed", s.move("a", "rebuild"))
	assert.Nil(t, m.State().Disks[0].System)

	s.start("a", "deleted")
	s.wait(5 * time.Second)
	m.SetPower(false)
	s.wait(3 * time.Minute)
	assert.Equal(t, "clean failed", s.node("a")["provision_state"])
	assert.Equal(t, []bool{true, true}, holding(m))
}

func TestWithNoHintsEitherOfTwoEqualDisksIsWritten(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	m := s.active("a", datacenter.Disk{GiB: 2}, datacenter.Disk{GiB: 10}, datacenter.Disk{GiB: 10})
	for range 10 {
		s.move("a", "rebuild")
	}
	disks := m.State().Disks
	assert.Equal(t, []bool{false, true, true}, []bool{disks[0].System != nil, disks[1].System != nil, disks[2].System != nil})
}

func TestANodeErasesWhicheverMachineHasItsAddress(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	a, b := s.active("a"), s.active("b")
	s.SwapAddresses(a, b)
	before := len(s.Events(0))
	s.move("a", "deleted")
	assert.Equal(t, []bool{true, true}, holding(a))
	assert.Equal(t, []bool{false, false}, holding(b))
	for _, event := range s.Events(before) {
		assert.Equal(t, "b tester", event.Machine+" "+event.Caller)
	}
}

func TestThePowerSyncPutsThePowerBackAndGivesUpOnADeadBMC(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	m := s.active("a")
	m.SetPower(false)
	s.wait(2 * time.Minute)
	assert.Equal(t, datacenter.FromDisk, m.State().Running.Source)

	m.KillBMC()
	s.wait(5 * time.Minute)
	n := s.node("a")
	assert.Equal(t, []any{true, "power failure", nil}, []any{n["maintenance"], n["fault"], n["power_state"]})
	m.ReviveBMC()
	s.wait(2 * time.Minute)
	n = s.node("a")
	assert.Equal(t, []any{false, "power on", nil}, []any{n["maintenance"], n["power_state"], n["last_error"]})
}

func TestARestoreForgetsWhatTheMachineStillHas(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	m := s.manageable("a")
	s.start("a", "provide")
	working := s.Backup()
	s.wait(time.Second)
	waiting := s.Backup()
	s.wait(time.Minute)
	free := s.Backup()
	s.chooseImage("a", s.AddImage("os.raw"))
	s.move("a", "active")

	s.Restore(free)
	assert.Equal(t, "available", s.node("a")["provision_state"])
	assert.Empty(t, s.node("a")["instance_info"])
	assert.Equal(t, datacenter.FromDisk, m.State().Running.Source)
	for _, backup := range []*datacenter.Backup{working, waiting} {
		s.Restore(backup)
		s.wait(3 * time.Minute)
		assert.Equal(t, "clean failed", s.node("a")["provision_state"])
	}
	s.LoseDatabase()
	assert.Empty(t, s.must("GET", "/nodes", "")["nodes"])
}

func TestPolicyCanForbidTurningCleaningOff(t *testing.T) {
	s := newSite(t, datacenter.Config{ForbidDisablingCleaning: true})
	s.manageable("a")
	s.set("a", "/automated_clean", "true")
	status, _ := s.finish(s.begin("PATCH", "/nodes/a", `[{"op": "add", "path": "/automated_clean", "value": false}]`))
	assert.Equal(t, http.StatusForbidden, status)
}

func TestTheSameRequestsGiveTheSameHistory(t *testing.T) {
	history := func() []any {
		s := newSite(t, datacenter.Config{})
		s.active("a")
		s.active("b")
		s.move("a", "deleted")
		return []any{s.Events(0), s.must("GET", "/nodes/detail", ""), s.must("GET", "/nodes/a/history", "")}
	}
	assert.Equal(t, history(), history())
}

func TestTheImageServerServesRanges(t *testing.T) {
	s := newSite(t, datacenter.Config{})
	get := func(method, address string) (int, string) {
		r, err := http.NewRequestWithContext(t.Context(), method, address, nil)
		require.NoError(t, err)
		r.Header.Set("Range", "bytes=1-3")
		reply, err := s.RoundTrip(r)
		require.NoError(t, err)
		defer reply.Body.Close() //nolint:errcheck // it is in memory
		content, _ := io.ReadAll(reply.Body)
		return reply.StatusCode, string(content)
	}
	status, content := get(http.MethodGet, s.AddFile("list", []byte("abcdef")).URL+"?sig=1")
	assert.Equal(t, []any{http.StatusPartialContent, "bcd"}, []any{status, content})
	status, _ = get(http.MethodHead, s.AddMissingImage("gone.raw").URL)
	assert.Equal(t, http.StatusNotFound, status)
}
