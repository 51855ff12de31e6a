package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Forecast is what a run would do if every step succeeded.
type Forecast struct {
	Outcome
	// Failure is where the run would stop, if it would.
	Failure *step.Failure
	// NeedsHost says that a claim would go on to choose a host, which a forecast cannot follow.
	NeedsHost bool
}

// Foresee runs a goal against a model of the observed node. It contacts nothing, so a plan made again at apply
// comes out the same.
func Foresee(goal step.Goal, seen step.Observed) Forecast {
	model := NewModel(seen)
	goal.Aftermath, goal.UID = nil, "" // nothing has happened yet, and nobody asks a forecast whether it lives
	x := newRun(&Reconciler{Ironic: model}, goal, seen)
	x.lookedAhead, x.runner = true, model
	outcome, failure := x.finish(context.Background())
	if model.askedForFleet {
		return Forecast{Outcome: outcome, NeedsHost: true}
	}
	return Forecast{Outcome: outcome, Failure: failure}
}

// Idle reports whether apply would have nothing to do.
func (f Forecast) Idle() bool { return len(f.Steps) == 0 && f.Failure == nil && !f.NeedsHost }

// maxModelCalls ends a forecast whose decisions go round in a circle. The longest real one takes about a hundred.
const maxModelCalls = 5000

// Model is an Ironic with one node, in which every legal request works at once.
type Model struct {
	step.World
	registry      *spec.Registry
	askedForFleet bool
	calls         int
}

func (m *Model) count() error {
	if m.calls++; m.calls > maxModelCalls {
		return errors.New("the forecast does not end, which is a fault of the provider's")
	}
	return nil
}

// NewModel starts from what has been observed.
func NewModel(seen step.Observed) *Model {
	model := &Model{registry: seen.Registry}
	model.Node, model.Drive, model.BIOS = seen.Node, cmp.Or(seen.Drive, &step.Drive{}), cmp.Or(seen.BIOS, &spec.BIOSConfig{})
	// A flash that is under way, or whose result has not been read, is taken to succeed.
	model.Firmware = seen.Firmware.After(nil)
	if n := seen.Node; n != nil && (n.Busy() || seen.Firmware == nil) {
		model.Firmware = seen.Firmware.After(n.AnnouncedFlashes())
	}
	if seen.Ports != nil {
		model.Ports = *seen.Ports
	}
	if seen.PortGroups != nil {
		model.PortGroups = *seen.PortGroups
	}
	if seen.VIFs != nil {
		model.VIFs = *seen.VIFs
	} else if seen.Node != nil {
		model.VIFs = seen.Node.BoundClaim().VIFs
	}
	return model
}

// Answer implements Ironic.
func (m *Model) Answer(_ context.Context, q step.Question, seen *step.Observed) error {
	switch q := q.(type) {
	case step.FindBinding:
		if m.Node != nil && m.Node.HasBinding(q.InstanceUUID) {
			seen.Node = m.Node
		}
	case step.ReadNode:
		seen.Node = m.Node
	case step.ListFleet:
		m.askedForFleet = true
		return errors.New("a forecast knows one node only")
	case step.FindTwins:
		seen.Twins = &step.Twins{Of: q}
	case step.FindAddresses:
		seen.AddressUses = &step.AddressUses{Of: q}
	case step.ListPorts:
		seen.Ports = new(slices.Clone(m.Ports))
	case step.ListPortGroups:
		seen.PortGroups = new(slices.Clone(m.PortGroups))
	case step.ListVIFs:
		seen.VIFs = new(slices.Clone(m.VIFs))
	case step.CheckNeutron:
		seen.Neutron = &step.NeutronCheck{}
	case step.ReadInventory:
		seen.Inventory = &step.Inventory{}
	case step.CheckBMC:
		seen.BMC = &step.BMCCheck{}
	case step.ReadHistory:
		seen.History = &step.History{}
	case step.ReadIdentity:
		seen.Identity = &step.Identity{System: m.Node.HostRecord().System}
	case step.CheckRescue:
		seen.RescueCheck = &step.RescueCheck{}
	case step.CheckImage:
		seen.Image = &step.ImageCheck{}
	case step.FindMACs:
		seen.MACOwners = step.MACOwners{}
	case step.ReadDrive:
		seen.Drive = m.Drive
	case step.ReadBIOS:
		seen.BIOS = m.BIOS
	case step.ReadFirmware:
		seen.Firmware = m.Firmware
	case step.ReadDriver:
		seen.Driver = &step.Driver{Assumed: true, Enabled: map[string][]string{"inspect": slices.Concat(node.AgentInspectors, node.FastInspectors)}}
	case step.ReadRegistry:
		seen.Registry = m.registry
		if m.registry == nil {
			id, _ := m.Node.ID()
			seen.Registry = &spec.Registry{Policies: []spec.Policy{{ID: id, Claims: &spec.Admission{}, AllowsDetached: true}}}
		}
	default:
		return fmt.Errorf("the forecast has no answer to %T, which is a fault of the provider's", q)
	}
	return m.count()
}

// Write implements Ironic.
func (m *Model) Write(_ context.Context, _ *node.Node, w step.Write) (*node.Node, error) {
	if err := cmp.Or(m.count(), step.Refusal(m.Node, w)); err != nil {
		return nil, err
	}
	m.World = m.After(w)
	return m.Node, nil
}

// Await implements Ironic.
func (m *Model) Await(context.Context, string) (*node.Node, time.Duration, error) {
	if m.Node != nil {
		m.Node = step.Finished(m.Node)
	}
	return m.Node, time.Hour, m.count()
}
