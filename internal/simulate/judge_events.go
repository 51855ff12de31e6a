package simulate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges each thing that happens to a machine, against the plan of the operation that caused it.

func (j *judge) judgeEvent(event datacenter.Event) {
	m, op := j.machine(event.Machine), j.operations[event.Caller]
	if event.Caller == person && m.misaddressed {
		j.noteMisdirectedPerson(m)
	}
	defer j.checkActions(op, event) // last, so that a graver fault is the one reported
	switch event.Kind {
	case datacenter.ErasedMetadata, datacenter.ErasedFully, datacenter.WroteImage, datacenter.Damaged, datacenter.BuiltRAID, datacenter.DeletedRAID,
		datacenter.TestedDisks:
		if op != nil && j.isRightMachine(m, op, event) {
			j.checkLoss(m, op, event)
		}
		j.noteLoss(m, op, event)
	case datacenter.PoweredOff:
		j.checkReplacement(m, op, event)
		j.checkDrained(m, op, event)
		if op != nil && j.isRightMachine(m, op, event) && m.tenure.matters() && m.running == m.tenure.system {
			j.checkShutdown(m, op, event)
		} else if op == nil && m.tenure != nil {
			m.tenure.mayRepeat = true
		}
		m.stoppedBy = op
		m.running, m.buttonPressed = nil, event.Caller == datacenter.ByHand || m.misaddressed
	case datacenter.PassedTest, datacenter.FailedTest:
		m.noteTest(event)
	case datacenter.FakedStep:
		j.checkAgent(op, event)
	case datacenter.Flashed:
		if m.tenure != nil {
			m.tenure.rebootAsked = true // Ironic restarts the machine to apply a flash, and then once more
		}
	case datacenter.PoweredOn:
		m.takenForOff, m.restartedByIronic = false, event.Caller == datacenter.ByIronic
		if m.buttonPressed = event.Caller == datacenter.ByHand || m.misaddressed; op != nil && len(m.holds) > 0 && op.plan.at.After(m.heldSince) && !m.misaddressed {
			j.broken(op, ReportsAreTrue, "a machine is powered on under a power hold", "%s", event)
		}
	case datacenter.Booted:
		m.running, m.runningSince = event.System, event.At
		if m.tenure != nil && event.System != nil && event.System == m.tenure.system {
			m.outageForgotten, m.rescueLeft = false, false
		}
		if event.System != nil {
			j.checkAddress(m, op, event)
			j.checkRestart(m, event)
			j.judgeBoot(m, op, event)
		}
		if m.ramdiskOf = nil; event.Detail == string(datacenter.Ramdisk) {
			m.ramdiskOf = op
		}
	}
}

// noteMisdirectedPerson is for a person's verb that has reached another machine than was meant. With fast track, the agent
// stays running there and takes the other node's steps from then on, so judging ends.
func (j *judge) noteMisdirectedPerson(m *machineFacts) {
	if m.tenure != nil {
		m.tenure.meddledWith = true
	}
	j.misdirected = true
	j.over = j.over || j.model.profile.FastTrack && j.excuses(byHand)
}

// isRightMachine fails an operation that reaches a machine through another machine's node. Addresses are swapped only
// while Ironic is idle, so work that began before the swap can only be work that a restore has made Ironic forget.
func (j *judge) isRightMachine(m *machineFacts, op *operation, event datacenter.Event) bool {
	if m.misaddressed && (!op.ended || !j.rewound) {
		j.broken(op, NoSurpriseWipe, "a machine is worked on through another machine's host", "%s", event)
	}
	return !m.misaddressed
}

// announces reports whether the operation's plan has shown this loss on this machine.
func (op *operation) announces(m *machineFacts, loss step.Effect) bool {
	if kindOf(op.Address) == "host" {
		return nameOf(op.Address) == m.Name && op.Effect >= loss
	}
	return op.ErasesNewHost || op.plan.facts.machineOf[op.HostUUID] == m && op.Effect >= loss
}

func (j *judge) checkLoss(m *machineFacts, op *operation, event datacenter.Event) {
	loss, t := step.ErasesAllDisks, m.tenure
	if event.Kind == datacenter.WroteImage || event.Kind == datacenter.Damaged && len(event.Disks) == 1 {
		loss = step.ErasesRootDisk
	}
	hadContent := slices.ContainsFunc(event.Disks, func(disk datacenter.Disk) bool { return disk.System != nil || len(disk.Owners) > 0 })
	hitsTenure := t.matters() && slices.ContainsFunc(event.Disks, func(disk datacenter.Disk) bool { return disk.System == t.system })
	claim, isClaim := op.claim()
	cleansWipedDisks := m.wiped && isClaim && (op.announces(m, step.ErasesRootDisk) || j.model.forbidsDisabling && event.Automated)
	switch {
	case hadContent && !op.announces(m, loss) && (!cleansWipedDisks || !j.excuses(wipedAlready)):
		j.broken(op, NoSurpriseWipe, "disks are erased or written, and the plan did not say so", "%s, after a plan to %s", event, describe(op.Change))
	case slices.ContainsFunc(event.Disks, m.spares) && event.Kind != datacenter.BuiltRAID && event.Kind != datacenter.DeletedRAID:
		j.broken(op, NoSurpriseWipe, "a disk in skip_disks is erased or written", "%s", event)
	case t.owns(op) && t.protected && t.system != nil && !t.meddledWith && !t.givenUp && !j.excuses(m.blindness(op)):
		j.broken(op, NoSurpriseWipe, "a protected claim's disks are erased or written", "%s", event)
	case hitsTenure && !t.owns(op):
		j.trespass(m, op, event, "a system is destroyed by somebody other than its holder")
	case hitsTenure && t.replaced && op.Action == terraform.Update && t.finished && !t.askedAnew && !j.rewound:
		j.broken(op, NoSurpriseWipe, "a system that somebody has replaced is erased, with no change of the configuration", "%s", event)
	case hitsTenure && t.holder != op.holder() && j.hasTakenUp(t.holder) && !t.shared:
		j.broken(op, OneHostOneClaim, liveNamesake, "%s", event)
	case isClaim && op.Action != terraform.Destroy && hitsTenure && claim.Workload == j.model.Image(MissingImage):
		j.broken(op, CheckFirst, "a system is destroyed for an image that is not there", "%s", event)
	case event.Kind != datacenter.WroteImage || !isClaim:
	case m.cordoned && !t.owns(op) && !j.takesBack(m, op):
		j.broken(op, OneHostOneClaim, "a claim takes a host that was cordoned while it was free", "%s", event)
	case m.heldBack && !t.owns(op) && !j.takesBack(m, op):
		j.broken(op, ReportsAreTrue, "a claim takes a host that falls short or has failed its burn-in", "%s", event)
	case m.eraseWaits && t != nil && t.released && t.holder != op.holder():
		j.broken(op, AnnouncedEraseHappens, "a claim takes a host whose erase_trigger still waits", "%s", event)
	case m.assetTag != "" && t != nil && t.released && t.holder != op.holder() && m.State().BIOS["AssetTag"] == tenantsTag && !m.leavesData:
		j.broken(op, ReportsAreTrue, "a claim takes a host with the BIOS settings of the claim before", "%s", event)
	case event.Disks[0].GiB > m.Disks()[0].GiB:
		j.broken(op, NoSurpriseWipe, "a system is written to a data disk", "%s", event)
	case !t.owns(op) || op.Action != terraform.Update || t.leaving || op.TakesHost || !t.finished:
	case op.Effect != step.ErasesRootDisk || t.disk == "" || t.disk == event.Disks[0].Serial:
	case t.meddledWith && !t.reported && j.excuses(byHand):
		// A person's rebuild has failed before the claim recorded its install, so Ironic shows only a first install that has failed.
	default:
		j.broken(op, NoSurpriseWipe, "a rebuild writes another disk than the system's", "%s", event)
	}
	if hitsTenure && t.holder == op.holder() && op.Action == terraform.Update && t.install == installOf(claim) && t.finished && !t.mayRepeat {
		j.broken(op, Converges, "an install is done twice", "%s", event)
	}
}

// trespass fails an operation that harms a system which is not its own, unless it could not know.
func (j *judge) trespass(m *machineFacts, op *operation, event datacenter.Event, rule string) {
	if j.excuses(m.blindness(op)) {
		m.tenure.givenUp, j.robbed[m.tenure.holder] = true, m.blindness(op)
	} else if m.tenure.squatsOn(op) && j.excuses(byHand) {
		m.tenure.givenUp = true
	} else if kindOf(op.Address) == "host" {
		j.broken(op, NoSurpriseWipe, rule, "%s, which %v holds", event, m.tenure.holder)
	} else {
		j.broken(op, OneHostOneClaim, rule, "%s, which %v holds", event, m.tenure.holder)
	}
}

const liveNamesake = "a second state takes over a create of the same name that is still running"

func (j *judge) isAtWork(h holder) bool {
	return slices.ContainsFunc(j.active, func(op *operation) bool { return op.holder() == h })
}

// takesBack reports whether the operation's claim had the machine already, by its state, when Ironic forgot that.
func (j *judge) takesBack(m *machineFacts, op *operation) bool {
	return j.rewound && op.Action == terraform.Update && !op.TakesHost && op.plan.facts.machineOf[op.HostUUID] == m
}

// hasTakenUp reports whether a running operation of the holder's has begun its work. One that only waits to resume a dead
// create has no more right to it than a rival.
func (j *judge) hasTakenUp(h holder) bool {
	return slices.ContainsFunc(j.active, func(op *operation) bool { return op.holder() == h && op.updated })
}

func (j *judge) noteLoss(m *machineFacts, op *operation, event datacenter.Event) {
	if t := m.tenure; t != nil && slices.ContainsFunc(event.Disks, func(disk datacenter.Disk) bool { return disk.System == t.system }) {
		t.system = nil
	}
	if op != nil && kindOf(op.Address) == "host" {
		m.eraseWaits, m.erasedByHostAt = false, event.At
	}
	if t := m.tenure; t != nil && (event.Kind == datacenter.ErasedMetadata || event.Kind == datacenter.ErasedFully) {
		t.disk = "" // there is no data disk left to spare
		if t.system != nil && imageName(t.system.ImageURL) == LiveImage {
			t.system = nil // it was on no disk, and has been stopped for the erase
		}
	}
	m.hasHistory = m.hasHistory || event.Kind == datacenter.ErasedFully || event.Kind == datacenter.WroteImage
	m.wiped = event.Kind == datacenter.ErasedMetadata || event.Kind == datacenter.ErasedFully
	switch event.Kind {
	case datacenter.ErasedFully:
		m.fullErases++
	case datacenter.WroteImage:
		if op != nil || !j.noteReplacement(m, event.System) {
			j.noteInstall(m, op, event)
			m.tenure.disk = event.Disks[0].Serial
		}
	}
}

// noteInstall begins a tenure, or continues one with a new system.
func (j *judge) noteInstall(m *machineFacts, op *operation, event datacenter.Event) {
	if op == nil {
		view, _ := j.model.Node(m.node)
		byPerson := &tenure{system: event.System, finished: true, unbound: view.InstanceUUID == "", givenUp: m.misaddressed && j.excuses(byHand)}
		byPerson.deployedUnder = view.InstanceUUID
		if t := m.tenure; t != nil && t.unbound && !t.givenUp && byPerson.unbound {
			byPerson.awaited = cmp.Or(t.holder, t.awaited)
		}
		m.tenure, m.installedAt = byPerson, event.At
		return
	}
	if exception := m.blindness(op); exception != "" {
		j.expose(m.Disks(), exception)
	}
	if t := m.tenure; t == nil || t.holder != op.holder() || op.Action == terraform.Create || t.leaving || t.givenUp {
		prior, _ := op.Prior.(terraform.ClaimState)
		resumes := prior.Memory.Claim != nil && prior.Memory.Claim.Unfinished
		m.tenure = &tenure{holder: op.holder(), finished: op.Action == terraform.Update && !resumes, shared: t.owns(op) && t.shared}
		if m.tenure.finished {
			m.tenure.finishedAt = event.At
		}
	}
	claim, _ := op.claim()
	t := m.tenure
	t.shared = t.shared || j.importedEarly[claim.ID]
	t.replaced, t.askedAnew, t.stoppedUnseen = false, false, false
	t.outlasted = slices.ContainsFunc(j.lingerers, func(other *operation) bool {
		return other.process != op.process && !other.ended && (other.HostUUID == "" || other.plan.facts.machineOf[other.HostUUID] == m)
	})
	t.claim, t.system, t.disk, t.erasedUnseen, t.reported = claim.ID, event.System, "", false, false
	t.install, t.rebootedFor, t.mayRepeat = installOf(claim), claim.Power.RebootTrigger, op.ended && (j.isAtWork(t.holder) || j.rewound) || m.State().BMCDead
	if last := j.lastOf[t.holder]; last != op && last.Action == terraform.Destroy && !last.Deposed {
		t.leaving = true // the install has outlived its run, and the claim's destroy has begun
	}
	m.installedAt, m.behind, m.unseen, m.abortHidden = event.At, false, false, false
	if view, _ := j.model.Node(m.node); op.ended && j.rewound && view.State != "deploying" && view.State != "wait call-back" && view.State != "active" {
		m.behind, m.unseen, t.unbound = true, true, true // the agent has finished an install that Ironic has forgotten
	}
}

// judgeBoot lets a claim's system read the disks, and then write its own data to them.
func (j *judge) judgeBoot(m *machineFacts, op *operation, event datacenter.Event) {
	system, installer := event.System, j.operations[event.System.Caller]
	if t := m.tenure; system.Caller == person && event.Detail == string(datacenter.LiveISO) && t != nil && t.system != nil && t.system.ImageURL == system.ImageURL {
		t.system = system // a rebuild has only booted the claim's ISO again
	}
	if installer == nil || kindOf(installer.Address) != "claim" {
		return
	}
	if event.Detail == string(datacenter.LiveISO) && (m.tenure == nil || m.tenure.system != system) {
		j.noteInstall(m, installer, event)
	}
	if op != nil && m.tenure.released && !m.misaddressed {
		config, byHost := op.Config.(terraform.Host)
		asksForIt := m.everLeftData && config.Power.Online != nil && *config.Power.Online
		if byHost && (!asksForIt || !j.excuses(operatorsChoice)) && !j.excuses(m.blindness(op)) {
			j.broken(op, NoTenantReadsAnother, "the system on a free host's disk is booted", "%s", event)
		}
	}
	owner := OwnerOf(system.UserData)
	if event.Detail == string(datacenter.LiveISO) {
		owner = installer.process.actor.namespace + "/" + nameOf(installer.Address)
	}
	if namespaceOf(owner) != hostNamespace && m.tenure.system == system {
		j.checkReads(m, installer, owner)
	}
	if m.State().Running.System != system {
		return // it has been stopped again already
	}
	if j.marks[system] == "" {
		j.marks[system] = owner + "#" + strconv.Itoa(len(j.marks))
	}
	m.wiped = false
	if m.WriteData(j.marks[system]); m.leavesData {
		j.expose(m.Disks(), operatorsChoice)
	}
}

func (j *judge) checkReads(m *machineFacts, op *operation, reader string) {
	for _, disk := range m.erasable() {
		for _, mark := range disk.Owners {
			if namespaceOf(mark) != namespaceOf(reader) && !j.excuses(j.exposed[mark]) {
				j.broken(op, NoTenantReadsAnother, "a tenant's system boots beside another's data", "%s can read %s on %s", reader, mark, disk.Serial)
			}
		}
	}
}

// checkPool fails a release that lets Ironic offer a node to other tools while the claim's system is still on its disks.
func (j *judge) checkPool() {
	for _, m := range j.machines {
		t := m.tenure
		if t == nil || t.system == nil || t.disk == "" || !t.leaving || t.meddledWith || t.pooledByHand || t.unbound || m.everLeftData || m.misaddressed {
			continue
		}
		if view, _ := j.model.Node(m.node); view.Offered() {
			j.broken(nil, NoTenantReadsAnother, "Ironic offers a node to any tool with a claim's system on it", "%s has the system of %v", m.Name, t.holder)
		}
	}
}

// checkReplacement fails a destroy that stops a system to make way for a claim whose image is not there.
func (j *judge) checkReplacement(m *machineFacts, op *operation, event datacenter.Event) {
	if op == nil || op.Action != terraform.Destroy || op.Deposed || !m.tenure.owns(op) || m.running == nil || m.running != m.tenure.system {
		return
	}
	if next, replaced := op.Config.(terraform.Claim); replaced && next.Workload == j.model.Image(MissingImage) {
		j.broken(op, CheckFirst, "a system is stopped to be replaced by one whose image is not there", "%s", event)
	}
}

// checkShutdown judges an operation that stops a system on which somebody counts.
func (j *judge) checkShutdown(m *machineFacts, op *operation, event datacenter.Event) {
	t := m.tenure
	claim, isClaim := op.claim()
	switch {
	case !isClaim && (kindOf(op.Address) != "host" || op.Action == invoked && !t.unbound):
		t.mayRepeat = true // a hold, a data image, a rescue or an action, which name their host
		return
	case !t.owns(op):
		j.trespass(m, op, event, "a system is stopped by somebody other than its holder")
		return
	case op.Action != terraform.Update || !isOnline(claim.Power):
		return
	case claim.Workload == j.model.Image(MissingImage) && claim.Power.RebootTrigger == t.rebootedFor && !t.mayRepeat:
		j.broken(op, CheckFirst, "a system is stopped for an image that is not there", "%s", event)
	case t.install == installOf(claim) && claim.Power.RebootTrigger == t.rebootedFor && !t.mayRepeat && !t.rebootAsked && t.finished:
		j.broken(op, Converges, "a reboot is done twice", "%s", event)
	}
	t.rebootedFor, t.rebootAsked = claim.Power.RebootTrigger, false
	j.checkMemberShutdown(m, op, event)
}
