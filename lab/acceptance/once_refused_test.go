package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	smallPool = 4
	// rebuildNotice is the plan's warning of a rebuild.
	rebuildNotice = "will erase the root disk of host"
)

// fillWorkerPool keeps every worker busy until Ironic is restarted, with inspections that never end.
func (w *world) fillWorkerPool() {
	var fillers []node
	for i := range smallPool + 1 {
		fillers = append(fillers, w.byHand(fmt.Sprint("filler", i), nil, nil))
		fillers[i].move("manage", "manageable")
	}
	// A periodic task can fill the pool for a moment, so one refusal proves nothing.
	refusals := 0
	w.eventually("the pool to be full", func() bool {
		status, _ := w.request(http.MethodPut, fillers[0].path()+"/states/provision", document{"target": "inspect"})
		if refusals++; status == http.StatusAccepted {
			fillers, refusals = fillers[1:], 0
		}
		return len(fillers) == 0 || refusals > 10
	})
}

// refusedWork is a change of host "a" or its claim that takes one provision request.
type refusedWork struct {
	name, verb string
	// announcement is what a plan says of the work.
	announcement string
	// config is applied in round 1. Round 2 asks for the work.
	config func(w *world, round int) []string

	w *world
	s *workspace
}

func claimWithImage(w *world, round int, lines ...string) []string {
	return []string{fakeHost("a"), w.claim("web", append(lines, after("a"), image(w.AddImage(fmt.Sprint("v", round))))...)}
}

// Ironic steps into the working state and back when it has no free worker. That moves the node's time, and the next
// power request clears the error, after which the node looks as if the work had been done.
func TestWorkThatAFullPoolRefusedIsDoneOnce_Long(t *testing.T) {
	// Later releases refuse to start with so few workers.
	base := private(t, site.Options{Release: site.Ironic29, Config: site.Config{
		"conductor": {"workers_pool_size": fmt.Sprint(smallPool)},
		"fake":      {"inspect_delay": "3600"},
	}})
	raided, flashed := base.server("raided"), base.server("flashed")
	rebuild := func(w *world, round int) []string { return claimWithImage(w, round) }
	flash := func(w *world, round int) string { return components("bios", w.AddFirmware("bios", fmt.Sprint(round))) }
	timedOut := &refusedWork{name: "rebuild that timed out", verb: "rebuild", announcement: rebuildNotice, config: rebuild}
	killed := []*refusedWork{
		{name: "rebuild", verb: "rebuild", announcement: rebuildNotice, config: rebuild},
		{name: "RAID", verb: "clean", announcement: erasesAll, config: func(_ *world, round int) []string {
			return []string{fakeHost("a", bmcOnly(raided), fmt.Sprintf("raid = { hardware_volumes = [{ level = 0, size_gibibytes = %d }] }", round))}
		}},
		{name: "firmware", verb: "clean", announcement: "flash the bios firmware", config: func(w *world, round int) []string {
			return []string{fakeHost("a", flash(w, round))}
		}},
	}
	serviced := &refusedWork{name: "firmware at a reboot", verb: "service", announcement: "flash the bios firmware", config: func(w *world, round int) []string {
		return []string{fakeHost("a", bmcOnly(flashed), flash(w, round), onReboot), w.claim("web", after("a"), rebootTrigger(round))}
	}}
	killed = append(killed, serviced)
	rows := append([]*refusedWork{timedOut}, killed...)
	for _, row := range rows {
		row.w = base.sub(t)
		row.s = row.w.workspace()
		row.s.apply(row.config(row.w, 1)...)
		row.s.proxy.Reset()
	}

	// Its power-off needs a worker too.
	serviced.s.configure(serviced.config(serviced.w, 2)...).killBefore(asksFor("service"), autoApply...)
	base.fillWorkerPool()
	impatience := claimWithImage(timedOut.w, 2, `timeouts = { update = "10s" }`)
	impatient := timedOut.s.startApply(impatience...)
	for _, row := range killed {
		row.s.configure(row.config(row.w, 2)...).killAfter(asksFor(row.verb), autoApply...)
	}
	assert.Contains(t, impatient.wait().text, "ran out of time")
	if timedOut.s.refusedAsOverloaded() == 0 { // the other runs kept Ironic from getting that far in time
		assert.Contains(t, timedOut.s.applyFails(impatience...), "ran out of time")
	}
	base.StopIronic()
	require.NoError(t, base.StartIronic(t.Context()))

	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			s, n := row.s, row.w.node("a")
			s.t, n.t = t, t
			require.NotZero(t, s.refusedAsOverloaded(), describeWrites(s.proxy))
			require.Zero(t, s.timesAccepted(row.verb), "the pool was not full")
			n.power("power off")
			n.power("power on")
			if row == serviced {
				n.power("power off") // left on, it has had its reboot, and the firmware waits for the next
			}
			require.Empty(t, n.field("last_error"))

			assert.Contains(t, s.converge(row.config(row.w, 2)...), row.announcement)
			assert.Equal(t, 1, s.timesAccepted(row.verb), describeWrites(s.proxy))
		})
	}
	assert.Equal(t, []string{"create hardware RAID 0", "delete hardware RAID 0", "create hardware RAID 0"}, raided.Record().RAID)
	assert.Equal(t, []string{"bios 1", "bios 2"}, flashed.Record().Flashes)
}

func TestARescueDoesNotPassForTheRebuild(t *testing.T) {
	w := shared(t)
	s, n := w.workspace(), w.node("a")
	s.apply(claimWithImage(w, 1)...)
	s.configure(claimWithImage(w, 2)...).killBefore(asksFor("rebuild"), autoApply...)
	n.move("rescue", "rescue", document{"rescue_password": "for the rescue"})
	n.move("unrescue", "active")

	assert.Contains(t, s.converge(), rebuildNotice)
	assert.Equal(t, 1, s.timesAccepted("rebuild"), describeWrites(s.proxy))
}
