package simulate

import (
	"slices"
	"time"
)

// members are the claims of one group, which one actor declares.
type members []claimRef

// rollOut makes a group of a tenant's claims, perhaps lets something befall it, and changes all members.
func (g *generator) rollOut() {
	group := g.formGroup()
	if g.chance(75) {
		pick(g, []func(members){
			g.interruptPowerOn, g.restartGroup, g.replaceStoppedMember, g.loseMembersHost, g.killMember, g.abandonMember, g.loseGroupsRecords,
		})(group)
	}
	g.setAll(group, g.oneOf("image="+g.image(), "image="+HangingImage, "image=v"+g.next(), "reboot="+g.next()))
	g.apply(group[0].actor)
}

func (g *generator) formGroup() members {
	actor := g.claim().actor
	if len(g.Machines()) == 1 {
		g.Site["hosts"] = "2"
	}
	for len(g.claims) < len(g.Machines()) {
		g.newClaim(actor, "")
	}
	group := slices.DeleteFunc(slices.Clone(g.claims), func(c claimRef) bool { return c.actor != actor })
	g.setAll(group, "group=g"+g.maybe(70, "ready=yes"))
	g.apply(actor)
	return group
}

func (g *generator) setAll(group members, change string) {
	for _, c := range group {
		g.add("%s set %s %s", c.actor, c.address(), change)
	}
}

func (g *generator) turnOff(group members) {
	g.setAll(group, "online=no")
	g.apply(group[0].actor)
	g.setAll(group, "online=")
}

func (g *generator) restartGroup(group members) {
	g.turnOff(group)
	g.apply(group[0].actor)
}

// interruptPowerOn leaves members that run well, and that no apply has seen ready.
func (g *generator) interruptPowerOn(group members) {
	g.turnOff(group)
	g.add("%s apply %s=w%d+\nworld wait for=2s", group[0].actor, g.oneOf(ctrlC, die), 3*len(group)+g.IntN(2))
}

func (g *generator) stopRollout(group members) {
	g.setAll(group, "image="+HangingImage)
	g.add("%s apply", group[0].actor)
}

func (g *generator) replaceStoppedMember(group members) {
	g.stopRollout(group)
	g.apply(group[0].actor, "replace="+pick(g, group).address())
}

func (g *generator) loseMembersHost(group members) {
	if g.chance(50) {
		g.stopRollout(group)
	}
	g.add("person undeploy %s\nworld wait for=2s", g.machine())
}

// killMember cuts a machine's power and that of its BMC, and gives Ironic the time to notice.
func (g *generator) killMember(members) {
	g.add("world kill-bmc %s\nworld power-off %[1]s\nworld wait for=%s", g.machine(), unnoticed+time.Second)
}

// abandonMember replaces a member that may be the dead one, in the apply that rolls an image. A new host is there for it.
func (g *generator) abandonMember(group members) {
	if len(g.Machines()) == 2 {
		g.Site["hosts"] = "3"
	}
	g.killMember(group)
	g.setAll(group, "abandon=yes image=v"+g.next())
	g.apply(group[0].actor, "replace="+pick(g, group).address())
}

func (g *generator) loseGroupsRecords(group members) {
	if g.chance(50) {
		g.stopRollout(group)
	} else {
		g.add("person power-off %s", g.machine())
	}
	g.add("ops apply\nworld lose-database")
	g.apply(operator)
}
