package datacenter

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"time"
)

// Datacenter is one Ironic with its machines. It and its machines are safe for concurrent use.
type Datacenter struct {
	mu      sync.Mutex
	config  Config
	profile Profile
	takes   Durations

	// now is the time of the event that is running, or else the clock's last reading.
	now       time.Time
	lastStamp time.Time
	// queue is ordered by time, and then by when each entry was added.
	queue []timer

	db       database
	machines []*Machine
	files    map[string]file
	events   []Event
	// fieldLists remembers each "fields" parameter that has been split, since clients repeat a few long ones.
	fieldLists map[string][]string
}

type timer struct {
	at  time.Time
	run func()
}

// New makes a site with no machines and an empty database.
func New(config Config) *Datacenter {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Rand == nil {
		config.Rand = rand.New(rand.NewPCG(1, 1))
	}
	d := &Datacenter{
		config: config, profile: config.Profile, takes: config.Durations.withDefaults(), now: config.Now(),
		files: map[string]file{}, fieldLists: map[string][]string{},
	}
	if d.takes.PowerSync > 0 {
		d.schedule(d.takes.PowerSync, d.syncPower)
	}
	return d
}

// Advance runs the work that is due by the clock. Every other method does that too.
func (d *Datacenter) Advance() {
	d.enter()
	defer d.leave()
}

// Busy reports whether Ironic is working on any node, or waiting for one.
func (d *Datacenter) Busy() bool {
	d.enter()
	defer d.leave()
	return slices.ContainsFunc(d.db.nodes, func(n *node) bool { return n.task != nil || n.locked() })
}

// enter takes the mutex and catches up with the clock.
func (d *Datacenter) enter() {
	d.mu.Lock()
	now := d.config.Now()
	for len(d.queue) > 0 && !d.queue[0].at.After(now) {
		next := d.queue[0]
		d.queue = slices.Delete(d.queue, 0, 1)
		d.now = next.at
		next.run()
	}
	d.now = now
}

func (d *Datacenter) leave() { d.mu.Unlock() }

func (d *Datacenter) schedule(delay time.Duration, run func()) {
	at := d.now.Add(delay)
	place := sort.Search(len(d.queue), func(i int) bool { return d.queue[i].at.After(at) })
	d.queue = slices.Insert(d.queue, place, timer{at, run})
}

// stamp is the time for a record. No two are equal, as in real life, even while a false clock stands still.
func (d *Datacenter) stamp() time.Time {
	next := d.now.UTC().Truncate(time.Microsecond)
	if !next.After(d.lastStamp) {
		next = d.lastStamp.Add(time.Microsecond)
	}
	d.lastStamp = next
	return next
}

// stampText is stamp as Ironic writes it inside JSON fields, with no zone.
func (d *Datacenter) stampText() string { return d.stamp().Format("2006-01-02T15:04:05.000000") }

func (d *Datacenter) newUUID() string {
	a, b := d.config.Rand.Uint64(), d.config.Rand.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
}
