package simulate

import (
	"slices"
	"strconv"
)

// move is a few steps that belong together. Its weight, up to maxWeight, says how often a scenario enables it.
type move struct {
	weight int
	make   func(*generator)
}

const maxWeight = 6

var moves []move

// The moves refer to the list, through the moves that come between a plan and its apply.
func init() {
	moves = []move{
		{4, (*generator).declareClaim}, {6, (*generator).release}, {5, (*generator).handOver}, {6, (*generator).reinstall},
		{4, (*generator).changePower}, {2, (*generator).changeFlags}, {4, (*generator).replace}, {4, (*generator).applyAgain},
		{5, (*generator).rollOut}, {3, (*generator).attach}, {3, (*generator).attachFromAnotherState}, {3, (*generator).copyConfiguration},
		{1, (*generator).loseState}, {1, (*generator).invokeAction}, {3, (*generator).drainNode}, {1, (*generator).syncLabels},
		{4, (*generator).fireTrigger}, {3, (*generator).prepareHost}, {2, (*generator).changeHost}, {1, (*generator).replaceHost},
		{2, (*generator).replaceHold},
		{1, (*generator).changePolicy}, {1, (*generator).takeOver}, {3, (*generator).raceForHost},
		{3, (*generator).meddle}, {4, (*generator).meddleWithRelease}, {3, (*generator).breakMachine}, {2, (*generator).swap},
		{3, (*generator).restore}, {2, (*generator).loseDatabase}, {1, (*generator).useWrongEndpoint},
		{1, (*generator).lendOutside}, {1, (*generator).changeBIOSAsTenant}, {1, (*generator).eraseAfterClaim},
		{1, (*generator).buildSoftwareRAID}, {1, (*generator).loseHostTwice}, {1, (*generator).prepareUsedHost},
		{2, (*generator).burnIn}, {1, (*generator).holdBack}, {1, (*generator).flashByVersion},
		{2, (*generator).correctHungInstall}, {2, (*generator).rebuildByHand}, {3, (*generator).moveAddress},
		{3, (*generator).changeStandby}, {1, (*generator).cutStandby}, {1, (*generator).poseAsAgent},
		{1, (*generator).deployInPlaceOfClaim}, {1, (*generator).rebuildAfterUnwatchedInstall},
	}
}

func (g *generator) release() { g.apply(g.removeClaim().actor) }

func (g *generator) handOver() {
	g.release()
	g.apply(g.rival().actor)
}

func (g *generator) image() string {
	if g.chance(30) {
		return g.oneOf(MissingImage, CorruptImage, CorruptQCOW2, HangingImage, LiveImage, "none")
	}
	return g.oneOf("v1", "v2", "v3")
}

func (g *generator) reinstall() {
	c := g.claim()
	g.add("%s set %s %s%s", c.actor, c.address(), g.oneOf("image="+g.image(), "image="+g.image(), "reprovision="+g.next()),
		g.maybe(30, g.oneOf("mode=clean", "mode=")))
	g.apply(c.actor)
}

func (g *generator) changePower() {
	c := g.claim()
	g.add("%s set %s %s%s", c.actor, c.address(), g.oneOf("reboot="+g.next(), "reboot="+g.next(), "online=no", "online="), g.maybe(20, "hard=yes"))
	g.apply(c.actor)
}

func (g *generator) changeFlags() {
	c := g.claim()
	g.add("%s set %s %s", c.actor, c.address(), g.oneOf("protected=yes", "protected=", "paused=yes", "paused=", "detached=yes", "detached=",
		"abandon=yes", "name=n"+g.next(), "timeout=2s"))
	g.apply(c.actor)
}

func (g *generator) replace() {
	c := g.claim()
	if g.chance(40) {
		g.add("%s set %s image=%s", c.actor, c.address(), g.image())
	}
	if g.chance(15) {
		g.add("%s set %s create-first=yes%s", c.actor, c.address(), g.maybe(70, "name=n"+g.next()))
	}
	if g.chance(50) {
		g.add("%s taint %s", c.actor, c.address())
		g.apply(c.actor)
	} else {
		g.apply(c.actor, "replace="+c.address())
	}
}

func (g *generator) applyAgain() { g.apply(g.oneOf(operator, pick(g, g.tenants), pick(g, g.tenants))) }

func (g *generator) attachment() (address, attributes string) {
	switch g.IntN(4) {
	case 0:
		return "hold.x", g.maybe(30, "hard=yes")
	case 1:
		return "rescue.x", g.maybe(50, "iso=rescue")
	}
	return "image.x", "iso=" + g.oneOf("one", "two") + g.maybe(50, "reboot=yes")
}

func (g *generator) attach() {
	c := g.claim()
	address, attributes := g.attachment()
	g.add("%s set %s on=%s %s", c.actor, address, c.name, attributes)
	if g.apply(c.actor); g.chance(50) {
		g.add("%s remove %s", c.actor, address)
		g.apply(c.actor)
	}
}

// attachFromAnotherState has two processes write to one node at once.
func (g *generator) attachFromAnotherState() {
	c := claimRef{"alice", "a"}
	if !slices.Contains(g.claims, c) {
		g.newClaim(c.actor, "")
		g.add("alice apply")
	}
	address, attributes := g.attachment()
	g.add("tools set %s %s", address, attributes)
	g.add("alice set claim.a %s", g.oneOf("reboot="+g.next(), "protected=yes", "protected=", "online=no", "online="))
	both := some(g, []string{"alice", tools}, 2)
	if position := 1 + g.IntN(5); g.chance(50) {
		g.add("%s apply meanwhile=r%d", both[0], position)
	} else {
		g.add("%s apply meanwhile=w%d linger=w%[2]d", both[0], position)
	}
	g.apply(both[1])
}

func (g *generator) copyConfiguration() {
	c := g.newClaim("alice", g.maybe(30, "ready=yes"))
	g.add("copy copy %s", c.address())
	both := some(g, []string{"alice", copycat}, 2)
	if g.chance(60) {
		g.add("%s apply meanwhile=w%d", both[0], 2+g.IntN(10))
	} else {
		g.apply(both[0])
	}
	g.apply(both[1])
}

func (g *generator) loseState() {
	actor, address := operator, "host."+g.machine()
	if g.chance(70) {
		c := g.claim()
		actor, address = c.actor, c.address()
	}
	if g.add("%s forget %s", actor, address); g.chance(60) {
		g.add("%s import %s", actor, address)
	}
	g.apply(actor, g.maybe(40, "adopt=yes"))
}

func (g *generator) invokeAction() {
	if c := g.claim(); g.chance(50) {
		g.add("%s reboot %s%s", c.actor, c.address(), g.trouble())
	} else {
		g.add("ops %s host.%s%s", g.oneOf("reboot", "inspect"), g.machine(), g.trouble())
	}
}

func (g *generator) trigger() string {
	return g.oneOf("erase", "erase", "unpark", "unpark", "inspect", "reboot", "password") + "=" + g.next()
}

func (g *generator) fireTrigger() {
	g.add("ops set host.%s %s%s", g.machine(), g.trigger(), g.maybe(15, "erase-mode=metadata"))
	g.apply(operator)
}

func (g *generator) preparation() string {
	change := g.oneOf("raid=0", "raid=1", "bios=t"+g.next(), "firmware=2."+g.next())
	if g.Site.yes("skip") && change[0] == 'r' {
		return "bios=t" + g.next() // a volume takes every disk, so the two do not go together
	}
	return change
}

func (g *generator) prepareHost() {
	g.add("ops set host.%s %s%s", g.machine(), g.preparation(), g.maybe(30, "on-reboot=yes"))
	g.apply(operator)
}

func (g *generator) changeHost() {
	g.add("ops set host.%s %s", g.machine(), g.oneOf("cordoned=yes", "cordoned=", "paused=yes", "paused=", "detached=yes", "detached=",
		"online=yes", "online=no", "cleaning="+g.oneOf("auto", "full", "metadata", "disabled")))
	g.apply(operator)
}

func (g *generator) replaceHost() { g.replaceAt(operator, "host."+g.machine()) }

func (g *generator) replaceHold() {
	c := g.claim()
	g.add("%s set hold.x on=%s\n%[1]s apply", c.actor, c.name)
	g.replaceAt(c.actor, "hold.x")
}

// replaceAt replaces a host or a hold. With create-first, the create meets the object that it is to replace.
func (g *generator) replaceAt(actor, address string) {
	adopt := ""
	if g.chance(60) {
		g.add("%s set %s create-first=yes", actor, address)
		adopt = g.maybe(70, "adopt=yes")
	}
	g.apply(actor, "replace="+address, adopt)
}

func (g *generator) changePolicy() {
	g.add("ops %s", g.oneOf("set policy.all quota=1", "set policy.all quota=", "remove policy.all", "set namespace.alice tier="+g.next()))
	g.apply(operator)
}

func (g *generator) takeOver() {
	address := "host." + g.machine()
	g.add("ops2 copy %s", address)
	if g.apply(successor); g.chance(40) {
		g.add("ops2 set %s %s", address, g.trigger())
		g.apply(successor)
	}
	if g.chance(50) {
		g.add("ops2 destroy%s", g.trouble())
	}
}

// raceForHost changes a host while a claim's first writes to it are on their way, or the other way round.
func (g *generator) raceForHost() {
	if len(g.claims) >= len(g.Machines()) {
		g.add("%s apply", g.removeClaim().actor)
	}
	g.add("ops set host.%s %s", g.machine(), g.oneOf("cordoned=yes", "cordoned=yes", "erase="+g.next(), g.trigger(), g.preparation()))
	both, position := some(g, []string{operator, g.rival().actor}, 2), "w"+strconv.Itoa(1+g.IntN(2))
	g.add("%s apply meanwhile=%s slow=%[2]s", both[0], position)
	g.apply(both[1])
}

func (g *generator) meddle() {
	machine := g.machine()
	for range 1 + g.IntN(2) {
		verb := g.oneOf("abort", "manage", "provide", "undeploy", "clean", "erase", "deploy", "deploy", "rebuild", "power-off", "maintain",
			"replace-traits", "fill-traits")
		if verb == "deploy" {
			machine += g.maybe(50, "bind=yes")
		}
		g.add("person %s %s", verb, machine)
	}
}

// meddleWithRelease stops a release or an erase half-way, and has somebody else act on the host before it goes on.
func (g *generator) meddleWithRelease() {
	actor, machine := g.claim().actor, g.machine()
	if g.chance(75) {
		actor = g.removeClaim().actor
	} else if c := g.claim(); g.chance(60) {
		actor = c.actor
		g.add("%s set %s mode=clean reprovision=%s", actor, c.address(), g.next())
	}
	if g.chance(20) {
		g.add("world stall %s work=erase", machine)
	}
	if g.chance(30) {
		g.overtaken(actor)
	} else {
		g.add("%s apply %s=%s", actor, g.oneOf(ctrlC, die), g.position())
	}
	switch g.IntN(6) {
	case 0:
		g.add("world wait for=%dms\nperson abort %s\nperson manage %[2]s", 100+g.IntN(400), machine)
	case 1:
		g.add("world wait\nperson clean %s", machine)
	case 2:
		g.add("person replace-traits %s", machine)
	case 3:
		g.add("world wait\nperson deploy %s", machine)
	default:
		g.add("ops set host.%s %s=%s", machine, g.oneOf("unpark", "unpark", "erase"), g.next())
		g.apply(operator)
	}
	for _, next := range some(g, []string{actor, g.rival().actor}, 2) {
		g.apply(next)
	}
}

func (g *generator) breakMachine() {
	machine := g.machine()
	switch verb := g.oneOf("kill-bmc", "fail", "fail", "fail", "stall", "power-off", "power-on", "software-raid", "change-bios", "mend"); verb {
	case "fail", "stall":
		g.add("world %s %s work=%s", verb, machine, g.oneOf("erase", "erase", "deploy", "deploy", "inspection", "RAID", "flash"))
	default:
		g.add("world %s %s", verb, machine)
	}
	pick(g, []func(){g.release, g.handOver, g.reinstall, g.changePower, g.fireTrigger})()
}

func (g *generator) swap() {
	if len(g.Machines()) == 1 {
		g.Site["hosts"] = "2"
	}
	pair := some(g, g.Machines(), 2)
	g.add("world %s %s with=%s", g.oneOf("swap-addresses", "swap-addresses", "swap-disks"), pair[0], pair[1])
	pick(g, []func(){g.release, g.reinstall, g.fireTrigger})()
}

func (g *generator) restore() {
	g.add("world backup")
	for range 1 + g.IntN(2) {
		pick(g, []func(){g.declareClaim, g.handOver, g.reinstall, g.fireTrigger, g.changePower})()
	}
	g.afterRewind("restore")
}

func (g *generator) loseDatabase() { g.afterRewind("lose-database") }

func (g *generator) afterRewind(verb string) {
	if g.chance(70) {
		g.add("ops apply")
	}
	if g.add("world %s", verb); g.chance(70) {
		g.apply(operator)
	}
	if g.chance(50) {
		g.apply(g.rival().actor)
	}
}

// useWrongEndpoint has one apply reach an empty Ironic. The next ones reach the right one again.
func (g *generator) useWrongEndpoint() {
	g.attach()
	g.add("world backup\nworld lose-database\n%s apply\nworld restore", g.claim().actor)
}

// lendOutside detaches a free host, has it used elsewhere, and gives it to a tenant.
func (g *generator) lendOutside() {
	g.add("%s apply", g.removeClaim().actor)
	g.add("ops set host.%s detached=yes\nops apply\nworld use-elsewhere %[1]s\nops set host.%[1]s detached=", g.machine())
	g.apply(operator)
	g.apply(g.rival().actor)
}

func (g *generator) changeBIOSAsTenant() {
	machine := g.machine()
	g.add("%s apply", g.removeClaim().actor)
	g.add("ops set host.%s bios=t%s\nops apply", machine, g.next())
	g.declareClaim()
	g.add("world change-bios %s", machine)
	g.handOver()
}

// eraseAfterClaim asks for an erase that must wait for the claim to go, perhaps under another operator.
func (g *generator) eraseAfterClaim() {
	g.claim()
	g.add("ops set host.%s erase=%s\nops apply", g.machine(), g.next())
	if g.chance(60) {
		g.takeOver()
	}
	g.handOver()
}

func (g *generator) buildSoftwareRAID() {
	g.claim()
	g.add("world software-raid %s", g.machine())
	g.handOver()
}

// loseHostTwice has a claim lose its host to a rival without noticing, and then apply first after a database loss.
func (g *generator) loseHostTwice() {
	stale := g.claim()
	g.add("person undeploy %s", g.machine())
	g.apply(g.rival().actor)
	g.add("ops apply\nworld lose-database\nops apply")
	g.apply(stale.actor)
}

// prepareUsedHost changes a free host that still has a system on its disk.
func (g *generator) prepareUsedHost() {
	g.Site["cleaning"] = "disabled"
	g.release()
	g.prepareHost()
}

// correctHungInstall stops waiting for a write that hangs, and then changes the claim again, puts it back or removes it.
func (g *generator) correctHungInstall() {
	c := g.claim()
	g.add("world stall %s work=deploy", g.machine())
	g.add("%s set %s %s", c.actor, c.address(), g.oneOf("image=v2", "reprovision="+g.next()))
	g.add("%s apply %s=r%d", c.actor, g.oneOf(ctrlC, die), 6+g.IntN(20))
	g.add("%s set %s %s", c.actor, c.address(), g.oneOf("image= reprovision=", "image=v3", "image="+g.image(), "reprovision="+g.next()))
	g.apply(c.actor)
}

// rebuildByHand replaces a claim's system through Ironic, which may fail, and has the claim apply afterwards.
func (g *generator) rebuildByHand() {
	c, machine := g.claim(), g.machine()
	if g.chance(25) {
		g.add("world fail %s work=deploy", machine)
	}
	g.add("person rebuild %s", machine)
	pick(g, []func(){func() { g.apply(c.actor) }, g.changePower, g.reinstall})()
}

// deployInPlaceOfClaim stops a create about when it announces its install, and has a person deploy what it has prepared.
func (g *generator) deployInPlaceOfClaim() {
	if len(g.claims) >= len(g.Machines()) {
		g.add("%s apply", g.removeClaim().actor)
	}
	actor := g.newClaim(pick(g, g.tenants), "").actor
	g.add("%s apply %s=w%d+\nworld wait for=1s", actor, g.oneOf(ctrlC, die, die), 4+g.IntN(4))
	for _, machine := range g.Machines() {
		g.add("person deploy-prepared %s%s", machine, g.maybe(50, "drive=yes"))
	}
	g.apply(actor)
}

// rebuildAfterUnwatchedInstall stops a reinstall at some write, and has a person rebuild the machines before the next apply.
func (g *generator) rebuildAfterUnwatchedInstall() {
	c := g.claim()
	g.add("%s set %s image=v%s%s", c.actor, c.address(), g.next(), g.maybe(70, "mode=clean"))
	g.add("%s apply %s=w%d+\nworld wait for=2s", c.actor, g.oneOf(ctrlC, die), 3+g.IntN(12))
	for _, machine := range g.Machines() {
		g.add("person rebuild %s", machine)
	}
	g.apply(c.actor)
}

// moveAddress changes the addresses of two hosts while a system has one of them, and then has other systems installed.
func (g *generator) moveAddress() {
	if len(g.Machines()) == 1 {
		g.Site["hosts"] = "2"
	}
	pair, c := some(g, g.Machines(), 2), g.claim()
	g.add("ops set host.%s address=1\nops set host.%s address=2\nops apply", pair[0], pair[1])
	g.add("%s set %s addressed=yes reprovision=%s", c.actor, c.address(), g.next())
	g.apply(c.actor)
	for _, machine := range pair {
		g.add("ops set host.%s address=%s", machine, g.oneOf("1", "2", "3"))
	}
	g.apply(operator)
	if g.chance(30) {
		pick(g, []func(){g.release, g.reinstall, g.loseDatabase})()
		g.apply(operator)
	}
	g.apply(g.newClaim(pick(g, g.tenants), "addressed=yes").actor)
}
