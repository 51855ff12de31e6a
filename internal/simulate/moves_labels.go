package simulate

import "cmp"

// syncLabels gives the hosts labels and a tenant a sync, and then changes a label, the sync or the machine under a Node.
func (g *generator) syncLabels() {
	g.Site["kubernetes"] = cmp.Or(g.Site["kubernetes"], g.oneOf(string(bySystemUUID), string(byHostname)))
	c := g.claim()
	for _, machine := range g.Machines() {
		g.add("ops set host.%s%s%s", machine, g.maybe(85, "rack="+g.next()), g.maybe(50, "zone="+g.next()))
	}
	g.add("ops apply\nworld wait for=1s\n%s set labels.x%s", c.actor, g.maybe(30, "withdraw=yes"))
	g.apply(c.actor)
	for range 1 + g.IntN(2) {
		switch g.IntN(6) {
		case 0, 1:
			g.add("world label %s key=%s value=%s", g.machine(), g.oneOf(rackLabel, zoneLabel, rackPrefix+"/other", "rack"), g.oneOf("hand", "hand", ""))
		case 2:
			g.add("ops set host.%s %s", g.machine(), g.oneOf("rack="+g.next(), "rack=", "zone="+g.next()))
			g.apply(operator)
		case 3:
			g.add("%s set labels.x %s", c.actor, g.oneOf("prefixes="+zonePrefix, "prefixes="+rackPrefix+"+"+zonePrefix, "paused=yes"))
		case 4:
			pick(g, []func(){g.replace, g.handOver, g.reinstall})()
		default:
			g.add(g.oneOf("%s remove labels.x", "%s taint labels.x", "%s forget labels.x"), c.actor)
		}
	}
	if g.chance(10) {
		g.add("world cut-cluster for=%s", g.oneOf("6s", "40s"))
	}
	g.apply(c.actor)
}
