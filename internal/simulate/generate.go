package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Generate makes the scenario of a seed.
//
// Each scenario draws only on a few moves and mishaps, chosen at random (swarm testing). With all of them enabled, most
// histories would be too broken too early to reach the states in which two particular ones meet.
func Generate(seed uint64) Scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.chooseSite(seed)
	g.tenants = some(g, []string{"alice", "bob", "carol", staff}, 1+g.IntN(2))
	g.mishaps = some(g, []string{ctrlC, ctrlC, die, die, lose, refuse, slow, late, meanwhile, meanwhile}, g.IntN(4))
	var enabled []move
	for range 2 + g.IntN(3) {
		enabled = append(enabled, g.weighted())
	}
	if g.Site["enrolled"] == "no" {
		g.apply(operator)
		g.add("ops apply")
	}
	if g.chance(85) {
		g.declareClaim()
	}
	for range 2 + g.IntN(4) {
		pick(g, enabled).make(g)
	}
	return g.Scenario
}

// generator keeps track of what its steps declare, so that most steps have something to work on.
type generator struct {
	*rand.Rand
	Scenario
	tenants, mishaps []string
	claims           []claimRef
	// counter makes each trigger new.
	counter int
}

type claimRef struct{ actor, name string }

func (c claimRef) address() string { return "claim." + c.name }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneOf(choices ...string) string { return pick(g, choices) }

// maybe is the words, or nothing.
func (g *generator) maybe(percent int, words string) string {
	if g.chance(percent) {
		return " " + words
	}
	return ""
}

func some(g *generator, choices []string, count int) []string {
	g.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:count]
}

func (g *generator) weighted() move {
	for {
		if candidate := pick(g, moves); g.IntN(maxWeight) < candidate.weight {
			return candidate
		}
	}
}

func (g *generator) next() string {
	g.counter++
	return strconv.Itoa(g.counter)
}

// add appends a step in the text form.
func (g *generator) add(format string, args ...any) {
	parsed, err := Parse(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	g.Steps = append(g.Steps, parsed.Steps...)
}

func (g *generator) chooseSite(seed uint64) {
	line := fmt.Sprintf("site seed=%d hosts=%s", seed%1e9, g.oneOf("1", "1", "1", "2", "2", "3"))
	line += g.oneOf("", "", "", " profile=metal3", " history=no", " fast-track=yes")
	line += g.oneOf("", " inspection=disabled hints=yes", " inspection=disabled hints=yes", " inspection=fast hints=yes")
	if g.chance(12) {
		line += " hints= disks=" + g.oneOf("equal", "equal", "equal", "many inspection=")
	}
	line += g.maybe(20, "cleaning="+g.oneOf("full", "metadata", "disabled")) + g.maybe(10, "forbid-disabling=yes")
	line += g.maybe(10, "accepts-power=yes") + g.maybe(8, "skip=yes") + g.maybe(5, "enrolled=no") + g.maybe(12, "standby=yes")
	line += g.maybe(6, "forbid-wipe-step=yes")
	if seed%4 == 0 {
		line += " large=yes"
	}
	parsed, err := Parse(line)
	if err != nil {
		panic(err)
	}
	if g.Site = parsed.Site.with(nil); g.Site["disks"] != "" {
		delete(g.Site, "skip") // the data disk would be no longer the only other one
	}
}

func (g *generator) machine() string { return pick(g, g.Machines()) }

// position names a request. Most mishaps matter only at a write, and most runs have fewer than fifteen.
func (g *generator) position() string {
	position := "w" + strconv.Itoa(1+g.IntN(1+g.IntN(20)))
	if g.chance(20) {
		position = "r" + strconv.Itoa(1+g.IntN(50))
	}
	return position + g.oneOf("", "+")
}

// trouble is the mishaps of one run.
func (g *generator) trouble() (words string) {
	for _, mishap := range g.mishaps {
		if g.chance(40) {
			position := g.position()
			if mishap == late {
				position = strings.TrimSuffix(position, "+")
			}
			words += " " + mishap + "=" + position
		}
	}
	return words
}

// apply has the actor apply, perhaps from a saved plan after somebody else's move.
func (g *generator) apply(actor string, arguments ...string) {
	words := strings.Join(arguments, " ")
	if g.chance(8) {
		g.add("%s plan %s", actor, words)
		g.weighted().make(g)
		g.add("%s apply-saved%s", actor, g.trouble())
		return
	}
	g.add("%s apply %s%s%s", actor, words, g.trouble(), g.maybe(15, "replan=yes"))
}

// overtaken starts the actor's apply, and holds one of its requests back while the next steps go ahead.
func (g *generator) overtaken(actor string) {
	position := g.position()
	g.add("%s apply meanwhile=%s slow=%[2]s", actor, position)
}

// claim is one that has been declared. If there is none, it declares one.
func (g *generator) claim() claimRef {
	for len(g.claims) == 0 {
		g.declareClaim()
	}
	return pick(g, g.claims)
}

// newClaim declares a claim and does not apply it.
func (g *generator) newClaim(actor, attributes string) claimRef {
	c := claimRef{actor, "a"}
	for slices.Contains(g.claims, c) {
		c.name = string(rune(c.name[0] + 1))
	}
	g.claims = append(g.claims, c)
	g.add("%s set %s %s", c.actor, c.address(), attributes)
	return c
}

func (g *generator) declareClaim() {
	attributes := g.maybe(30, "mode=clean") + g.maybe(12, "abandon=yes") + g.maybe(10, "ready=yes") + g.maybe(8, "host="+g.machine()) +
		g.maybe(8, "image="+g.oneOf("none", LiveImage, CorruptImage, MissingImage))
	c := g.newClaim(pick(g, g.tenants), attributes)
	if len(g.claims) == 1 && g.chance(60) {
		g.add("%s apply", c.actor)
	} else {
		g.apply(c.actor)
	}
}

// removeClaim takes a claim out of its configuration, and does not apply that.
func (g *generator) removeClaim() claimRef {
	c := g.claim()
	g.claims = slices.DeleteFunc(g.claims, func(other claimRef) bool { return other == c })
	g.add("%s remove %s", c.actor, c.address())
	return c
}

// rival is a tenant's new claim, which takes whatever host it can get.
func (g *generator) rival() claimRef { return g.newClaim(g.oneOf("alice", "bob", "carol"), "") }
