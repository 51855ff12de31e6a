package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// Forecast is what a run would do if every step succeeded.
type Forecast struct {
	Outcome
	// Failure is where the run would stop, if it would.
	Failure *Failure
	// NeedsHost says that a claim would go on to choose a host, which a forecast cannot follow.
	NeedsHost bool
}

// Foresee runs a goal against a model of the observed node. It contacts nothing, so a plan made again at apply
// comes out the same.
func Foresee(goal Goal, seen Observed) Forecast {
	model := newOptimist(seen)
	outcome, failure := (&Reconciler{Ironic: model}).resume(context.Background(), goal, &seen)
	if model.askedForFleet {
		return Forecast{Outcome: outcome, NeedsHost: true}
	}
	return Forecast{Outcome: outcome, Failure: failure}
}

// Idle reports whether apply would have nothing to do.
func (f Forecast) Idle() bool { return len(f.Steps) == 0 && f.Failure == nil && !f.NeedsHost }

// Effect is the gravest effect of any step.
func (f Forecast) Effect() Effect {
	gravest := NoEffect
	for _, step := range f.Steps {
		gravest = max(gravest, step.Effect)
	}
	return gravest
}

// optimist is an Ironic in which everything works, at once.
type optimist struct {
	node          *Node
	ports         []Port
	directory     *Directory
	drive         *Drive
	bios          *BIOSConfig
	askedForFleet bool
}

func newOptimist(seen Observed) *optimist {
	model := &optimist{node: seen.Node, directory: seen.Directory, drive: cmp.Or(seen.Drive, &Drive{}), bios: cmp.Or(seen.BIOS, &BIOSConfig{})}
	if seen.Ports != nil {
		model.ports = *seen.Ports
	}
	return model
}

func (m *optimist) Answer(_ context.Context, q Question, seen *Observed) error {
	switch q.(type) {
	case ReadNode:
		seen.Node = m.node
	case ListFleet:
		m.askedForFleet = true
		return errors.New("a forecast knows one node only")
	case ListPorts:
		seen.Ports = new(slices.Clone(m.ports))
	case ReadInventory:
		seen.Inventory = &Inventory{}
	case CheckBMC:
		seen.BMC = &BMCCheck{}
	case ReadDrive:
		seen.Drive = m.drive
	case ReadBIOS:
		seen.BIOS = m.bios
	case ReadDriver:
		seen.Driver = &Driver{Assumed: true, Enabled: map[string][]string{"inspect": slices.Concat(agentInspectors, fastInspectors)}}
	case ReadDirectory:
		seen.Directory = m.directory
		if m.directory == nil {
			id, _ := m.node.ID()
			seen.Directory = &Directory{Policies: []Policy{{ID: id, Claims: &Admission{}, AllowsDetached: true}}}
		}
	}
	return nil
}

func (m *optimist) Write(_ context.Context, _ *Node, w Write) (*Node, error) {
	m.node, m.ports = m.node.launched(w), portsAfter(m.ports, w)
	m.drive, m.bios = driveAfter(m.drive, w), m.bios.after(w)
	return m.node, nil
}

func (m *optimist) Await(context.Context, string) (*Node, time.Duration, error) {
	if m.node != nil {
		m.node = m.node.settled()
	}
	return m.node, time.Hour, nil
}
