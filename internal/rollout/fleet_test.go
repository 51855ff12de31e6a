package rollout_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// fleet is the core's model of Ironic for several nodes, on a test's false clock. Requests and boots take random times.
type fleet struct {
	mu     sync.Mutex
	random *rand.Rand
	nodes  map[string]*node.Node
	// answersAt is when the system on each node has finished booting.
	answersAt map[string]time.Time
	// installs and reboots count by node.
	installs, reboots map[string]int
	// watched are the nodes that ran before the change. mostDown is the most of them that were out of service at once.
	watched  []string
	mostDown int
	// quorum is how many systems must run before any of them answers.
	quorum int
	// shutdown is how long a system goes on answering after a soft reboot, and lingersUntil is when each one stops.
	shutdown     time.Duration
	lingersUntil map[string]time.Time
}

const (
	rackLabel = "example.com/rack"
	// The system of hangingImage boots and never answers. The install of failingImage fails.
	hangingImage = "http://images.example/hanging"
	failingImage = "http://images.example/failing"
)

// newFleet has a free host for each rack that is named.
func newFleet(seed uint64, racks ...string) *fleet {
	f := &fleet{
		random: rand.New(rand.NewPCG(seed, 0)), nodes: map[string]*node.Node{},
		answersAt: map[string]time.Time{}, lingersUntil: map[string]time.Time{}, installs: map[string]int{}, reboots: map[string]int{},
	}
	for i, rack := range racks {
		want := host.Spec{
			ID: spec.ID{Namespace: "infra", Name: "h" + strconv.Itoa(i)}, Manager: "ops", Labels: map[string]string{rackLabel: rack},
			BootMode: spec.UEFI, Cleaning: spec.CleanAuto, RootDeviceHints: spec.Hints{SerialNumber: "ROOT"}, Inspection: spec.InspectDisabled,
			Access: host.Access{Driver: "redfish", HasBMC: true, DriverInfo: spec.Settings{"redfish_address": "https://" + strconv.Itoa(i) + ".example"}},
		}
		n := core.Foresee(want.Goal(), step.Observed{}).Seen.Node
		n.UUID, n.Power = want.ID.Name, node.PowerOff
		f.nodes[n.UUID] = n
	}
	return f
}

func (f *fleet) upTo(limit time.Duration) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Duration(f.random.Int64N(int64(limit)))
}

// request lets time pass on the way there and back, so that every answer may be stale.
func (f *fleet) request(ctx context.Context, handle func() error) error {
	if time.Sleep(f.upTo(200 * time.Millisecond)); ctx.Err() != nil {
		return ctx.Err()
	}
	f.mu.Lock()
	err := handle()
	f.mu.Unlock()
	time.Sleep(f.upTo(200 * time.Millisecond))
	return errors.Join(err, ctx.Err())
}

func (f *fleet) list() (nodes []*node.Node) {
	for _, uuid := range slices.Sorted(maps.Keys(f.nodes)) {
		nodes = append(nodes, f.nodes[uuid])
	}
	return nodes
}

func (f *fleet) Nodes(ctx context.Context, _ time.Duration) (nodes []*node.Node, err error) {
	err = f.request(ctx, func() error { nodes = f.list(); return nil })
	return nodes, err
}

func (f *fleet) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	return f.request(ctx, func() error {
		switch q := q.(type) {
		case step.ReadNode:
			seen.Node = f.nodes[q.Ref]
		case step.ListFleet:
			seen.Fleet = &step.Fleet{Nodes: f.list(), Fresh: true}
		case step.FindBinding:
			for _, n := range f.nodes {
				if n.InstanceUUID == q.InstanceUUID {
					seen.Node = n
				}
			}
		default:
			return core.NewModel(*seen).Answer(ctx, q, seen)
		}
		return nil
	})
}

func (f *fleet) Await(ctx context.Context, uuid string) (n *node.Node, waited time.Duration, err error) {
	const interval = 3 * time.Second
	time.Sleep(interval)
	err = f.request(ctx, func() error { n = f.nodes[uuid]; return nil })
	return n, interval, err
}

func (f *fleet) Write(ctx context.Context, seen *node.Node, w step.Write) (n *node.Node, err error) {
	work := time.Second + f.upTo(20*time.Second)
	err = f.request(ctx, func() error {
		before := f.nodes[seen.UUID]
		if err := step.Refusal(before, w); err != nil {
			return err
		}
		n = step.Accepted(before, w)
		switch w := w.(type) {
		case step.SetState:
			time.AfterFunc(work, func() { f.finish(n.UUID) })
			if w.Verb == node.Deploy || w.Verb == node.Rebuild {
				f.installs[n.UUID]++
			}
		case step.SetPower:
			time.AfterFunc(work/10, func() { f.finish(n.UUID) })
			if w.Target == node.SoftReboot {
				f.lingersUntil[n.UUID] = time.Now().Add(f.shutdown)
			}
			if w.Target != node.PowerOn {
				f.reboots[n.UUID]++
			}
		}
		f.store(n)
		return nil
	})
	return n, err
}

func (f *fleet) finish(uuid string) {
	boot := f.upTo(10 * time.Second)
	f.mu.Lock()
	defer f.mu.Unlock()
	n := step.Finished(f.nodes[uuid])
	if pending := n.BoundClaim().Pending; f.nodes[uuid].State == node.Deploying && pending.Workload.URL == failingImage {
		n.State, n.TargetState, n.Power, n.LastError = node.DeployFailed, node.Active, node.PowerOff, "the write failed"
	}
	if lingers := time.Until(f.lingersUntil[uuid]); lingers > 0 {
		boot += lingers + 2*time.Second
	}
	f.answersAt[uuid] = time.Now().Add(boot)
	f.store(n)
}

func (f *fleet) store(n *node.Node) {
	f.nodes[n.UUID] = n
	f.mostDown = max(f.mostDown, len(slices.DeleteFunc(slices.Clone(f.watched), f.serves)))
}

func (f *fleet) serves(uuid string) bool {
	n := f.nodes[uuid]
	return n.State == node.Active && n.Power == node.PowerOn && n.TargetPower == "" && !time.Now().Before(f.answersAt[uuid]) &&
		n.Installed() != nil && n.Installed().Workload.URL != hangingImage
}

// probe takes a claim's name for the address of its system.
func (f *fleet) probe(_ context.Context, claim string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	serving := slices.DeleteFunc(slices.Collect(maps.Keys(f.nodes)), func(uuid string) bool { return !f.serves(uuid) })
	for uuid, n := range f.nodes {
		if n.BoundClaim().ID.Name == claim && (f.serves(uuid) && len(serving) >= f.quorum || time.Now().Before(f.lingersUntil[uuid])) {
			return nil
		}
	}
	return errors.New("connection refused")
}

// watch begins the counts anew.
func (f *fleet) watch() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watched, f.mostDown = slices.DeleteFunc(slices.Collect(maps.Keys(f.nodes)), func(uuid string) bool { return !f.serves(uuid) }), 0
	clear(f.installs)
	clear(f.reboots)
}
