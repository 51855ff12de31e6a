package host

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// burnInModel is the attribute burn_in.
type burnInModel struct {
	CPU     *string `tfsdk:"cpu"`
	Memory  *string `tfsdk:"memory"`
	Disk    *string `tfsdk:"disk"`
	Trigger *string `tfsdk:"trigger"`
}

func burnInAttribute() schema.SingleNestedAttribute {
	return bridge.OptionalObject("Tests that the machine must pass before a claim takes it. Each runs once, in the deploy ramdisk, at "+
		"the first apply that finds the host free. A failure keeps new claims off the host until that test has passed. A change of a "+
		"duration by itself runs nothing. Tests that are given when another tool's node is imported, or when the host is taken "+
		"over from another manager, are only recorded.", bridge.Attributes{
		"cpu":    bridge.OptionalString("How long to load every CPU, such as `\"30m\"`. The ramdisk needs `stress-ng`."),
		"memory": bridge.OptionalString("How long to load the memory. The ramdisk needs `stress-ng`."),
		"disk": bridge.OptionalString("How long to write to the disks and read them back. **This erases all disks**, and cannot go with " +
			"entries in `skip_disks`. The ramdisk needs `fio`."),
		"trigger": bridge.OptionalString("Change this to any new text to run every test again. With `disk`, **that erases all disks**."),
	})
}

// burnIn reads the tests. want must have its skip_disks and its driver_info already.
func (m *burnInModel) burnIn(reader *bridge.Reader, want host.Spec) spec.BurnIn {
	if m == nil {
		return spec.BurnIn{}
	}
	at := path.Root("burn_in")
	burnIn := spec.BurnIn{Trigger: reader.ShortText(at.AtName("trigger"), m.Trigger)}
	add := func(part spec.Part, duration *string) {
		seconds := bridge.Parse(reader, at.AtName(string(part)), duration, spec.ParseBurnInSeconds)
		if seconds == 0 {
			return
		}
		burnIn.Tests = append(burnIn.Tests, spec.BurnInTest{Part: part, Seconds: seconds})
		if _, both := want.Access.DriverInfo[job.DurationKey(part)]; both {
			reader.Reject(at.AtName(string(part)), "ironic.driver_info has "+job.DurationKey(part)+", which is the same setting; remove that one")
		}
	}
	add(spec.CPUPart, m.CPU)
	add(spec.MemoryPart, m.Memory)
	add(spec.DiskPart, m.Disk)
	switch {
	case m.CPU == nil && m.Memory == nil && m.Disk == nil && !reader.Unknown("burn_in"):
		reader.Reject(at, "this has no test; give cpu, memory or disk a duration, or set burn_in to null")
	case m.Disk != nil && len(want.SkipDisks) > 0:
		reader.Reject(at.AtName("disk"), "the agent's test writes to every disk, also to those in skip_disks; remove it")
	}
	return burnIn
}

// newBurnInModel describes a record's burn-in for a generated configuration. It is nil if that has no test.
func newBurnInModel(burnIn spec.BurnIn) *burnInModel {
	if len(burnIn.Tests) == 0 {
		return nil
	}
	duration := func(part spec.Part) *string {
		if test := burnIn.Test(part); test.Seconds > 0 {
			return new(shortDuration(test.Duration()))
		}
		return nil
	}
	return &burnInModel{CPU: duration(spec.CPUPart), Memory: duration(spec.MemoryPart), Disk: duration(spec.DiskPart), Trigger: bridge.OrNull(burnIn.Trigger)}
}

// shortDuration writes "1h" where Go writes "1h0m0s".
func shortDuration(duration time.Duration) string {
	text := strings.Replace(duration.String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// burnInAtWorst replaces the unknown parts of burn_in with values that lead to their tests.
func burnInAtWorst(reader *bridge.Reader, burnIn spec.BurnIn) spec.BurnIn {
	for _, part := range []spec.Part{spec.CPUPart, spec.MemoryPart, spec.DiskPart} {
		if reader.Unknown("burn_in." + string(part)) {
			burnIn.Tests = append(burnIn.Tests, spec.BurnInTest{Part: part, Seconds: 1})
		}
	}
	if reader.Unknown("burn_in.trigger") {
		burnIn.Trigger = undecided
	}
	return burnIn
}

// planBurnIn warns of the burn-in. If the apply may test the disks, it leaves raid_id unknown, which is where a pipeline
// looks for a host that loses its data. Call it after planPreparation. n is the node as the refresh saw it, or nil.
func planBurnIn(plan *bridge.PlanEditor, reader *bridge.Reader, planned app.HostPlan, n *node.Node) {
	want, after := planned.Spec, planned.Forecast.Seen.Node
	if planned.Permit.DiskTest {
		plan.Unknown("raid_id")
		warnOfDiskTest(reader, want.ID, n)
	}
	if total := plannedBurnInTime(planned); total > 0 && !reader.Unknown("burn_in") {
		// The summary is the same for all hosts, so that Terraform folds the warnings into one.
		reader.Diags.AddWarning("Hosts will run a burn-in", fmt.Sprintf("The tests of host %s take %s, and a boot of the deploy ramdisk for each. "+
			"No claim can take it until they have passed.", want.ID, shortDuration(total)))
	}
	warnOfFailedBurnIn(reader.Diags, after)
}

func warnOfDiskTest(reader *bridge.Reader, id spec.ID, n *node.Node) {
	const loss = " Everything on all of its disks is lost. The test may not reach every block, so this does not count as a full erase."
	subject := "Host " + id.String()
	if id.Name == "" || id.Namespace == "" {
		subject = "A host"
	}
	switch {
	case reader.Unknown("burn_in", "unpark_trigger"):
		reader.Diags.AddWarning(subject+" may have all its disks erased", "Whether burn_in tests its disks is known only during apply."+loss)
	case n != nil && n.HostRecord().Preparation.Job != nil:
		reader.Diags.AddWarning(subject+" may have all its disks erased", "An earlier apply was interrupted. burn_in.disk writes to the "+
			"disks, unless Ironic's history shows that the test has passed since."+loss)
	default:
		reader.Diags.AddWarning(subject+" will have all its disks erased", "burn_in.disk writes to them, unless another of its tests has failed."+loss)
	}
}

// plannedBurnInTime adds up the tests that the forecast runs.
func plannedBurnInTime(planned app.HostPlan) (total time.Duration) {
	for _, steps := range host.RequestedSteps(planned.Forecast) {
		total += steps.BurnIn.Duration()
	}
	return total
}

// warnOfFailedBurnIn warns of a failure that still keeps claims off the host. n is the node as the apply will leave it.
func warnOfFailedBurnIn(diags *diag.Diagnostics, n *node.Node) {
	if failure := bridge.Value(bridge.Value(n).Host).Preparation.BurnInFailure(); failure != "" {
		diags.AddWarning("Host "+n.Label()+" has failed its burn-in", failure+" "+node.BurnInAdvice)
	}
}
