package core_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const rescueISO = "http://images.example/rescue.iso"

var rescueKinds = []node.RescueKind{node.RescueByISO, node.RescueByRamdisk}

func testRescue(kind node.RescueKind) rescue.Spec {
	want := rescue.Spec{Host: spec.ID{Namespace: "infra", Name: "a"}, UID: "rescue-1", Manager: "web", Kind: kind, Mode: spec.Soft}
	if kind == node.RescueByISO {
		want.ISOURL = rescueISO
	} else {
		want.Password = "open sesame"
	}
	return want
}

// patient is a machine that records what it boots.
type patient struct {
	seen   step.Observed
	device step.BootDevice
	medium string
	boots  []string
}

func newPatient() *patient {
	_, n := installed()
	n.Interfaces = spec.Settings{"management": "redfish", "rescue": "agent"}
	return &patient{seen: step.Observed{Node: n, Drive: &step.Drive{Medium: step.NoMedium}}, device: step.BootFromDisk}
}

func (p *patient) take(steps []step.Step) {
	for _, next := range steps {
		w := next.Action.(step.Write)
		switch w := w.(type) {
		case step.SetBootDevice:
			p.device = w.Device
		case step.InsertMedium:
			p.medium = w.URL
		case step.EjectMedium:
			p.medium = ""
		case step.SetState:
			p.boots = append(p.boots, map[node.Verb]string{node.BootRescue: "ramdisk", node.Unrescue: "disk"}[w.Verb])
		case step.SetPower:
			if w.Target == node.PowerOn && p.device == step.BootFromCD && p.medium != "" {
				p.boots = append(p.boots, p.medium)
			} else if w.Target == node.PowerOn {
				p.boots = append(p.boots, "disk")
			}
		}
		p.seen = step.Observed{Node: step.Finished(step.Accepted(p.seen.Node, w)), Drive: step.World{Node: p.seen.Node, Drive: p.seen.Drive}.After(w).Drive}
	}
}

func (p *patient) reach(t *testing.T, goal step.Goal) core.Forecast {
	t.Helper()
	forecast := core.Foresee(goal, p.seen)
	require.Nil(t, forecast.Failure)
	require.False(t, forecast.Effect().Erases())
	p.take(forecast.Steps)
	return forecast
}

// rescued puts the patient into rescue, and returns the rescue as its state has it.
func (p *patient) rescued(t *testing.T, kind node.RescueKind) rescue.Spec {
	want := testRescue(kind)
	p.reach(t, want.Goal())
	want.HostUUID, want.Prior, p.boots = nodeUUID, p.seen.Node.Rescue, nil
	require.True(t, want.Active(p.seen))
	return want
}

func rescueSystem(kind node.RescueKind) string {
	return map[node.RescueKind]string{node.RescueByISO: rescueISO, node.RescueByRamdisk: "ramdisk"}[kind]
}

func TestRescueBootsOnceAfterAKillAtAnyWrite(t *testing.T) {
	claim, _ := installed()
	for _, kind := range rescueKinds {
		for operation, prepare := range map[string]func(*patient) (killed, again step.Goal, boots string){
			"create": func(*patient) (step.Goal, step.Goal, string) {
				resumed := testRescue(kind)
				resumed.UID, resumed.AdoptExisting = "rescue-2", true
				return testRescue(kind).Goal(), resumed.Goal(), rescueSystem(kind)
			},
			"change": func(p *patient) (step.Goal, step.Goal, string) {
				want := p.rescued(t, kind)
				if kind == node.RescueByRamdisk {
					want.PasswordVersion = "2"
					return want.Goal(), want.Goal(), "ramdisk"
				}
				want.ISOURL += "2"
				return want.Goal(), want.Goal(), want.ISOURL
			},
			"drift": func(p *patient) (step.Goal, step.Goal, string) {
				want := p.rescued(t, kind)
				p.take([]step.Step{step.Do("by hand", step.SetPower{Target: node.PowerOff})})
				return want.Goal(), want.Goal(), rescueSystem(kind)
			},
			"destroy": func(p *patient) (step.Goal, step.Goal, string) {
				want := p.rescued(t, kind)
				return want.EndGoal(), want.EndGoal(), "disk"
			},
		} {
			start := newPatient()
			killed, again, boots := prepare(start)
			steps := core.Foresee(killed, start.seen).Steps
			for done := range len(steps) + 1 {
				t.Run(fmt.Sprintf("%s %s after %d writes", kind, operation, done), func(t *testing.T) {
					p := *start
					p.take(steps[:done])
					assert.True(t, claim.Foresee(p.seen.Node).Idle(), "the claim has something to do")
					p.reach(t, again)
					assert.Equal(t, []string{boots}, p.boots)
					assert.Equal(t, operation != "destroy", p.seen.Node.InRescue())
					assert.Equal(t, newPatient().seen.Node.Traits, p.seen.Node.Traits)
					assert.True(t, core.Foresee(again, p.seen).Idle())
				})
			}
		}
	}
}

func TestRescueCanBeGivenUpAfterAnyWrite(t *testing.T) {
	for _, kind := range rescueKinds {
		want := testRescue(kind)
		steps := core.Foresee(want.Goal(), newPatient().seen).Steps
		want.HostUUID = nodeUUID
		for done := range len(steps) + 1 {
			p := newPatient()
			p.take(steps[:done])
			armed := slices.ContainsFunc(steps[:done], func(s step.Step) bool { _, power := s.Action.(step.SetPower); return power }) ||
				p.seen.Node.Rescue != nil && p.seen.Node.Rescue.Armed
			p.boots = nil
			p.reach(t, want.EndGoal())
			assert.Equal(t, armed, slices.Equal(p.boots, []string{"disk"}), "%s after %d writes: %v", kind, done, p.boots)
			assert.Equal(t, []any{false, node.PowerOn, step.BootFromDisk, ""}, []any{p.seen.Node.InRescue(), p.seen.Node.Power, p.device, p.medium})
		}
	}
}

func TestClaimWaitsForItsRescueToEnd(t *testing.T) {
	for _, kind := range rescueKinds {
		p := newPatient()
		p.rescued(t, kind)
		claim, _ := installed()
		reinstall, reboot, protect := claim, claim, claim
		reinstall.Workload, reboot.Power.RebootTrigger, protect.Protected = testImage("2"), "1", true
		for _, goal := range []step.Goal{reinstall.Goal(), reboot.Goal(), claim.ReleaseGoal()} {
			forecast := core.Foresee(goal, p.seen)
			require.NotNil(t, forecast.Failure)
			assert.Contains(t, forecast.Failure.Reason, "is in rescue")
			assert.Empty(t, forecast.Steps)
		}
		// The same apply may destroy the rescue first, so the plan must show the erase.
		assert.Equal(t, step.ErasesRootDisk, reinstall.Foresee(p.seen.Node).Effect())
		assert.Equal(t, step.ErasesAllDisks, claim.ForeseeRelease(p.seen.Node).Effect())
		p.reach(t, protect.Goal())
		assert.True(t, p.seen.Node.Protected)
	}
}

func TestMemberInRescueIsUnavailable(t *testing.T) {
	for _, kind := range rescueKinds {
		p := newPatient()
		_, healthy := installed()
		mayGoDown := func() bool {
			return group.Judge(group.Peer{Node: healthy}, []group.Peer{{Node: p.seen.Node}}, 1).Granted()
		}
		want := testRescue(kind)
		begin := core.Foresee(want.Goal(), p.seen).Steps
		require.True(t, mayGoDown())
		for i := range begin {
			p.take(begin[i : i+1])
			assert.Equal(t, p.seen.Node.Rescue == nil, mayGoDown(), "%s after %q", kind, begin[i].Name)
		}
		want.HostUUID, want.Prior, p.boots = nodeUUID, p.seen.Node.Rescue, nil
		end := core.Foresee(want.EndGoal(), p.seen).Steps
		for i := range end {
			p.take(end[i : i+1])
			assert.False(t, mayGoDown() && len(p.boots) == 0, "%s after %q", kind, end[i].Name)
		}
		assert.True(t, mayGoDown())
	}
}

func TestFirstInstallThatNeverBecameReadyCanBeRescued(t *testing.T) {
	p := newPatient()
	claim, _ := installed()
	claim.Rollout = spec.Rollout{Ready: spec.ReadyCheck{TCP: "127.0.0.1:1"}}
	p.seen.Node.Claim.Unfinished, p.seen.Node.Traits = true, []string{node.TurnTrait("")}
	want := p.rescued(t, node.RescueByISO)
	assert.Equal(t, step.NoEffect, p.reach(t, claim.Goal()).Effect())
	assert.True(t, claim.Foresee(p.seen.Node).Idle())
	p.reach(t, want.EndGoal())
	assert.True(t, p.seen.Node.InTurn())
	assert.False(t, claim.Foresee(p.seen.Node).Idle(), "its readiness is still to be seen")
}

func TestRescueThatIsOverTouchesNoLaterSystem(t *testing.T) {
	for _, kind := range rescueKinds {
		for name, change := range map[string]func(*node.Node){
			"another claim": func(n *node.Node) {
				n.Claim.ID.Name, n.Claim.UID, n.Claim.Installed.ID, n.Rescue = "db", "uid-2", "install-9", nil
				n.InstanceUUID = n.Claim.ID.Binding()
			},
			"a clean reinstall":               func(n *node.Node) { n.Claim.Installed.ID, n.Rescue = "install-9", nil },
			"a rebuild by an earlier release": func(n *node.Node) { n.Claim.Installed.ID = "install-9" },
		} {
			t.Run(string(kind)+" and "+name, func(t *testing.T) {
				p := newPatient()
				want := p.rescued(t, kind)
				n := p.seen.Node
				change(n)
				n.State, n.DataImage, p.seen.Drive = node.Active, &node.DataImageRecord{UID: "theirs"}, &step.Drive{Medium: step.DataMedium}
				assert.False(t, n.InRescue() || want.Active(p.seen))
				update := p.reach(t, want.Goal())
				assert.True(t, update.Idle())
				assert.Contains(t, update.Notice, "The rescue is over")
				assert.Equal(t, step.NoEffect, p.reach(t, want.EndGoal()).Effect())
				assert.Equal(t, step.DataMedium, p.seen.Drive.Medium)
				assert.Nil(t, p.seen.Node.Rescue)
			})
		}
	}
}

func TestRescueRestoresALostRecordWithNoBoot(t *testing.T) {
	for _, kind := range rescueKinds {
		p := newPatient()
		want := p.rescued(t, kind)
		p.seen.Node.Rescue = nil
		p.reach(t, want.Goal())
		assert.True(t, want.On(p.seen.Node))
		assert.Empty(t, p.boots)
	}
}

func TestRescueAndPowerHolds(t *testing.T) {
	fence := hold.Spec{Host: spec.ID{Namespace: "infra", Name: "a"}, Key: "fence", Mode: spec.Soft}
	for _, kind := range rescueKinds {
		p := newPatient()
		p.reach(t, fence.Goal())
		assert.Contains(t, core.Foresee(testRescue(kind).Goal(), p.seen).Failure.Reason, "keep the host off")

		p = newPatient()
		want := p.rescued(t, kind)
		p.reach(t, fence.Goal())
		assert.True(t, p.reach(t, want.Goal()).Idle())
		held := *p
		p.reach(t, fence.LiftGoal())
		p.reach(t, want.Goal())
		assert.Equal(t, []string{rescueSystem(kind)}, p.boots, "the broken system must not boot in between")

		if kind == node.RescueByRamdisk {
			assert.Contains(t, core.Foresee(want.EndGoal(), held.seen).Failure.Reason, "keep the host off")
			continue
		}
		held.reach(t, want.EndGoal())
		assert.Empty(t, held.boots)
		held.reach(t, fence.LiftGoal())
		assert.Equal(t, []string{"disk"}, held.boots)
	}
}

func TestRescueSharesTheDriveWithADataImage(t *testing.T) {
	for _, c := range []struct {
		url       string
		destroyed bool
		restored  bool
	}{{"plain", false, true}, {"signed?signature=1", false, false}, {"plain", true, false}} {
		p, image := newPatient(), testDataImage(c.url)
		p.reach(t, image.Goal())
		image.HostUUID, image.Prior = nodeUUID, p.seen.Node.DataImage
		want := p.rescued(t, node.RescueByISO)
		assert.False(t, image.Attached(p.seen))
		assert.True(t, p.reach(t, image.Goal()).Idle())
		changed := image
		changed.URL = "http://images.example/other"
		assert.Contains(t, core.Foresee(changed.Goal(), p.seen).Failure.Reason, "is in rescue")
		if c.destroyed {
			p.reach(t, image.RemovalGoal())
		}
		assert.Equal(t, rescueISO, p.medium)

		p.reach(t, want.EndGoal())
		assert.Equal(t, []string{"disk"}, p.boots)
		assert.Equal(t, c.restored, p.medium == image.URL)
		assert.Equal(t, c.restored, image.Attached(p.seen))
	}
}

func TestRescueChecksBeforeItWrites(t *testing.T) {
	for reason, c := range map[string]struct {
		kind   node.RescueKind
		change func(*step.Observed)
	}{
		"is not provisioned":     {node.RescueByISO, func(o *step.Observed) { o.Node.State = node.DeployFailed }},
		"no virtual media":       {node.RescueByISO, func(o *step.Observed) { o.Node.Interfaces["management"] = "ipmitool" }},
		"holds a medium":         {node.RescueByISO, func(o *step.Observed) { o.Drive.Medium = step.DataMedium }},
		"disable_power_off":      {node.RescueByISO, func(o *step.Observed) { o.Node.DisablePowerOff = true }},
		"live ISO":               {node.RescueByISO, func(o *step.Observed) { o.Node.Claim.Installed.Workload.Format = spec.LiveISO }},
		"in rescue already":      {node.RescueByISO, func(o *step.Observed) { o.Node.Rescue = &node.RescueRecord{UID: "other", Manager: "ops"} }},
		"no-rescue":              {node.RescueByRamdisk, func(o *step.Observed) { o.Node.Interfaces["rescue"] = "no-rescue" }},
		"lacks a kernel":         {node.RescueByRamdisk, func(o *step.Observed) { o.RescueCheck = &step.RescueCheck{Problem: "lacks a kernel"} }},
		"Ironic's own client":    {node.RescueByRamdisk, func(o *step.Observed) { o.Node.State = node.Rescue }},
		"is paused":              {node.RescueByRamdisk, func(o *step.Observed) { o.Node.Host.Paused = true }},
		"reinstall or release":   {node.RescueByRamdisk, func(o *step.Observed) { o.Node.Traits = []string{node.ReleaseTrait("uid-1")} }},
		"firmware is unfinished": {node.RescueByRamdisk, func(o *step.Observed) { o.Node.State = node.ServiceFailed }},
	} {
		p := newPatient()
		c.change(&p.seen)
		forecast := core.Foresee(testRescue(c.kind).Goal(), p.seen)
		require.NotNil(t, forecast.Failure, reason)
		assert.Contains(t, forecast.Failure.Reason, reason)
		assert.Empty(t, forecast.Steps, reason)
	}
}

func TestRescueOfADetachedHostIsOnlyForgotten(t *testing.T) {
	p := newPatient()
	want := p.rescued(t, node.RescueByISO)
	p.seen.Node.Host.Detached = true
	end := p.reach(t, want.EndGoal())
	assert.Contains(t, end.Notice, "may still boot the rescue system")
	assert.Equal(t, rescueISO, p.medium)
	assert.Nil(t, p.seen.Node.Rescue)
}

func TestARescueWhoseRamdiskNeverCallsBackCanBeAborted(t *testing.T) {
	abort := step.SetState{Verb: node.Abort}
	assert.False(t, step.EffectOf(abort, &node.Node{State: node.RescueWait}).Erases(), "a rescue has no permit to erase")
}

func TestOfTwoCreatesOfOneHoldOnlyOneGoesOn(t *testing.T) {
	_, n := installed()
	holds := []hold.Spec{{Key: "fence", UID: "1"}, {Key: "fence", UID: "2"}}
	runs := []step.Run{step.Run{}.Clone(), step.Run{}.Clone()}
	take := func(i int, seen *node.Node) step.Step {
		next := hold.Next(holds[i], step.Observed{Node: seen, Run: runs[i]})
		if w, writes := next.Action.(step.Write); writes {
			runs[i].Tried[next.Key]++
			n = step.Accepted(n, w)
		}
		return next
	}
	unmarked := n
	take(0, unmarked)
	take(1, unmarked)

	assert.Equal(t, step.Wait{}, take(0, n).Action)
	assert.IsType(t, step.RemoveTrait{}, take(1, n).Action)
	assert.True(t, take(1, n).Failed())
	assert.Equal(t, step.AddTrait{Trait: node.HoldTrait("fence")}, take(0, n).Action)
}
