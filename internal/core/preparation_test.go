package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestAWaitingRAIDChangeCanBeTakenBack(t *testing.T) {
	want, _ := enrolled()
	_, n := installed()
	imported, other := &spec.RAID{Kind: spec.HardwareRAID, Volumes: []spec.Volume{{Level: "1"}}}, &spec.RAID{Kind: spec.HardwareRAID}
	n.Host.Preparation = node.Preparation{RAID: imported, Assumed: spec.DigestsOf(imported, nil)}
	for _, layout := range []*spec.RAID{other, imported} {
		want.RAID = layout
		n = want.Foresee(step.Observed{Node: n}).Seen.Node
		assert.Equal(t, layout == other, n.Host.Preparation.RAIDDue())
	}
}

func TestAJobOnALostNodeIsNotTakenForDone(t *testing.T) {
	want, _ := enrolled()
	want.RAID = &spec.RAID{Kind: spec.HardwareRAID}
	want.Prior.Preparation = node.Preparation{RAID: want.RAID, JobStatus: node.JobStatus{Job: &node.Job{Intent: node.Intent{Operation: node.OpClean, Receipt: "then"}, RAID: &node.RAIDJob{Layout: spec.ShortDigest(want.RAID)}}}}
	forecast := want.Foresee(step.Observed{})
	assert.False(t, forecast.Effect().Erases())
	assert.True(t, forecast.Seen.Node.Host.Preparation.RAIDDue())
}

var (
	testMirror   = &spec.RAID{Kind: spec.HardwareRAID, Volumes: []spec.Volume{{Level: "1", SizeGibibytes: 100}}}
	testFirmware = spec.FirmwareConfig{
		Settings:   spec.Settings{"Hyperthreading": "Disabled"},
		Components: []spec.Component{spec.NewComponent("bios", "http://firmware.example/bios-2"), spec.NewComponent("bmc", "http://firmware.example/bmc-3")},
	}
)

func declaring(want host.Spec) host.Spec {
	want.RAID, want.RAIDID, want.Permit, want.Firmware = testMirror, "raid-1", step.AnyLoss, testFirmware
	return want
}

func TestEachChangeIsMadeOnceWhateverFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, found := enrolled()
		want = declaring(want)
		s := newSaboteur(t, inState(found, rapid.SampledFrom([]node.State{node.Manageable, node.Available, node.CleanFailed}).Draw(t, "state")))
		s.watch = func(n *node.Node) {
			if n.Host.Preparation.RAID != nil && len(s.done) < 4 {
				require.NotEmpty(t, n.Availability().Reason, "a claim could take the host half-way")
			}
		}
		require.Nil(t, s.persist(want.Goal()))
		require.Equal(t, []string{"flash the bios firmware", "flash the bmc firmware", "apply the BIOS settings", "build the hardware RAID"}, s.done)
		require.Equal(t, "raid-1", s.Node.Host.Preparation.RAIDID)
		require.Empty(t, s.Node.Availability().Reason)
		require.True(t, want.Foresee(step.Observed{Node: s.Node, Ports: &s.Ports, BIOS: s.BIOS}).Idle())
	})
}

func TestOnlyAFreeHostIsPrepared(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, _ := enrolled()
		want = declaring(want)
		s := newSaboteur(t, anyNode(t))
		s.watch = func(n *node.Node) {
			if n.State == node.Cleaning && len(s.erasures) > 0 {
				require.True(t, n.OpenForJobs() && n.HostLocked() && !n.Maintenance)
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
		declared := host.Foresee(step.Observed{Node: node})
		require.Equal(t, step.NoEffect, declared.Effect())
		require.True(t, claim.Foresee(declared.Seen.Node).Idle(), "nothing reboots for it")

		claim.Power.RebootTrigger, claim.Permit = "2", step.Permit{}
		s := newSaboteur(t, declared.Seen.Node)
		require.Nil(t, s.persist(claim.Goal()))
		require.Equal(t, []string{"flash the bios firmware and flash the bmc firmware and apply the BIOS settings"}, s.done)
		require.Equal(t, declared.Seen.Node.Host, s.Node.Host, "a claim never writes the host's record")
		require.Equal(t, "A RAID change, which erases the disks, waits for the first apply that finds the host free.", s.Node.Waiting())
		require.True(t, claim.Foresee(s.Node).Idle())
		require.True(t, host.Foresee(step.Observed{Node: s.Node, Ports: declared.Seen.Ports, BIOS: s.BIOS}).Idle())
	})
}

func TestOnPreparingLeavesARebootAlone(t *testing.T) {
	host, _ := enrolled()
	claim, node := installed()
	claim.Power.RebootTrigger = "2"
	reboot := claim.Foresee(declaring(host).Foresee(step.Observed{Node: node}).Seen.Node)
	assert.Equal(t, step.Reboots, reboot.Effect())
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
	present := &spec.Registry{Entries: []string{spec.ManagerEntry("next")}}

	for name, c := range map[string]struct {
		want host.Spec
		seen step.Observed
	}{
		"import":                  {imported, step.Observed{Node: &unrecorded}},
		"lost node and no record": {imported, step.Observed{}},
		"hand-off":                {successor, step.Observed{Node: node, Registry: present}},
	} {
		forecast := c.want.Foresee(c.seen)
		require.Nil(t, forecast.Failure, name)
		assert.NotContains(t, story(forecast), "clean", name)
		assert.False(t, c.want.MayChangeRAID(c.seen), name)
		assert.True(t, host.Assumes(forecast, c.seen.Node), name)
		assert.Empty(t, forecast.Seen.Node.Waiting(), name)

		later := c.want
		later.UUID, later.RAID = nodeUUID, &spec.RAID{Kind: spec.HardwareRAID}
		later.TakeOverFrom, later.Paused = "", true
		assert.NotEmpty(t, later.Foresee(forecast.Seen).Seen.Node.Waiting(), "%s: a later change counts", name)
	}
}

func TestAHostThatIsHandedBackIsNotPreparedAgain(t *testing.T) {
	former, node := enrolled()
	former = declaring(former)
	former.Firmware.Settings = nil
	seen := former.Foresee(step.Observed{Node: node}).Seen
	seen.Registry = &spec.Registry{Entries: []string{spec.ManagerEntry("next")}}

	successor := testHost()
	successor.Manager, successor.TakeOverFrom = "next", former.Manager
	seen = successor.Foresee(seen).Seen
	successor.UUID, successor.RAID = nodeUUID, &spec.RAID{Kind: spec.HardwareRAID}
	own := successor.Foresee(seen)
	require.Equal(t, "clean", story(own))

	back := former.Foresee(core.Foresee(successor.RemovalGoal(), own.Seen).Seen)
	assert.Equal(t, former.Manager, back.Seen.Node.Host.Manager)
	assert.Empty(t, story(back))
}

func TestIronicsWordIsNotTakenForASetting(t *testing.T) {
	want, n := enrolled()
	want.Firmware.Settings = testFirmware.Settings
	for _, next := range want.Foresee(step.Observed{Node: n, Ports: &[]node.Port{}}).Steps {
		n = step.Finished(step.Accepted(n, next.Action.(step.Write)))
		if next.Name == "apply the BIOS settings" {
			break
		}
	}
	seen := step.Observed{Node: n, BIOS: &spec.BIOSConfig{Settings: map[string]spec.BIOSSetting{"Hyperthreading": {Value: "Enabled"}}}}
	var result *job.Result
	job.Engine{Observed: seen}.Judge(n.Host.Preparation.Job, func(judged *job.Result) step.Step {
		result = judged
		return step.Step{}
	})
	require.NotNil(t, result)
	require.NotNil(t, result.Failure)
	assert.Equal(t, `Ironic reported success, but Hyperthreading is "Enabled", not "Disabled"`, result.Failure.Reason)
}

func TestAReleaseDoesNotCutAFlashShort(t *testing.T) {
	c, n := installed()
	record := *n.Claim
	record.Servicing.Job = job.Engine{Observed: step.Observed{Node: n}}.Describe(node.JobServicing, spec.DriverSteps{Flash: testFirmware.Components}, "", node.JobStatus{})
	record.Servicing.Job.Intent = n.Intend(node.OpService)
	n = inState(step.Accepted(step.Accepted(n, step.UpdateNode{Claim: &record}), step.SetState{Verb: node.Service}), node.ServiceWait)
	assert.Equal(t, step.Wait{}, claim.NextRelease(c, step.Observed{Node: n}).Action)
	assert.Equal(t, testFirmware.Components[0].Digest, c.ForeseeRelease(n).Seen.Node.FirmwareMark("bios"))
}
