package simulate

// changeStandby turns a host's standby on or off, perhaps while the host is free, and then has it used.
func (g *generator) changeStandby() {
	if g.chance(50) {
		g.release()
	}
	g.add("ops set host.%s online= standby=%s%s", g.machine(), g.oneOf("yes", "yes", ""), g.maybe(30, g.preparation()+" "+g.preparation()))
	g.apply(operator)
	pick(g, []func(){g.handOver, g.reinstall, g.fireTrigger, g.changeHost, g.applyAgain})()
}

// cutStandby takes the power from a host that waits in the ramdisk, with a system still on its disk.
func (g *generator) cutStandby() {
	g.Site["cleaning"], g.Site["standby"] = "disabled", "yes"
	g.release()
	g.apply(operator)
	g.add("world power-off %s\nworld wait for=15s", g.machine())
}

// poseAsAgent has a claim's system call Ironic as if it were the agent, while the operator or the claim takes the host from it.
func (g *generator) poseAsAgent() {
	g.Site["standby"] = "yes"
	c, machine := g.claim(), g.machine()
	g.add("world impersonate %s", machine)
	switch g.IntN(3) {
	case 0:
		g.add("%s forget %s\nworld lose-database\nops apply", c.actor, c.address())
		g.add("ops set host.%s %s=%s", machine, g.oneOf("erase", "unpark"), g.next())
		g.apply(operator)
		g.apply(g.rival().actor)
	case 1:
		g.reinstall()
	default:
		g.handOver()
	}
}
