package host

import (
	"cmp"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// diskTestKey marks the refusal of a test of the disks.
const diskTestKey step.Key = "disk test"

const toolAdvice = "The deploy ramdisk cannot run this test, so nothing is known of the machine. It needs stress-ng for the CPUs and " +
	"the memory, and fio for the disks. Give the host such a ramdisk and apply again, " +
	"or remove the test from burn_in. No claim can take the host meanwhile."

// adviceOn says what to do about a job that has failed.
func adviceOn(failed *node.FailedJob) string {
	switch failed.Trouble {
	case node.BurnInFailed:
		return node.BurnInAdvice + " The next apply does not repeat the test, and goes on with the rest of the configuration."
	case node.BurnInToolMissing:
		return toolAdvice
	}
	return prepareAdvice
}

// wantedBurnIn is the declared burn-in. It keeps the recorded trigger if there is no new one, because removing a trigger
// fires nothing.
func (d decision) wantedBurnIn() spec.BurnIn {
	return spec.BurnIn{Tests: d.want.BurnIn.Tests, Trigger: cmp.Or(d.want.BurnIn.Trigger, d.record.Preparation.BurnIn.Trigger)}
}

// checkTestable refuses a burn-in of a host that boots no agent. It runs before the burn-in is recorded, because one that is
// recorded keeps claims off the host.
func (d decision) checkTestable() step.Step {
	due := d.wantedPreparation().DueTests()
	if len(due) == 0 || d.Node.HasAgent() || d.settingsUpdate().Interfaces.Set["deploy"] != "" {
		return step.Step{}
	}
	return step.Stop(step.Invalid, due[0].StepName(), "its deploy interface, \""+d.Node.Interfaces["deploy"]+"\", boots no agent that could run the test",
		"Remove burn_in, or name another deploy interface in ironic.interfaces.")
}

// checkDiskTest refuses a test that would write to a disk that must be spared, or destroy arrays that nothing builds again.
func (d decision) checkDiskTest(name string) step.Step {
	switch n := d.Node; {
	case n.SkipDigest() != "":
		return step.Refuse(name, "the agent's test writes to every disk, also to those in skip_disks", "Nothing was erased. Remove burn_in.disk.")
	case n.HasSoftwareRAID && d.record.Preparation.RAID == nil:
		return step.Refuse(name, "the test would destroy its software RAID, and raid declares none to build again",
			"Nothing was erased. Declare the layout in raid, or remove burn_in.disk.")
	}
	return step.Step{}
}

// abortOutdatedBurnIn stops a test that is no longer declared, or has a new trigger. It might otherwise run for days.
func (d decision) abortOutdatedBurnIn() step.Step {
	running := d.record.Preparation.Job
	if running == nil || slices.Contains(d.wantedBurnIn().Digests(), running.BurnIn.Digest) {
		return step.Step{}
	}
	if d.Node.Paused() || d.record.Manager != d.want.Manager {
		return step.Step{}
	}
	return d.abortBurnIn()
}

// abortBurnInForRemoval stops the test of a host that is about to be deleted. A host that is handed back keeps its test.
func (d decision) abortBurnInForRemoval() step.Step {
	if d.handsBack() {
		return step.Step{}
	}
	return d.abortBurnIn()
}

// abortBurnIn is zero unless the host's own test is running.
func (d decision) abortBurnIn() step.Step {
	n, abort := d.Node, step.Send("stop the burn-in", node.Abort)
	if !n.RunsBurnIn() || n.Locked || n.Maintenance || d.Tried(abort.Key) {
		return step.Step{}
	}
	return abort
}

// untestedByFormerManager has this configuration's digests of the tests that the former manager has declared and not run.
// A take-over must not assume those to be done.
func (d decision) untestedByFormerManager() (digests []string) {
	p := d.record.Preparation
	for _, test := range p.BurnIn.Tests {
		if !p.Tested(test.Part) {
			digests = append(digests, d.wantedBurnIn().Digest(test.Part))
		}
	}
	return digests
}

// MayTestDisks reports whether an apply could get as far as a test of the disks. As MayChangeRAID does, it leaves the
// firmware out.
func (h Spec) MayTestDisks(seen step.Observed) bool {
	return h.BurnIn.TestsDisks() && h.mayRequest(seen, diskTestKey, spec.DriverSteps.TestsDisks)
}
