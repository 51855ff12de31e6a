package simulate

import "slices"

// rollOut makes a group of a tenant's claims, and changes them all.
func (g *generator) rollOut() {
	actor := g.claim().actor
	if len(g.Machines()) == 1 {
		g.Site["hosts"] = "2"
	}
	for len(g.claims) < len(g.Machines()) {
		g.newClaim(actor, "")
	}
	members := slices.DeleteFunc(slices.Clone(g.claims), func(c claimRef) bool { return c.actor != actor })
	for _, change := range []string{"group=g" + g.maybe(70, "ready=yes"), g.oneOf("image="+g.image(), "image="+HangingImage, "reboot="+g.next())} {
		for _, c := range members {
			g.add("%s set %s %s", actor, c.address(), change)
		}
		g.apply(actor)
	}
}
