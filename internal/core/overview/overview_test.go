package overview

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

var noon = time.Date(2026, time.May, 1, 12, 0, 0, 0, time.UTC)

func at(sinceNoon time.Duration) node.Instant {
	return node.Instant(noon.Add(sinceNoon).Format(time.RFC3339))
}

type change = func(*node.Node)

func free(name string, changes ...change) *node.Node {
	n := &node.Node{
		UUID: "uuid-" + name, Name: "infra~" + name, State: node.Manageable, Power: node.PowerOff, StateChangedAt: at(-time.Minute),
		Host: &node.HostRecord{Manager: "test", Registered: true},
	}
	for _, apply := range changes {
		apply(n)
	}
	return n
}

// member runs the image "old", for a claim of the same name in the group web.
func member(name string, changes ...change) *node.Node {
	return free(name, append([]change{func(n *node.Node) {
		n.Claim = &node.ClaimRecord{
			ID: spec.ID{Namespace: "shop", Name: name}, UID: "uid-" + name, Installed: &node.Install{ID: "1", Identity: "old"},
			Rollout: spec.Rollout{Group: spec.Group{Name: "web", MaxUnavailable: 1}},
		}
		n.State, n.Power, n.InstanceUUID = node.Active, node.PowerOn, n.Claim.Binding()
	}}, changes...)...)
}

func inTurn(n *node.Node)   { n.Traits = append(n.Traits, node.TurnTrait("web")) }
func unproven(n *node.Node) { n.Traits = append(n.Traits, node.UnprovenTrait) }
func drained(n *node.Node)  { n.Claim.Rollout.Drain.Timeout = time.Minute }
func renewed(n *node.Node)  { n.Claim.Installed = &node.Install{ID: "2", Identity: "new"} }

// writingSince is an install whose agent began at that time, and has just sent a heartbeat.
func writingSince(sinceNoon time.Duration) change {
	return func(n *node.Node) {
		n.State, n.Step.Name, n.AgentRuns, n.Receipts.Deploy, n.StateChangedAt = node.DeployWait, node.WriteImageStep, true, at(sinceNoon), at(0)
	}
}

// burningIn is a test of the memory that began three hours ago, and is set to last five.
func burningIn(n *node.Node) {
	n.State, n.Step.Name, n.AgentRuns, n.Receipts.Clean = node.CleanWait, "deploy.burnin_memory", true, at(-3*time.Hour)
	n.CleanWork = node.CleanWork{BurnIn: spec.MemoryPart, Running: true}
	n.Host.Preparation.Job = &node.Job{Kind: node.JobBurnIn, BurnIn: node.BurnInJob{BurnInTest: spec.BurnInTest{Part: spec.MemoryPart, Seconds: 5 * 3600}}}
}

func failedBurnIn(n *node.Node) {
	p := &n.Host.Preparation
	p.BurnIn.Tests = []spec.BurnInTest{{Part: spec.MemoryPart, Seconds: 60}}
	p.BurnInResults = []node.BurnInResult{{Part: spec.MemoryPart, Digest: p.BurnIn.Digest(spec.MemoryPart), Failure: "a bit flipped"}}
}

func TestABurnInWaitsAndThenLastsAsLongAsItIsSetTo(t *testing.T) {
	host := Describe(free("a", failedBurnIn, func(n *node.Node) { n.Host.Preparation.BurnIn.Trigger = "repaired" }), "", noon)
	assert.Equal(t, []string{"burn-in"}, host.Waits)
	assert.Empty(t, host.Problems)

	work := look(&Tracker{}, 0, free("a", burningIn)).Busy[0]
	assert.Equal(t, BurningIn, work.Activity)
	assert.Equal(t, &Estimate{noon.Add(-3 * time.Hour), noon.Add(2 * time.Hour), BySetting}, work.Estimate)
}

func TestWhoNeedsAPerson(t *testing.T) {
	redeployed := func(n *node.Node) { n.Claim.Installed.Result.Receipt, n.Receipts.Deploy = at(-time.Hour), at(0) }
	longAgo := func(n *node.Node) { n.StateChangedAt = at(-3 * time.Hour) }
	for name, test := range map[string]struct {
		node *node.Node
		want string
	}{
		"a free host":                        {free("a", longAgo), ""},
		"a running system":                   {member("a", longAgo), ""},
		"a long burn-in":                     {free("a", burningIn), ""},
		"a cordoned host":                    {free("a", func(n *node.Node) { n.Host.Cordoned = true }), ""},
		"hardware that is not inspected yet": {free("a", func(n *node.Node) { n.Host.Expect.MinCPUs, n.Host.Inspection.Due = 8, true }), ""},
		"an erase that waits":                {member("a", func(n *node.Node) { n.Host.Erase.Due = "1" }), ""},
		"an install":                         {member("a", writingSince(-10*time.Minute)), ""},
		"a system that is meant to be off":   {member("a", func(n *node.Node) { n.Power, n.Claim.Power.Online = node.PowerOff, new(false) }), ""},
		"another tool's failure":             {free("a", func(n *node.Node) { n.Host, n.State = nil, node.DeployFailed }), ""},

		"an install that hangs":    {member("a", writingSince(-3*time.Hour)), `at step "deploy.write_image", since 2026-05-01T09:00:00Z`},
		"a failed cleaning":        {free("a", func(n *node.Node) { n.State, n.LastError = node.CleanFailed, "disk frozen" }), "disk frozen"},
		"a failed burn-in":         {free("a", failedBurnIn), "a bit flipped. No claim takes the host"},
		"a replaced system":        {member("a", redeployed), "Somebody has replaced"},
		"a parked host":            {free("a", func(n *node.Node) { n.Host.Parked = node.ParkedAfterLoss }), "somebody's data"},
		"an abandoned host":        {free("a", func(n *node.Node) { n.Traits = []string{node.ReleaseFailedTrait} }), "has abandoned it"},
		"somebody's maintenance":   {free("a", func(n *node.Node) { n.Maintenance, n.MaintenanceReason, n.Maintainer = true, "fan", node.BySomebody }), "fan"},
		"a critical BMC":           {member("a", func(n *node.Node) { n.Health = node.HealthCritical }), "health Critical"},
		"a system that went off":   {member("a", func(n *node.Node) { n.Power, n.Claim.Power.Online = node.PowerOff, new(true) }), "it is off"},
		"a member that never came": {member("a", inTurn, unproven, longAgo), "has not been seen ready"},
		"an unreadable record":     {free("a", func(n *node.Node) { n.Host, n.Unreadable = nil, "from a newer version" }), "newer version"},
		"a machine in doubt":       {free("a", func(n *node.Node) { n.Host.Unidentified = "digest" }), "new address"},
		"too few CPUs":             {free("a", func(n *node.Node) { n.Host.Expect.MinCPUs, n.Host.Hardware = 8, &spec.Hardware{} }), "No new claim takes the host"},
	} {
		problems := Describe(test.node, "", noon).Problems
		if test.want == "" {
			assert.Empty(t, problems, name)
		} else if assert.Len(t, problems, 1, name) {
			assert.Contains(t, problems[0], test.want, name)
		}
	}
}

func TestAHostOnStandbyIsAtRestAndNeedsNobody(t *testing.T) {
	n := free("a", func(n *node.Node) { n.StateChangedAt = at(-3 * time.Hour) }, func(n *node.Node) { n.Host.Standby, n.Power, n.AgentRuns = true, node.PowerOn, true })
	host := Describe(n, "", noon)
	assert.Equal(t, []string{"on standby"}, host.Marks)
	assert.Empty(t, host.Activity)
	assert.Empty(t, host.Problems)

	n.Power, n.AgentRuns = node.PowerOff, false
	assert.Empty(t, Describe(n, "", noon).Marks)
}

func TestWhatIsNotKnownIsShownAsUnknown(t *testing.T) {
	host := Describe(free("a", func(n *node.Node) { n.Maintenance = true }), "", noon)
	assert.Equal(t, []string{Unknown, Unknown, Unknown}, []string{host.Power, host.Health, host.Disks})
	assert.Equal(t, "data", Describe(member("a"), "", noon).Disks)
}

func TestAProvenEraseNamesTheDisksThatItLeftOut(t *testing.T) {
	skipping := func(n *node.Node) { n.Properties = map[string]string{spec.SkipDisksProperty: `[{"serial": "S4EV"}]`} }
	erased := func(n *node.Node) { n.Traits = append(n.Traits, n.NoteOfErase(spec.CleanFull).Trait()) }

	host := Describe(free("a", skipping, erased), "", noon)
	assert.Equal(t, "erased", host.Disks)
	assert.Regexp(t, "S4EV", host.SkippedDisks)
	assert.Empty(t, Describe(free("a", erased), "", noon).SkippedDisks)
	assert.Empty(t, Describe(free("a", skipping), "", noon).SkippedDisks, "no erase is proven")
	assert.Equal(t, Unknown, Describe(free("a", erased, skipping), "", noon).Disks, "the erase had other disks to skip")
}

func TestAFilterChoosesByEitherNamespaceAndByLabel(t *testing.T) {
	labelled, foreign := member("a", func(n *node.Node) { n.Host.Labels = map[string]string{"rack": "r1"} }), &node.Node{Name: "other"}
	assert.True(t, Filter{Namespace: "infra"}.Chooses(labelled))
	assert.True(t, Filter{Namespace: "shop", Labels: labels.Set{"rack": "r1"}.AsSelector()}.Chooses(labelled))
	assert.False(t, Filter{Namespace: "shop"}.Chooses(free("b")))
	assert.False(t, Filter{Labels: labels.Set{"rack": "r2"}.AsSelector()}.Chooses(labelled))
	assert.False(t, Filter{}.Chooses(foreign))
	assert.True(t, Filter{Unmanaged: true}.Chooses(foreign))
}

func TestNamesSortAsPeopleCount(t *testing.T) {
	names := []string{"r10n1", "r2n10", "r2n2", "r2"}
	slices.SortFunc(names, CompareNames)
	assert.Equal(t, []string{"r2", "r2n2", "r2n10", "r10n1"}, names)
}

func look(tracker *Tracker, sinceNoon time.Duration, fleet ...*node.Node) Frame {
	tracker.Observe(fleet, noon.Add(sinceNoon))
	return tracker.Frame(noon.Add(sinceNoon))
}

func activities(frame Frame) string {
	var said []string
	for _, work := range frame.Busy {
		said = append(said, strings.TrimPrefix(work.Host, "infra/")+" "+string(work.Activity))
	}
	return strings.Join(said, ", ")
}

func TestARolloutIsFollowedFromTurnToTurn(t *testing.T) {
	tracker := &Tracker{}
	assert.Empty(t, activities(look(tracker, 0, member("a"), member("b"), member("c", renewed))))

	frame := look(tracker, time.Second, member("a", inTurn, drained), member("b"), member("c", renewed))
	assert.Equal(t, "a draining, b awaiting turn", activities(frame))
	assert.Equal(t, []Group{{Group: "shop/web", Members: 3, MaxUnavailable: 1, Unavailable: []string{"a"}}}, frame.Groups)

	frame = look(tracker, time.Minute, member("a", inTurn, unproven, writingSince(0)), member("b"), member("c", renewed))
	assert.Equal(t, "a installing, b awaiting turn", activities(frame))
	assert.Equal(t, node.WriteImageStep, frame.Busy[0].Step)
	assert.Nil(t, frame.Busy[0].Estimate)

	assert.Equal(t, "a awaiting check, b awaiting turn",
		activities(look(tracker, 6*time.Minute, member("a", inTurn, unproven, renewed), member("b"), member("c", renewed))))

	frame = look(tracker, 7*time.Minute, member("a", renewed), member("b", inTurn, unproven, writingSince(0)), member("c", renewed))
	assert.Equal(t, "b installing", activities(frame))
	assert.Equal(t, &Estimate{noon.Add(7 * time.Minute), noon.Add(12 * time.Minute), ByOtherHosts}, frame.Busy[0].Estimate)

	assert.Empty(t, look(tracker, 12*time.Minute, member("a", renewed), member("b", renewed), member("c", renewed)).Groups[0].Unavailable)
}

func TestHeartbeatsDoNotResetTheTimeInAStep(t *testing.T) {
	tracker, n := &Tracker{}, member("a", writingSince(-10*time.Minute))
	for _, sinceNoon := range []time.Duration{0, time.Minute} {
		n.StateChangedAt = at(sinceNoon)
		work := look(tracker, sinceNoon, n).Busy[0]
		assert.Equal(t, noon.Add(-10*time.Minute), work.Since)
		assert.True(t, work.SinceOrEarlier)
	}
	n.Step.Name = "deploy.prepare_instance_boot"
	work := look(tracker, 2*time.Minute, n).Busy[0]
	assert.Equal(t, noon.Add(2*time.Minute), work.Since)
	assert.False(t, work.SinceOrEarlier)
}

func TestAnEstimateIsTheMedianOfTheHostsEarlierJobs(t *testing.T) {
	tracker, n := &Tracker{}, member("a", writingSince(-time.Minute))
	look(tracker, 0, n, free("b"))
	require.Equal(t, []*node.Node{n}, tracker.WantsHistory())
	took := func(activity Activity, minutes time.Duration) Job {
		return Job{activity, at(-24 * time.Hour), at(-24*time.Hour + minutes*time.Minute)}
	}
	tracker.Learn(n, []Job{took(Installing, 9), took(Installing, 50), took(Erasing, 300), took(Installing, 10), {Activity: Installing, Began: at(-4 * time.Minute)}})
	assert.Empty(t, tracker.WantsHistory())
	estimate := tracker.Frame(noon).Busy[0].Estimate
	require.Equal(t, &Estimate{noon.Add(-4 * time.Minute), noon.Add(6 * time.Minute), ByHistory}, estimate)
	assert.InDelta(t, 0.4, estimate.Share(noon), 0.001)
	assert.Less(t, estimate.Share(noon.Add(time.Hour)), 1.0)
}
