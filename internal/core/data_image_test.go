package core

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testDataImage(name string) DataImage {
	return DataImage{Host: ID{"infra", "a"}, UID: "image-1", Manager: "web", URL: "http://images.example/" + name, Reboot: true}
}

// withDataImage is an installed host with an image attached, and that image.
func withDataImage() (DataImage, Observed) {
	_, node := installed()
	node.Interfaces = Settings{"management": "redfish"}
	want := testDataImage("old")
	node = Foresee(want.Goal(), Observed{Node: node, Drive: &Drive{Holds: NoMedium}}).Seen.Node
	want.HostUUID, want.Prior = nodeUUID, node.DataImage
	return want, Observed{Node: node, Drive: &Drive{Holds: DataMedium}}
}

// machine follows writes as the hardware would see them.
type machine struct {
	seen Observed
	// events are the power and media requests.
	events []string
}

func (m *machine) take(steps []Step) {
	for _, step := range steps {
		w := step.Action.(Write)
		switch w := w.(type) {
		case SetPower:
			m.events = append(m.events, string(w.Target))
		case InsertMedium:
			m.events = append(m.events, w.URL)
		case EjectMedium:
			m.events = append(m.events, "eject")
		}
		m.seen = Observed{Node: m.seen.Node.launched(w).settled(), Drive: driveAfter(m.seen.Drive, w)}
	}
}

func TestDataImageRebootsOnceAfterAKillAtAnyWrite(t *testing.T) {
	claim, _ := installed()
	existing, attached := withDataImage()
	empty := Observed{Node: attached.Node.launched(UpdateNode{ClearDataImage: true}), Drive: &Drive{Holds: NoMedium}}
	fresh, changed := testDataImage("new"), existing
	changed.URL = fresh.URL
	resumed := fresh
	resumed.UID, resumed.AdoptExisting = "image-2", true

	for name, c := range map[string]struct {
		from          Observed
		killed, again Goal
		whileOff      []string
	}{
		"create":                 {empty, fresh.Goal(), resumed.Goal(), []string{fresh.URL}},
		"change":                 {attached, changed.Goal(), changed.Goal(), []string{"eject", fresh.URL}},
		"drift":                  {Observed{Node: attached.Node, Drive: empty.Drive}, existing.Goal(), existing.Goal(), []string{existing.URL}},
		"lost record and medium": {empty, existing.Goal(), existing.Goal(), []string{existing.URL}},
		"destroy":                {attached, existing.RemovalGoal(), existing.RemovalGoal(), []string{"eject"}},
	} {
		steps := Foresee(c.killed, c.from).Steps
		for done := range len(steps) + 1 {
			t.Run(fmt.Sprintf("%s after %d writes", name, done), func(t *testing.T) {
				m := machine{seen: c.from}
				m.take(steps[:done])
				m.take(claim.Foresee(m.seen.Node).Steps) // the next apply reaches the claim first
				rest := Foresee(c.again, m.seen)
				require.Nil(t, rest.Failure)
				m.take(rest.Steps)

				assert.Equal(t, slices.Concat([]string{string(SoftPowerOff)}, c.whileOff, []string{string(PowerOn)}), m.events)
				assert.Equal(t, name == "destroy", m.seen.Node.DataImage == nil)
				assert.True(t, Foresee(c.again, m.seen).Idle())
			})
		}
	}
}

func TestDataImageWhereTheDriveCannotBeRead(t *testing.T) {
	want, seen := withDataImage()
	want.Reboot, seen.Drive = false, &Drive{}
	m := machine{seen: seen}
	m.take(Foresee(want.Goal(), seen).Steps)
	assert.Empty(t, m.events)

	claim, _ := installed()
	claim.Workload = testImage("2")
	m.seen.Node = claim.Foresee(m.seen.Node).Seen.Node
	assert.False(t, want.Attached(m.seen), "a rebuild is taken to empty the drive")
	m.take(Foresee(want.Goal(), m.seen).Steps)
	assert.Equal(t, []string{"eject", want.URL}, m.events)
}

func TestDataImageLeavesTheMachineAlone(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*DataImage, *Observed)
		refusal string
	}{
		"record lost":         {func(_ *DataImage, o *Observed) { o.Node.DataImage = nil }, ""},
		"reboot cleared":      {func(d *DataImage, _ *Observed) { d.Reboot = false }, ""},
		"first install_id":    {func(d *DataImage, _ *Observed) { d.InstallID = "install-1" }, ""},
		"drift when detached": {func(_ *DataImage, o *Observed) { o.Node.Host.Detached, o.Drive.Holds = true, NoMedium }, ""},
		"change when paused":  {func(d *DataImage, o *Observed) { o.Node.Host.Paused, d.URL = true, "http://new.example" }, "is paused"},
		"no power-off":        {func(_ *DataImage, o *Observed) { o.Node.DisablePowerOff, o.Drive.Holds = true, NoMedium }, "disable_power_off"},
		"another medium":      {func(_ *DataImage, o *Observed) { o.Drive.Holds = OtherMedium }, "not a data image"},
		"no drive":            {func(_ *DataImage, o *Observed) { o.Drive.Holds = NoDrive }, "no virtual media"},
		"live ISO":            {func(_ *DataImage, o *Observed) { o.Node.Claim.Installed.Workload.Format = LiveISO }, "live ISO"},
	} {
		t.Run(name, func(t *testing.T) {
			want, seen := withDataImage()
			c.change(&want, &seen)
			forecast, m := Foresee(want.Goal(), seen), machine{seen: seen}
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
	m.take(Foresee(want.Goal(), seen).Steps[:2])
	m.take([]Step{do("hold", AddTrait{Trait: holdTrait("fence")})})
	m.take(Foresee(want.Goal(), m.seen).Steps)
	assert.Equal(t, []string{string(SoftPowerOff), "eject", want.URL}, m.events)
}
