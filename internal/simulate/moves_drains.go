package simulate

import "cmp"

// drainNode gives every claim a drain, perhaps puts something in its way, and has a machine taken down.
func (g *generator) drainNode() {
	g.Site["kubernetes"] = cmp.Or(g.Site["kubernetes"], g.oneOf(string(bySystemUUID), string(byHostname)))
	c := g.claim()
	g.setAll(g.claims, "drain=yes")
	g.add("%s apply\nworld wait for=1s", c.actor)
	if g.chance(25) {
		g.interruptDrain(c)
		return
	}
	if g.chance(60) {
		g.obstructDrain()
	}
	pick(g, []func(){g.changePower, g.changePower, g.reinstall, g.reinstall, g.release, g.replace, g.attach, g.invokeAction, g.rollOut})()
}

// obstructDrain adds an obstacle that ends within the drain's time limit, or outlasts it.
func (g *generator) obstructDrain() {
	duration := g.oneOf("6s", "40s")
	switch g.IntN(4) {
	case 0:
		g.add("world refuse-evictions %s for=%s", g.machine(), duration)
	case 1:
		g.add("world hold-volume %s for=%s", g.machine(), duration)
	case 2:
		g.add("world cut-cluster for=%s", duration)
	default:
		g.add("world bare-pod %s", g.machine())
	}
}

// interruptDrain stops a run in or just after its drain. Somebody then gives the Node back its pods, and the run is repeated.
func (g *generator) interruptDrain(c claimRef) {
	if g.chance(50) {
		c = g.removeClaim()
	} else {
		g.add("%s set %s %s", c.actor, c.address(), g.oneOf("reboot="+g.next(), "image=v"+g.next(), "mode=clean image=v"+g.next()))
	}
	g.add("%s apply %s=w%d+", c.actor, g.oneOf(ctrlC, die), 2+g.IntN(6))
	g.add("world uncordon %s\nworld wait for=1s", g.machine())
	if g.chance(30) {
		g.obstructDrain()
	}
	g.apply(c.actor)
}
