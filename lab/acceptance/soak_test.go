package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

var (
	soakRounds = flag.Int("soak", 1, "how many rounds of random changes TestSoak makes")
	soakSeed   = flag.Uint64("soak-seed", 1, "the seed of TestSoak's changes and faults; 0 picks one")
)

// soak is an operator and three tenants, each with a state, who share as many servers as there are tenants.
type soak struct {
	*world
	random   *rand.Rand
	machines []*soakMachine
	operator *soakOperator
	tenants  []*soakTenant
}

// soakMachine is a host and the server behind it.
type soakMachine struct {
	name, uuid string
	server     *sim.Server
	// atRoundStart and lastChecked are earlier copies of the server's record.
	atRoundStart, lastChecked sim.Record
}

// TestSoak_Long has everybody make a random change at once, under kills and faults of the network, and then apply again in
// peace. The seed fixes the changes and the faults, but not the order in which the runs reach Ironic.
func TestSoak_Long(t *testing.T) {
	seed := *soakSeed
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("to repeat this run: make test-faults SOAK_SEED=%d", seed)
	s := newSoak(soakWorld(t), seed)
	for round := 1; round <= *soakRounds; round++ {
		s.playRound(round)
	}
}

// soakWorld gives a long run an Ironic that synchronises power, which the shared ones do not.
func soakWorld(t *testing.T) *world {
	if *soakRounds > 1 {
		return private(t, site.Options{})
	}
	return shared(t)
}

func newSoak(w *world, seed uint64) *soak {
	s := &soak{world: w, random: rand.New(rand.NewPCG(seed, 0))}
	for i := range 3 {
		machine := &soakMachine{name: fmt.Sprint("h", i), server: w.server(fmt.Sprint("h", i))}
		machine.server.SetDiskContent(dataDisk, "an earlier owner's data")
		s.machines = append(s.machines, machine)
		s.tenants = append(s.tenants, &soakTenant{soakActor: s.newActor(fmt.Sprintf("%s-t%d", w.namespace, i))})
	}
	s.operator = &soakOperator{soakActor: s.newActor(w.namespace), labels: map[string]int{}}
	s.operator.apply(s.operatorConfig()...)
	for _, machine := range s.machines {
		machine.uuid = w.node(machine.name).field("uuid")
	}
	return s
}

func (s *soak) actors() []*soakActor {
	actors := []*soakActor{s.operator.soakActor}
	for _, tenant := range s.tenants {
		actors = append(actors, tenant.soakActor)
	}
	return actors
}

func (s *soak) playRound(round int) {
	for _, machine := range s.machines {
		machine.atRoundStart = machine.server.Record()
	}
	changes := []string{"operator: " + s.changeOperator()}
	for i, tenant := range s.tenants {
		s.changeTenant(tenant)
		changes = append(changes, fmt.Sprintf("t%d: %s", i, tenant.change))
	}
	s.t.Logf("round %d: %s", round, strings.Join(changes, "; "))
	everybody := s.actors()
	for _, actor := range everybody {
		actor.beginRound()
	}

	s.planAndApply(everybody, true)
	// Some try again at once, while Ironic is still at the work that they began.
	impatient := slices.DeleteFunc(s.actors(), func(a *soakActor) bool { return s.random.IntN(3) != 0 || a.succeeded })
	s.planAndApply(impatient, true)
	if s.random.IntN(2) == 0 {
		s.deliverLatePatches()
	}

	// The operator goes first, since a paused or detached host stops its tenant.
	s.operator.frozenHost = ""
	s.operator.configure(s.operatorConfig()...)
	s.planAndApply(everybody[:1], false)
	s.checkEachEraseWasAnnounced()
	s.planAndApply(everybody[1:], false)
	s.deliverLatePatches()
	s.checkEachEraseWasAnnounced()

	s.checkPlansAreEmpty()
	s.checkOneHostOneClaim()
	for _, tenant := range s.tenants {
		s.checkAnnouncedErasesHappened(tenant)
		s.checkDoneOnce(tenant)
		s.checkDisks(tenant)
	}
	for _, tenant := range s.tenants {
		if tenant.machine = s.machineOf(tenant); tenant.machine != nil {
			tenant.machine.server.SetDiskContent(dataDisk, tenant.data())
		}
	}
}

// planAndApply has the actors save a plan each, and then apply those together. Without faults, all must succeed.
func (s *soak) planAndApply(actors []*soakActor, withFaults bool) {
	var plans, applies []running
	var applying []*soakActor
	for _, actor := range actors {
		plans = append(plans, actor.start("plan", "-json", "-detailed-exitcode", "-out=saved.plan"))
	}
	for i, plan := range waitForAll(plans) {
		actor := actors[i]
		actor.notePlan(plan)
		// A plan may refuse a change that the operator's pause or detach forbids.
		s.promise(plan.code != 1 || withFaults, "%s cannot plan", actor.name)
		if actor.succeeded = plan.code == 0; plan.code == 2 {
			applying = append(applying, actor)
		}
	}
	for _, actor := range applying {
		applies = append(applies, actor.startSavedPlan(withFaults))
	}
	for i, apply := range waitForAll(applies) {
		applying[i].noteApply(apply)
		s.promise(apply.code == 0 || withFaults, "%s cannot apply, though nothing disturbs it", applying[i].name)
	}
}

func (s *soak) deliverLatePatches() {
	for _, actor := range s.actors() {
		for actor.proxy.Withheld() > 0 {
			late, err := actor.proxy.DeliverWithheld()
			require.NoError(s.t, err)
			actor.note("late PATCH answered %d: %.200s", late.Status, late.Body)
		}
	}
}

// promise ends the test if it is broken, and shows what everybody did in the round.
func (s *soak) promise(kept bool, format string, arguments ...any) {
	s.t.Helper()
	if kept {
		return
	}
	for _, actor := range s.actors() {
		s.t.Logf("%s:\n%s\n%s", actor.name, strings.Join(actor.journal, "\n"), describeWrites(actor.proxy))
	}
	s.t.Fatalf(format, arguments...)
}
