package step

import "cmp"

// withPast adds the host's updated past to an update that sets or drops the binding or the reservation. Keeping the past
// then costs no write of its own.
func (g Goal) withPast(o Observed, next Step) Step {
	update, updates := next.Action.(UpdateNode)
	if !updates || update.InstanceUUID == nil || update.Past != "" || update.EmptyInstanceInfo {
		return next
	}
	n := o.Node
	byClaim := g.Record == ClaimRecord && (update.Claim != nil && !update.Claim.Tentative || n.ReleaseLocked() || *update.InstanceUUID == n.ReleaseLock())
	if byClaim || g.Record == HostRecord && n.HostLocked() && !n.State.Deployed() {
		if past := cmp.Or(n.Past, o.Run.Past).With(n, update.Claim); past != n.Past {
			update.Past = past
			next.Action = update
		}
	}
	return next
}

const pastKey Key = "past"

// RestorePast writes the host's past back after an undeploy, if no other write has done so.
func (o Observed) RestorePast() Step {
	if o.Node.Past != "" || o.Run.Past == "" || o.Tried(pastKey) {
		return Step{}
	}
	return Do("keep the host's history", UpdateNode{Past: o.Run.Past}).As(pastKey).IfAllowed()
}
