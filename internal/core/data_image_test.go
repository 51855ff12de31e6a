package core_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func testDataImage(name string) dataimage.Spec {
	return dataimage.Spec{Host: spec.ID{Namespace: "infra", Name: "a"}, UID: "image-1", Manager: "web", URL: "http://images.example/" + name, Reboot: true}
}

// withDataImage is an installed host with an image attached, and that image.
func withDataImage() (dataimage.Spec, step.Observed) {
	_, node := installed()
	node.Interfaces = spec.Settings{"management": "redfish"}
	want := testDataImage("old")
	node = core.Foresee(want.Goal(), step.Observed{Node: node, Drive: &step.Drive{Medium: step.NoMedium}}).Seen.Node
	want.HostUUID, want.Prior = nodeUUID, node.DataImage
	return want, step.Observed{Node: node, Drive: &step.Drive{Medium: step.DataMedium}}
}

// machine follows writes as the hardware would see them.
type machine struct {
	seen step.Observed
	// events are the power and media requests.
	events []string
}

func (m *machine) take(steps []step.Step) {
	for _, next := range steps {
		w := next.Action.(step.Write)
		switch w := w.(type) {
		case step.SetPower:
			m.events = append(m.events, string(w.Target))
		case step.InsertMedium:
			m.events = append(m.events, w.URL)
		case step.EjectMedium:
			m.events = append(m.events, "eject")
		}
		m.seen = step.Observed{Node: step.Finished(step.Accepted(m.seen.Node, w)), Drive: step.World{Node: m.seen.Node, Drive: m.seen.Drive}.After(w).Drive}
	}
}

func TestDataImageRebootsOnceAfterAKillAtAnyWrite(t *testing.T) {
	claim, _ := installed()
	existing, attached := withDataImage()
	empty := step.Observed{Node: step.Accepted(attached.Node, step.UpdateNode{ClearDataImage: true}), Drive: &step.Drive{Medium: step.NoMedium}}
	fresh, changed := testDataImage("new"), existing
	changed.URL = fresh.URL
	resumed := fresh
	resumed.UID, resumed.AdoptExisting = "image-2", true

	for name, c := range map[string]struct {
		from          step.Observed
		killed, again step.Goal
		whileOff      []string
	}{
		"create":                 {empty, fresh.Goal(), resumed.Goal(), []string{fresh.URL}},
		"change":                 {attached, changed.Goal(), changed.Goal(), []string{"eject", fresh.URL}},
		"drift":                  {step.Observed{Node: attached.Node, Drive: empty.Drive}, existing.Goal(), existing.Goal(), []string{existing.URL}},
		"lost record and medium": {empty, existing.Goal(), existing.Goal(), []string{existing.URL}},
		"destroy":                {attached, existing.RemovalGoal(), existing.RemovalGoal(), []string{"eject"}},
	} {
		steps := core.Foresee(c.killed, c.from).Steps
		for done := range len(steps) + 1 {
			t.Run(fmt.Sprintf("%s after %d writes", name, done), func(t *testing.T) {
				m := machine{seen: c.from}
				m.take(steps[:done])
				m.take(claim.Foresee(m.seen.Node).Steps) // the next apply reaches the claim first
				rest := core.Foresee(c.again, m.seen)
				require.Nil(t, rest.Failure)
				m.take(rest.Steps)

				assert.Equal(t, slices.Concat([]string{string(node.SoftPowerOff)}, c.whileOff, []string{string(node.PowerOn)}), m.events)
				assert.Equal(t, name == "destroy", m.seen.Node.DataImage == nil)
				assert.True(t, core.Foresee(c.again, m.seen).Idle())
			})
		}
	}
}

func TestDataImageWhereTheDriveCannotBeRead(t *testing.T) {
	want, seen := withDataImage()
	want.Reboot, seen.Drive = false, &step.Drive{}
	m := machine{seen: seen}
	m.take(core.Foresee(want.Goal(), seen).Steps)
	assert.Empty(t, m.events)

	claim, _ := installed()
	claim.Workload = testImage("2")
	m.seen.Node = claim.Foresee(m.seen.Node).Seen.Node
	assert.False(t, want.Attached(m.seen), "a rebuild is taken to empty the drive")
	m.take(core.Foresee(want.Goal(), m.seen).Steps)
	assert.Equal(t, []string{"eject", want.URL}, m.events)
}

func TestDataImageLeavesTheMachineAlone(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*dataimage.Spec, *step.Observed)
		refusal string
	}{
		"record lost":         {func(_ *dataimage.Spec, o *step.Observed) { o.Node.DataImage = nil }, ""},
		"reboot cleared":      {func(d *dataimage.Spec, _ *step.Observed) { d.Reboot = false }, ""},
		"first install_id":    {func(d *dataimage.Spec, _ *step.Observed) { d.InstallID = "install-1" }, ""},
		"drift when detached": {func(_ *dataimage.Spec, o *step.Observed) { o.Node.Host.Detached, o.Drive.Medium = true, step.NoMedium }, ""},
		"change when paused":  {func(d *dataimage.Spec, o *step.Observed) { o.Node.Host.Paused, d.URL = true, "http://new.example" }, "is paused"},
		"no power-off": {func(_ *dataimage.Spec, o *step.Observed) {
			o.Node.DisablePowerOff, o.Drive.Medium = true, step.NoMedium
		}, "disable_power_off"},
		"another medium": {func(_ *dataimage.Spec, o *step.Observed) { o.Drive.Medium = step.OtherMedium }, "not a data image"},
		"no drive":       {func(_ *dataimage.Spec, o *step.Observed) { o.Drive.Medium = step.NoDrive }, "no virtual media"},
		"live ISO":       {func(_ *dataimage.Spec, o *step.Observed) { o.Node.Claim.Installed.Workload.Format = spec.LiveISO }, "live ISO"},
	} {
		t.Run(name, func(t *testing.T) {
			want, seen := withDataImage()
			c.change(&want, &seen)
			forecast, m := core.Foresee(want.Goal(), seen), machine{seen: seen}
			m.take(forecast.Steps)
			assert.Empty(t, m.events)
			if c.refusal == "" {
				assert.Nil(t, forecast.Failure)
			} else {
				require.NotNil(t, forecast.Failure)
				assert.Contains(t, forecast.Failure.Reason, c.refusal)
			}
		})
	}
}

func TestDataImageDoesNotPowerOnAHeldHost(t *testing.T) {
	want, seen := withDataImage()
	want.URL = "http://images.example/new"
	m := machine{seen: seen}
	m.take(core.Foresee(want.Goal(), seen).Steps[:2])
	m.take([]step.Step{step.Do("hold", step.AddTrait{Trait: node.HoldTrait("fence")})})
	m.take(core.Foresee(want.Goal(), m.seen).Steps)
	assert.Equal(t, []string{string(node.SoftPowerOff), "eject", want.URL}, m.events)
}
