package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	presence      = "resource \"baremetal_manager\" \"this\" {}\n"
	afterPresence = "depends_on = [baremetal_manager.this]"
)

// manager is a workspace with a manager's name that no other test has, since presence is not kept by namespace.
func (w *world) manager(role string) (s *workspace, name string) {
	name = w.namespace + "-" + role
	return w.workspace(fmt.Sprintf("manager = %q", name)), name
}

func takeOverFrom(manager string) string { return fmt.Sprintf("take_over_from = %q", manager) }

func (n node) mark() string {
	record := n.get().object("extra.baremetal")
	return record.text("manager") + " " + record.text("labels.by")
}

func TestHandOffThereAndBack_Long(t *testing.T) {
	w := shared(t)
	former, formerName := w.manager("former")
	successor, successorName := w.manager("successor")
	third, _ := w.manager("third")
	server, tenant, node := w.server("a"), w.workspace(), w.node("a")
	declare := func(by string, lines ...string) string {
		return host("a", server, append([]string{`automated_cleaning_mode = "disabled"`, `labels = { by = "` + by + `" }`,
			`reboot_trigger = "` + by + `"`, `inspect_trigger = "` + by + `"`}, lines...)...)
	}
	former.apply(presence, declare("former"))
	tenant.apply(w.claim("web"))
	before := server.Record()

	successor.apply(presence, declare("successor", takeOverFrom(formerName), afterPresence, `inspection_mode = "agent"`))
	// Both lay claim, and both pipelines keep running.
	former.configure(presence, declare("former", takeOverFrom(successorName)))
	former.proxy.Reset()
	successor.proxy.Reset()
	for range 5 {
		assert.Contains(t, former.apply(), fmt.Sprintf("Manager %q has this host now", successorName))
		assert.Contains(t, successor.apply(), "No changes")
		assert.Equal(t, successorName+" successor", node.mark())
	}
	former.planIsEmpty()
	assert.Empty(t, append(former.proxy.Writes(), successor.proxy.Writes()...))
	tenant.planIsEmpty()
	assert.Contains(t, third.applyFails(presence, declare("third", takeOverFrom(formerName), afterPresence)), fmt.Sprintf("belongs to manager %q", successorName))

	successor.converge(declare("successor", takeOverFrom(formerName), `inspection_mode = "agent"`))
	assert.Contains(t, former.apply(presence, declare("former")), fmt.Sprintf("moves from manager %q to %q", successorName, formerName))
	former.proxy.Reset()
	successor.proxy.Reset()
	for range 5 {
		assert.Contains(t, successor.apply(), "add a baremetal_manager")
		assert.Contains(t, former.apply(), "No changes")
		assert.Equal(t, formerName+" former", node.mark())
	}
	assert.Empty(t, append(former.proxy.Writes(), successor.proxy.Writes()...))

	// The manager comes back in the same apply as a host that is in state already.
	successor.converge(presence, declare("successor", takeOverFrom(formerName), afterPresence, `inspection_mode = "agent"`))
	assert.Equal(t, successorName+" successor", node.mark())
	assert.Contains(t, successor.destroy(), "goes back to manager")
	former.converge()
	assert.Equal(t, formerName+" former", node.mark())

	tenant.planIsEmpty()
	assert.Equal(t, before, server.Record())
}

func TestHandOffMadeFinal(t *testing.T) {
	w := shared(t)
	former, formerName := w.manager("former")
	successor, successorName := w.manager("successor")
	former.apply(fakeHost("a"), fakeHost("b"))

	output := successor.applyFails(presence, fakeHost("a", takeOverFrom(formerName), afterPresence), fakeHost("b", afterPresence),
		fakeHost("typo", takeOverFrom(formerName), afterPresence))
	assert.Contains(t, output, fmt.Sprintf("belongs to manager %q", formerName))
	assert.Contains(t, output, "There is no host "+w.id("typo")+" to take over")
	assert.False(t, w.node("typo").exists())

	successor.converge(fakeHost("a"))
	former.proxy.Reset()
	assert.Contains(t, former.apply(), successorName, "a final move outlasts the successor's presence")
	w.node("a").unset("/extra/baremetal")
	former.apply()
	assert.Empty(t, former.proxy.Writes())
	assert.Contains(t, former.destroy(), "only removed from this state")
	assert.Equal(t, []bool{true, false}, []bool{w.node("a").exists(), w.node("b").exists()})

	successor.destroy()
	assert.False(t, w.node("a").exists())
}

func TestManagerImportsAndFollowsItsName(t *testing.T) {
	w := shared(t)
	s, name := w.manager("a")
	s.apply(presence, fakeHost("a"))
	copied, _ := w.manager("a")
	assert.Contains(t, copied.applyFails(presence), "exists already")
	copied.converge(presence, importing("manager.this", name))

	s.provider = append(s.provider, fmt.Sprintf("manager = %q", name+"2"))
	s.converge(presence, fakeHost("a", `labels = { by = "renamed" }`, takeOverFrom(name), afterPresence))
	assert.Equal(t, name+"2 renamed", w.node("a").mark())
	assert.Equal(t, name+"2", s.state("manager.this").text("id"))
	assert.Contains(t, copied.plan(presence), "exists = false -> true")
}
