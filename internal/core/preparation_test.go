package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	testMirror   = &RAID{Kind: HardwareRAID, Volumes: []Volume{{Level: "1", SizeGibibytes: 100}}}
	testFirmware = FirmwareGoal{
		Settings:   Settings{"Hyperthreading": "Disabled"},
		Components: []Component{NewComponent("bios", "http://firmware.example/bios-2"), NewComponent("bmc", "http://firmware.example/bmc-3")},
	}
)

func declaring(want Host) Host {
	want.RAID, want.RAIDID, want.MayErase, want.Firmware = testMirror, "raid-1", true, testFirmware
	return want
}

func TestEachChangeIsMadeOnceWhateverFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, node := enrolled()
		want = declaring(want)
		s := newSaboteur(t, inState(node, rapid.SampledFrom([]State{Manageable, Available, CleanFailed}).Draw(t, "state")))
		s.watch = func(n *Node) {
			if n.Host.Preparation.RAID != nil && len(s.done) < 4 {
				require.NotEmpty(t, n.availability().reason, "a claim could take the host half-way")
			}
		}
		require.Nil(t, s.persist(want.Goal()))
		require.Equal(t, []string{"flash the bios firmware", "flash the bmc firmware", "apply the BIOS settings", "build the hardware RAID"}, s.done)
		require.Equal(t, "raid-1", s.node.Host.Preparation.RAIDID)
		require.Empty(t, s.node.availability().reason)
		require.True(t, want.Foresee(Observed{Node: s.node, Ports: &s.ports, BIOS: s.bios}).Idle())
	})
}

func TestOnlyAFreeHostIsPrepared(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, _ := enrolled()
		want = declaring(want)
		s := newSaboteur(t, anyNode(t))
		s.watch = func(n *Node) {
			if n.State == Cleaning && len(s.erasures) > 0 {
				require.True(t, n.free() && n.workLocked() && !n.Maintenance)
			}
		}
		_ = s.persist(want.Goal())
	})
}

func TestARebootServicesOnceWhateverFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		host, _ := enrolled()
		claim, node := installed()
		host = declaring(host)
		host.Firmware.SettingsOnReboot, host.Firmware.UpdatesOnReboot, host.DisablePowerOff = true, true, rapid.Bool().Draw(t, "always on")
		declared := host.Foresee(Observed{Node: node})
		require.Equal(t, NoEffect, declared.Effect())
		require.True(t, claim.Foresee(declared.Seen.Node).Idle(), "nothing reboots for it")

		claim.Power.RebootTrigger, claim.MayErase = "2", false
		s := newSaboteur(t, declared.Seen.Node)
		require.Nil(t, s.persist(claim.Goal()))
		require.Equal(t, []string{"flash the bios firmware and flash the bmc firmware and apply the BIOS settings"}, s.done)
		require.Equal(t, declared.Seen.Node.Host, s.node.Host, "a claim never writes the host's record")
		require.Equal(t, "A RAID change, which erases the disks, waits for the first apply that finds the host free.", s.node.Waiting())
		require.True(t, claim.Foresee(s.node).Idle())
		require.True(t, host.Foresee(Observed{Node: s.node, Ports: declared.Seen.Ports, BIOS: s.bios}).Idle())
	})
}

func TestOnPreparingLeavesARebootAlone(t *testing.T) {
	host, _ := enrolled()
	claim, node := installed()
	claim.Power.RebootTrigger = "2"
	reboot := claim.Foresee(declaring(host).Foresee(Observed{Node: node}).Seen.Node)
	assert.Equal(t, Reboots, reboot.Effect())
	assert.Empty(t, story(reboot.Forecast))
}

func TestAnUnknownPastIsTakenAsItStands(t *testing.T) {
	want, node := enrolled()
	want = declaring(want)
	want.Firmware.Settings = nil
	unrecorded := *node
	unrecorded.Host = nil
	imported, successor := want, want
	imported.Prior = nil
	successor.UUID, successor.Prior, successor.Manager, successor.TakeOverFrom = "", nil, "next", want.Manager
	present := &Directory{Entries: []string{ManagerEntry("next")}}

	for name, c := range map[string]struct {
		want Host
		seen Observed
	}{
		"import":                  {imported, Observed{Node: &unrecorded}},
		"lost node and no record": {imported, Observed{}},
		"hand-off":                {successor, Observed{Node: node, Directory: present}},
	} {
		forecast := c.want.Foresee(c.seen)
		require.Nil(t, forecast.Failure, name)
		assert.NotContains(t, story(forecast), "clean", name)
		assert.False(t, c.want.MayChangeRAID(c.seen), name)
		assert.True(t, forecast.Assumes(c.seen.Node), name)
		assert.Empty(t, forecast.Seen.Node.Waiting(), name)

		later := c.want
		later.UUID, later.RAID = nodeUUID, &RAID{Kind: HardwareRAID}
		assert.NotEmpty(t, later.wantedAfter(forecast).Waiting(), "%s: a later change counts", name)
	}
}

func TestAHostThatIsHandedBackIsNotPreparedAgain(t *testing.T) {
	former, node := enrolled()
	former = declaring(former)
	former.Firmware.Settings = nil
	seen := former.Foresee(Observed{Node: node}).Seen
	seen.Directory = &Directory{Entries: []string{ManagerEntry("next")}}

	successor := testHost()
	successor.Manager, successor.TakeOverFrom = "next", former.Manager
	seen = successor.Foresee(seen).Seen
	successor.UUID, successor.RAID = nodeUUID, &RAID{Kind: HardwareRAID}
	own := successor.Foresee(seen)
	require.Equal(t, "clean", story(own))

	back := former.Foresee(Foresee(successor.RemovalGoal(), own.Seen).Seen)
	assert.Equal(t, former.Manager, back.Seen.Node.Host.Manager)
	assert.Empty(t, story(back))
}

// wantedAfter is the node once it has the host's declarations, and before anything is done about them.
func (h Host) wantedAfter(f Forecast) *Node {
	return f.Seen.Node.launched(UpdateNode{Host: new(newHostTurn(h, f.Seen).wantedRecord())})
}

func TestIronicsWordIsNotTakenForASetting(t *testing.T) {
	want, node := enrolled()
	want.Firmware.Settings = testFirmware.Settings
	for _, step := range want.Foresee(Observed{Node: node, Ports: &[]Port{}}).Steps {
		node = node.launched(step.Action.(Write)).settled()
		if step.Name == "apply the BIOS settings" {
			break
		}
	}
	seen := Observed{Node: node, BIOS: &BIOSConfig{Settings: map[string]BIOSSetting{"Hyperthreading": {Value: "Enabled"}}}}
	result, _ := seen.review(node.Host.Preparation.Job)
	require.NotNil(t, result.failure)
	assert.Equal(t, `Ironic reported success, but Hyperthreading is "Enabled", not "Disabled"`, result.failure.Reason)
}

func TestAReleaseDoesNotCutAFlashShort(t *testing.T) {
	claim, node := installed()
	record := *node.Claim
	record.Servicing.Job = Observed{Node: node}.newJob(Tasks{Flash: testFirmware.Components}, "")
	node = inState(node.launched(UpdateNode{Claim: &record}).launched(SetState{Verb: Service}), ServiceWait)
	assert.Equal(t, Wait{}, NextRelease(claim, Observed{Node: node}).Action)
	assert.Equal(t, testFirmware.Components[0].Digest, claim.ForeseeRelease(node).Seen.Node.firmwareMark("bios"))
}

func TestSettingsAreCheckedAgainstTheRegistry(t *testing.T) {
	bios := &BIOSConfig{HasRegistry: true, Settings: map[string]BIOSSetting{
		"Mode":  {Value: "Fast", Type: EnumerationSetting, Allowed: []string{"Fast", "Safe"}},
		"Delay": {Value: "5", Type: IntegerSetting, LowerBound: new(int64(1)), UpperBound: new(int64(60))},
		"Sriov": {Value: "False", Type: BooleanSetting},
		"Tag":   {Value: "ab", Type: "String", MinLength: new(int64(2)), MaxLength: new(int64(4))},
		"Board": {Value: "A1", Type: "String", ReadOnly: true},
	}}
	for _, c := range []struct{ name, value, problem string }{
		{"Mode", "safe", ""}, {"Mode", "Slow", `"Slow" is not one of`}, {"mode", "Safe", `spells this setting "Mode"`},
		{"Nothing", "1", "has no setting"}, {"Delay", "+060", ""}, {"Delay", "61", "no more than 60"}, {"Delay", "0", "no less than 1"},
		{"Delay", "1.5", "not a whole number"}, {"Sriov", "TRUE", ""}, {"Sriov", "on", "neither true nor false"},
		{"Tag", "äöüß", ""}, {"Tag", "abcde", "length is 5"}, {"Tag", "", "no less than 2"}, {"Board", "A1", ""}, {"Board", "B", "read-only"},
	} {
		if err := bios.Check(c.name, c.value); c.problem == "" {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, c.problem, c)
		}
	}
	assert.Equal(t, []BIOSChange{{"Delay", "60", IntegerSetting}, {"Mode", "Safe", EnumerationSetting}},
		bios.changes(Settings{"Delay": "+060", "Mode": "safe", "Sriov": "false"}))

	bare := &BIOSConfig{Settings: map[string]BIOSSetting{"Delay": {Value: "5"}, "Sriov": {Value: "False"}}}
	assert.True(t, bare.Has("Sriov", "false"))
	assert.Equal(t, []BIOSChange{{"Sriov", "true", BooleanSetting}}, bare.changes(Settings{"Sriov": "True"}))
	assert.NoError(t, bare.Check("Other", "x"))
	assert.Equal(t, []BIOSChange{{"Delay", "9", IntegerSetting}, {"Other", "9", ""}}, bare.changes(Settings{"Delay": "9", "Other": "9"}))
}
