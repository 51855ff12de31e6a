package datacenter

import (
	"slices"
	"strings"
	"time"
)

// FastTrackWindow is how long Ironic believes in an agent that has stopped calling.
const FastTrackWindow = 5 * time.Minute

// hasFastTrack reports whether fast track is on for the node. Its own entry comes before the site's setting.
func (d *Datacenter) hasFastTrack(n *node) bool {
	own, isSet := n.driverInfo["fast_track"]
	if !isSet {
		return d.profile.FastTrack
	}
	return own == true || slices.Contains([]string{"1", "t", "true", "on", "y", "yes"}, strings.ToLower(text(own)))
}

// fastTrack reports whether Ironic believes that the node's agent still runs, and so boots none. It believes that of
// any machine that is on, for five minutes after an inspection or a heartbeat.
func (t *task) fastTrack() bool {
	n := t.n
	if !t.hasFastTrack(n) || n.lastError != "" || t.flow == servicing {
		return false
	}
	recent := func(at time.Time) bool { return t.now.Sub(at) < FastTrackWindow }
	inspected := n.power == powerOn && recent(n.inspectedAt)
	heard := n.internal[agentURL] != nil && (n.agent.alive() || n.agent != nil && recent(n.agent.stoppedAt))
	m, err := t.reach(n)
	return err == nil && m.on && (inspected || heard)
}

// callIn is an agent's first heartbeat after a boot that no task waits for. Only fast track has Ironic take note of it.
func (a *agent) callIn() {
	d := a.machine.site
	n := find(d.db.nodes, func(n *node) bool { return n.uuid == a.node })
	if n != nil && a.alive() && n.agent != a && d.hasFastTrack(n) {
		n.agent, n.internal[agentURL] = a, "http://"+a.machine.Name+".invalid:9999"
		d.save(n)
	}
}

// Impersonate has the system that runs on the machine pose as the agent of the node with this name, until the power is cut.
// It reports success for every step, and carries none out. Ironic's lookup lets it in while the node is idle and has fast track.
func (m *Machine) Impersonate(nodeName string) {
	m.control(func() {
		d, running := m.site, m.running
		var try func()
		try = func() {
			n := find(d.db.nodes, func(n *node) bool { return n.name == nodeName })
			switch {
			case running.System == nil || m.running != running:
			case n != nil && n.in(enroll, manageable, available) && !n.locked() && d.hasFastTrack(n):
				m.agent = &agent{machine: m, node: n.uuid, impostor: true}
				m.agent.callIn()
			default:
				d.schedule(d.takes.Conductor, try)
			}
		}
		try()
	})
}
