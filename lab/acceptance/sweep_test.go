package acceptance

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

var sweepThroughCLI = flag.Bool("sweep-cli", false, "run the whole fault sweep through the CLI, not only a sample")

// sweptOperation is one change of configuration.
type sweptOperation struct {
	name string
	// change gives the configuration before and after. Hosts are named "a" and "b".
	change func(w *sweptWorld) (before, after sweptConfig)
	// given applies what other states hold, once in each world.
	given func(w *sweptWorld)
	// mishap gives a configuration whose apply must fail, between before and after.
	mishap func(w *sweptWorld) sweptConfig
	// meanwhile changes Ironic from outside, between before and after.
	meanwhile func(w *sweptWorld)
	// repeatable operations take the same writes every time, so all their runs share one world.
	repeatable bool
	// creates says that a kill after the last write loses the state of a finished object, which needs adopt_existing.
	creates bool
	// costly operations meet only the kill at each write, unless the whole sweep is asked for.
	costly bool
	// sample is the run through the CLI that is always made, if any: a kill after the last write, or Ctrl-C halfway.
	sample sweptFault
	// verbs are the provision and power requests that Ironic must accept, each exactly once.
	verbs []string
	// traceless work leaves no receipt and does not touch the machine, so its verb may be sent again after a fault.
	traceless bool
	// machine is what each run must do to the world's simulated server. With none, the world has no server.
	machine *machineCounts
	// check makes further assertions after each run.
	check func(w *sweptWorld)
}

type sweptWorld struct {
	*world
	machine *sim.Server
	// round counts the earlier runs in this world.
	round int
}

// machineCounts are the lengths of a server's record.
type machineCounts struct{ boots, erases, writes, media int }

func (w *sweptWorld) machineSince(before machineCounts) machineCounts {
	if w.machine == nil {
		return machineCounts{}
	}
	r := w.machine.Record()
	return machineCounts{len(r.Boots) - before.boots, r.Erases - before.erases, len(r.Writes) - before.writes, len(r.Media) - before.media}
}

type sweptFault string

const (
	noFault        sweptFault = "no fault"
	killed         sweptFault = "killed after"
	interrupted    sweptFault = "Ctrl-C after"
	requestDropped sweptFault = "request dropped at"
	replyDropped   sweptFault = "reply dropped at"
)

// TestFaultSweep_Long breaks each operation at each of its writes in three ways, and applies again. Every run must end as
// an undisturbed one does, having sent the same verbs.
func TestFaultSweep_Long(t *testing.T) {
	t.Parallel()
	for _, operation := range sweptOperations {
		t.Run(operation.name, func(t *testing.T) {
			whole := &sweep{sweptOperation: operation, base: shared(t), newApplier: newCoreApplier}
			faults := []sweptFault{killed, requestDropped, replyDropped}
			if *sweepThroughCLI {
				whole.newApplier, faults = newCLIApplier, append(faults, interrupted)
			} else if operation.costly {
				faults = []sweptFault{killed}
			}
			undisturbed := whole.run(noFault, 0)
			require.NotZero(t, undisturbed.writes)
			for write := 1; write <= undisturbed.writes; write++ {
				for _, fault := range faults {
					whole.expect(undisturbed, fault, write)
				}
			}

			if !*sweepThroughCLI {
				sample := &sweep{sweptOperation: operation, base: whole.base, newApplier: newCLIApplier}
				switch operation.sample {
				case killed:
					sample.expect(undisturbed, killed, undisturbed.finishedAt)
				case interrupted:
					sample.expect(undisturbed, interrupted, undisturbed.writes/2+1)
				}
			}
		})
	}
}

// sweep is the runs of one operation by one kind of applier.
type sweep struct {
	sweptOperation
	base       *world
	newApplier func(*world) applier
	finishedAt int

	world   *sweptWorld
	applier applier
}

// sweptEnd is what a run leaves in Ironic.
type sweptEnd struct {
	writes int
	// finishedAt is the write that finishes the object. Only the removal of a lock may follow it.
	finishedAt int
	nodes      []string
}

func (s *sweep) expect(undisturbed sweptEnd, fault sweptFault, write int) {
	s.finishedAt = undisturbed.finishedAt
	assert.Equal(s.base.t, undisturbed.nodes, s.run(fault, write).nodes, "%s write %d", fault, write)
}

func (s *sweep) run(fault sweptFault, write int) sweptEnd {
	t := s.base.t
	if s.world == nil || !s.repeatable {
		s.world = &sweptWorld{world: s.base.sub(t)}
		if s.machine != nil {
			s.world.machine = s.world.slowServer("a")
		}
		if s.given != nil {
			s.given(s.world)
		}
		s.applier = s.newApplier(s.world.world)
	}
	w, proxy, title := s.world, s.applier.proxy(), fmt.Sprintf("%T, %s write %d", s.applier, fault, write)
	defer func() { w.round++ }()
	before, after := s.change(w)
	if len(before) > 0 && !s.applier.holds(before) {
		require.NoError(t, s.applier.apply(t.Context(), before, false), "%s: setting up", title)
	}
	if s.mishap != nil {
		require.Error(t, s.applier.apply(t.Context(), s.mishap(w), false), "%s: the mishap", title)
	}
	if s.meanwhile != nil {
		s.meanwhile(w)
	}
	holder, counts := w.boundHost(), w.machineSince(machineCounts{})

	proxy.Reset()
	hit, err := s.applyWithFault(after, fault, write)
	require.Equal(t, fault != noFault, hit, "%s: whether the fault was met", title)
	if fault == killed || fault == interrupted {
		err = s.applier.apply(t.Context(), after, s.creates && write >= s.finishedAt)
	}
	require.NoError(t, err, "%s\n%s", title, describeWrites(proxy))
	writes := acceptedWrites(proxy)
	end := sweptEnd{writes: len(writes), finishedAt: len(writes)}
	if len(writes) > 0 && strings.Contains(writes[len(writes)-1].Path, "CUSTOM_BAREMETAL_LOCK_") {
		end.finishedAt--
	}
	require.NoError(t, s.applier.idle(after), "%s: the next plan is not empty", title)

	verbs := acceptedVerbs(proxy)
	if s.traceless && fault != noFault {
		verbs = slices.Compact(verbs)
	}
	wantedVerbs, wantedCounts := s.expectedWork(fault, verbs)
	require.Equal(t, wantedVerbs, verbs, "%s\n%s", title, describeWrites(proxy))
	if now := w.boundHost(); holder != "" && now != "" {
		assert.Equal(t, holder, now, "%s: the claim has moved", title)
	}
	if s.machine != nil {
		assert.Equal(t, wantedCounts, w.machineSince(counts), title)
	}
	if s.check != nil {
		s.check(w)
	}
	end.nodes = w.describeNodes(!s.repeatable)
	return end
}

// expectedWork allows for a second erase after a run was ended, since the next one may find no proof of the first.
// An install is never done twice.
func (s *sweep) expectedWork(fault sweptFault, accepted []string) (verbs []string, counts machineCounts) {
	if s.machine != nil {
		counts = *s.machine
	}
	onlyErases := counts.erases > 0 && counts.writes == 0
	if onlyErases && (fault == killed || fault == interrupted) && len(accepted) > len(s.verbs) {
		return slices.Repeat(s.verbs, 2), machineCounts{boots: 2 * counts.boots, erases: 2 * counts.erases, media: 2 * counts.media}
	}
	return s.verbs, counts
}

// applyWithFault counts only the writes that Ironic accepts, since a lock may refuse any of them once or twice.
func (s *sweep) applyWithFault(config sweptConfig, fault sweptFault, write int) (hit bool, err error) {
	ctx, stop := context.WithCancelCause(s.base.t.Context())
	defer stop(nil)
	proxy, ended, met := s.applier.proxy(), make(chan struct{}), make(chan struct{}, 1)
	proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if fault == noFault || request.Method == http.MethodGet || len(met) > 0 || len(acceptedWrites(proxy)) != write-1 {
			return faultproxy.Pass()
		}
		met <- struct{}{}
		switch fault {
		case requestDropped:
			return faultproxy.DropRequest()
		case replyDropped:
			return faultproxy.DropReply()
		case interrupted:
			return faultproxy.AfterReply(func() { stop(errCtrlC); <-ended })
		default:
			return faultproxy.AfterReply(func() { stop(nil); <-ended })
		}
	})
	err = s.applier.apply(ctx, config, false)
	close(ended)
	proxy.SetRule(nil)
	return len(met) > 0, err
}

func acceptedWrites(proxy *faultproxy.Proxy) []faultproxy.Request {
	return slices.DeleteFunc(proxy.Writes(), func(r faultproxy.Request) bool { return r.Status == 0 || r.Status >= 300 })
}

// acceptedVerbs lists the provision and power requests that Ironic has acted on.
func acceptedVerbs(proxy *faultproxy.Proxy) (verbs []string) {
	for _, request := range acceptedWrites(proxy) {
		var body document
		if json.Unmarshal([]byte(request.Body), &body) == nil && body.text("target") != "" {
			verbs = append(verbs, body.text("target"))
		}
	}
	return verbs
}

func describeWrites(proxy *faultproxy.Proxy) string {
	var text strings.Builder
	for _, r := range proxy.Writes() {
		fmt.Fprintf(&text, "%d %s %s %.100s\n", r.Status, r.Method, r.Path, r.Body)
	}
	return text.String()
}

var sweptHostNames = []string{"a", "b"}

// boundHost names the hosts that have an instance.
func (w *world) boundHost() (names string) {
	for _, name := range sweptHostNames {
		if _, found := w.request(http.MethodGet, w.node(name).path()+"?fields=instance_uuid", nil); found.text("instance_uuid") != "" {
			names += name
		}
	}
	return names
}

// roundDigest is what stands for one round: the digest of a firmware image or an erase, its time, or a trigger.
var roundDigest = regexp.MustCompile(`(_P?[0-9A-F]{16})+\b|_\d{8}T\d{6}Z|trigger:\d+`)

// describeNodes leaves out what differs between worlds, and which of two equal hosts was chosen. It can then delete
// the nodes, which would slow down other tests' listings.
func (w *world) describeNodes(thenDelete bool) []string {
	var nodes []string
	for _, name := range sweptHostNames {
		n := w.node(name)
		status, found := w.request(http.MethodGet, n.path(), nil)
		if status == http.StatusNotFound {
			continue
		}
		text := fmt.Sprintf("bound=%t instance_info=%v ports=%d", found.text("instance_uuid") != "",
			slices.Sorted(maps.Keys(found.object("instance_info"))), w.call(http.MethodGet, "/ports?node_uuid="+found.text("uuid"), nil).count("ports"))
		for _, field := range strings.Fields(`provision_state power_state maintenance retired traits extra.baremetal.manager
			extra.baremetal.taken_from extra.baremetal.unfinished extra.baremetal.unverified extra.baremetal.inspection`) {
			text += " " + field + "=" + roundDigest.ReplaceAllString(strings.ReplaceAll(found.text(field), w.namespace, ""), "")
		}
		if nodes = append(nodes, text); thenDelete {
			n.lose()
		}
	}
	slices.Sort(nodes)
	return nodes
}
