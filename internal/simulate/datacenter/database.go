package datacenter

import (
	"maps"
	"regexp"
	"slices"
)

// database has each kind of record in the order of creation.
type database struct {
	nodes   []*node
	ports   []*port
	groups  []*portGroup
	chassis []*chassis
}

var logicalName = regexp.MustCompile(`^[A-Za-z0-9._~-]{1,255}$`)

func isUUID(s string) bool {
	digits := 0
	for i := range len(s) {
		if c := s[i]; c >= '0' && c <= '9' || c >= 'a' && c <= 'f' || c >= 'A' && c <= 'F' {
			digits++
		} else if c != '-' {
			return false
		}
	}
	return digits == 32
}

// find returns nil if no record is wanted.
func find[T any](records []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(records, wanted); i >= 0 {
		return records[i]
	}
	return nil
}

func without[T any](records []*T, record *T) []*T {
	return slices.DeleteFunc(records, func(other *T) bool { return other == record })
}

// node finds a node by its UUID or name.
func (db *database) node(id string) (*node, error) {
	if n := find(db.nodes, func(n *node) bool { return id != "" && (n.uuid == id || n.name == id) }); n != nil {
		return n, nil
	}
	if !logicalName.MatchString(id) {
		return nil, invalid("Expected UUID or name for node_ident: %s", id)
	}
	return nil, notFound("Node", id)
}

// Backup is a copy of Ironic's database.
type Backup struct{ db database }

// Backup copies the database. The copy can be restored any number of times.
func (d *Datacenter) Backup() *Backup {
	d.enter()
	defer d.leave()
	return &Backup{d.db.clone()}
}

// Restore replaces the database and restarts Ironic. Machines and their agents run on. Work that held a lock in the
// backup fails, and work that was waiting for an agent times out.
func (d *Datacenter) Restore(backup *Backup) {
	d.enter()
	defer d.leave()
	for _, n := range d.db.nodes {
		n.gone = true
	}
	d.db = backup.db.clone()
	for _, n := range d.db.nodes {
		d.recoverNode(n)
	}
}

// LoseDatabase restarts Ironic with an empty database.
func (d *Datacenter) LoseDatabase() { d.Restore(&Backup{}) }

func (db *database) clone() database {
	copied := database{nodes: cloneAll(db.nodes), ports: cloneAll(db.ports), groups: cloneAll(db.groups), chassis: cloneAll(db.chassis)}
	for _, n := range copied.nodes {
		// These are the fields that the conductor changes in place.
		n.internal, n.instanceInfo, n.properties = maps.Clone(n.internal), maps.Clone(n.instanceInfo), maps.Clone(n.properties)
		n.history, n.firmware = slices.Clip(n.history), slices.Clone(n.firmware)
		n.task, n.rendered, n.failedSyncs = nil, nil, 0
	}
	return copied
}

func cloneAll[T any](records []*T) []*T {
	copies := make([]*T, len(records))
	for i, record := range records {
		copies[i] = new(*record)
	}
	return copies
}

// recoverNode is what a conductor that starts does with work that it finds unfinished.
func (d *Datacenter) recoverNode(n *node) {
	n.reservation, n.targetPower = "", ""
	for _, f := range flows {
		if n.state != f.working && n.state != f.waiting {
			continue
		}
		t := d.newTask(n, ByIronic)
		t.flow, n.task = f, t
		if n.state == f.waiting {
			t.awaitTimeout()
			return
		}
		t.recordError(f.working, "The "+f.working+" state can't be resumed by conductor "+conductorHost+". Moving to fail state.")
		t.end(f.failed)
		return
	}
}
