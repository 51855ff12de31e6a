package job

import (
	"strconv"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file has the functions of the row for burn-in. Each test is a job of its own, so that a failure names its part and
// repeats nothing that has passed, and so that only the test of the disks needs a permit to erase.

// dueBurnIn is the next test. The test of the disks waits for hardware RAID, because a controller may show the agent no disk
// until it has a volume. It comes before software RAID, which it would destroy.
func dueBurnIn(o step.Observed) spec.DriverSteps {
	p := o.Node.HostRecord().Preparation
	awaitsVolumes := p.RAIDDue() && p.RAID.Kind == spec.HardwareRAID
	for _, test := range p.DueTests() {
		if test.Part != spec.DiskPart || !awaitsVolumes {
			return spec.DriverSteps{BurnIn: test}
		}
	}
	return spec.DriverSteps{}
}

// afterBurnIn records the agent's verdict. A job that failed for another reason has none, and its test stays due.
func afterBurnIn(r node.HostRecord, ended *node.Job, result Result) node.HostRecord {
	test, p := ended.BurnIn, &r.Preparation
	switch {
	case result.Failure == nil:
		*p = p.WithBurnInResult(node.BurnInResult{Part: test.Part, Digest: test.Digest, Seconds: test.Seconds})
	case result.Failure.Trouble == node.BurnInFailed:
		*p = p.WithBurnInResult(node.BurnInResult{Part: test.Part, Digest: test.Digest, Failure: result.Failure.Reason})
	}
	if neverBegan := result.Failure != nil && result.Failure.Trouble == node.BurnInToolMissing; test.Part == spec.DiskPart && !neverBegan {
		*p = p.AfterDiskTest()
	}
	return r
}

// durationKeys are the entries of driver_info from which the agent takes the seconds of each test. Its steps have no arguments.
var durationKeys = map[spec.Part]string{
	spec.CPUPart: "agent_burnin_cpu_timeout", spec.MemoryPart: "agent_burnin_vm_timeout", spec.DiskPart: "agent_burnin_fio_disk_runtime",
}

// DurationKey is the entry of driver_info that a test of the part sets.
func DurationKey(part spec.Part) string { return durationKeys[part] }

// SetDuration is zero once the agent would run the test for its duration.
func (o Engine) SetDuration(test spec.BurnInTest) step.Step {
	key, seconds := DurationKey(test.Part), strconv.FormatInt(test.Seconds, 10)
	if o.Node.DriverInfo[key] == seconds {
		return step.Step{}
	}
	return step.Do("set the duration of the test", step.UpdateNode{DriverInfo: spec.Edits{Set: spec.Settings{key: seconds}}})
}

// reviewBurnIn says why a test with no error does not count as passed, or else asks for what it needs. An aborted cleaning
// soon looks like one that succeeded, so a pass needs evidence: this run has watched the test end well, or the history says
// that the last cleaning did, and that cleaning lasted as long as the test.
func (o Engine) reviewBurnIn(test spec.BurnInTest) (problem string, question step.Step) {
	n, c := o.Node, o.Run.Cleaning
	watched := c.Watched && c.Work.BurnIn == test.Part && c.End.State.Idle() && c.End.LastError == "" && c.End.Receipts.Clean == n.Receipts.Clean
	lasted, known := n.Receipts.Clean.Until(n.StateChangedAt)
	longEnough := known && lasted+time.Second >= test.Duration() // a database may cut a time down to whole seconds
	switch {
	case watched:
		return "", step.Step{}
	case o.History == nil:
		return "", step.Ask("read the node's history", step.ReadHistory{})
	case longEnough && confirms(*o.History, n, step.BurnInBegan):
		return "", step.Step{}
	}
	return "Ironic reported no error, but nothing shows that the test ran to its end", step.Step{}
}
