package simulate

import (
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file keeps the judge's account of whose system is on each machine, and of who can know that.

// machineFacts is what the judge knows of one machine.
type machineFacts struct {
	*datacenter.Machine
	// node is the name of the host's node.
	node string
	// uuids are those that the node has had.
	uuids []string
	// tenure is nil until a system has been installed.
	tenure *tenure
	// running is the system that has been booted at runningSince, or nil.
	running      *datacenter.System
	runningSince time.Time
	// traitsReplacedAt is when another tool last replaced the node's traits.
	traitsReplacedAt time.Time
	// stoppedBy is the operation that has powered the machine off last, or nil.
	stoppedBy *operation
	// ramdiskOf is the operation whose ramdisk the machine has booted last. It is nil after any other boot.
	ramdiskOf *operation
	// keptOn is what ramdiskOf was when the operator last had the machine left running, by detached or by online.
	keptOn *operation
	// releaseOpen says that a claim's destroy has begun on the host, and none has given it back since.
	releaseOpen bool
	// installedAt is when a system was last written or booted live.
	installedAt time.Time
	// erasedByHostAt is when an operation on the host last erased its disks or changed their RAID.
	erasedByHostAt time.Time
	// fullErases counts those that have ended well.
	fullErases int

	// These are the operator's settings, by the applies so far. While an apply is in doubt, each has its laxer value.
	leavesData, sparesDataDisk, cordoned bool
	// heldBack says that the operator last applied to a free machine that lacks a GPU or has failedTests.
	heldBack     bool
	failedTests  []string
	everLeftData bool
	// assetTag is the BIOS setting that the operator has declared, once the machine has had it.
	assetTag string
	// eraseWaits says that the operator has changed erase_trigger while a claim had the host, and has not withdrawn that.
	eraseWaits bool
	// holds are the keys of the power holds that have been placed, and that nobody has begun to lift.
	holds     []string
	heldSince time.Time

	// behind says that Ironic has forgotten the last install, and no state that knows of it has applied since.
	behind bool
	// behindInBackup says that this was so already when the last backup was made.
	behindInBackup bool
	// wiped says that an erase has covered the disks, and nothing has been written to them since.
	wiped bool
	// outageForgotten says that the machine was on or taken for installed, and did not run its claim's system, when Ironic last forgot its past.
	outageForgotten bool
	// restartedByIronic says that the power sync, and no request, has powered the machine on last.
	restartedByIronic bool
	// attachedAt is when an apply last began to end the host's detachment, during which Ironic does not read its power.
	attachedAt time.Time
	// takenForOff says that a backup has the machine as off, and that it has been on all along.
	takenForOff bool
	// rescueLeft says that a warning has told of a rescue that was destroyed with the machine still in it.
	rescueLeft bool
	// needsReboot says that a warning has advised a reboot.
	needsReboot bool
	// seenAt is when each operator's state last saw the host. unseen says that none had seen the last install when Ironic forgot it.
	seenAt map[string]time.Time
	unseen bool
	// formerHolders are the claims whose states have had the host.
	formerHolders []holder

	// buttonPressed says that Ironic may have the wrong power, and misaddressed that the host's address leads elsewhere.
	buttonPressed, misaddressed bool
	// abortedAt is when a person last aborted the node's work. abortHidden says that Ironic has kept no sign of that.
	abortedAt   time.Time
	abortHidden bool
	// abortEverHidden outlasts the next install, as last_erase does.
	abortEverHidden bool
	// hasHistory says that an erase or an install has ended since Ironic last forgot its past.
	hasHistory bool
}

// holder is a claim in a state. The zero value is a person.
type holder struct {
	actor   string
	address terraform.Address
}

// tenure is the time for which one holder has a machine, through any number of reinstalls.
type tenure struct {
	holder
	claim spec.ID
	// system is nil while it is erased or damaged. disk is the serial number of the disk that the holder wrote to.
	system *datacenter.System
	disk   string
	// finished says that an apply has reported the claim as created.
	finished   bool
	finishedAt time.Time
	// reported says that the holder's state has seen the last install succeed.
	reported bool
	// protected says that an apply has protected the claim, and none has begun to lift that.
	protected bool
	// shared says that a second state has imported the claim.
	shared bool
	// leaving says that the holder has begun to destroy the claim, and released that it has succeeded and left the host free.
	leaving, released bool
	// erasedUnseen says that Ironic has forgotten a run of the holder's that destroys the system, and saved nothing of that.
	erasedUnseen bool
	// stoppedUnseen says that the system was stopped when Ironic went back to a time before its install.
	stoppedUnseen bool
	// outlasted says that another operation, with a PATCH that lingers, was at work while the system was written.
	outlasted bool
	// replaced says that a person has deployed the claim's node again, so that system is theirs.
	replaced bool
	// askedAnew says that an apply has begun with another install than the one that was written.
	askedAnew bool
	// meddledWith says that a person has changed the node's state or its machine.
	meddledWith bool
	// pooledByHand says that a person has taken over or ended the maintenance which kept other tools off the node.
	pooledByHand bool
	// unbound says that Ironic has lost the binding, or never had one. The operator may then give the machine up.
	unbound, givenUp bool
	// awaited is the claim whose system a person has replaced while Ironic had lost its binding. The host is still that claim's.
	awaited holder
	// deployedUnder is the binding that the node had when a person deployed it.
	deployedUnder string

	// install is what was asked for when the system was written, and rebootedFor the last reboot_trigger that was served.
	install, rebootedFor string
	// rebootAsked says that an apply has begun with a new reboot_trigger, and the machine has not been stopped since.
	rebootAsked bool
	// mayRepeat says that something has happened since that can make an install or a reboot necessary again.
	mayRepeat bool

	// group is the one that the claim has joined, probed says that it has ready_when, and takenDown that an apply of
	// its own has stopped the machine.
	group             string
	probed, takenDown bool
	// drained says that an apply has given the claim a drain, and none has begun to remove it.
	drained bool
	// drainedSince is when that began. drainForgotten says that a backup from before then is in force, and no apply of the
	// claim has followed.
	drainedSince   time.Time
	drainForgotten bool
}

// matters reports whether somebody counts on the system.
func (t *tenure) matters() bool { return t != nil && t.system != nil && !t.leaving && !t.givenUp }

func (op *operation) holder() holder { return holder{op.process.actor.name, op.Address} }

// claim is the configuration of a claim's operation. For a destroy it is the one in state.
func (op *operation) claim() (terraform.Claim, bool) {
	if prior, exists := op.Prior.(terraform.ClaimState); exists && op.Action == terraform.Destroy {
		return terraform.Claim{Spec: prior.Spec}, true
	}
	config, isClaim := op.Config.(terraform.Claim)
	return config, isClaim
}

// installOf changes exactly when the configuration asks for another install.
func installOf(claim terraform.Claim) string {
	return claim.Workload.URL + " " + claim.ReprovisionTrigger
}

// owns reports whether the operation is the holder's own, or that of a namesake which may finish the holder's create.
func (t *tenure) owns(op *operation) bool {
	if t == nil {
		return false
	}
	claim, isClaim := op.claim()
	return t.holder == op.holder() || isClaim && claim.ID == t.claim && (!t.finished || t.shared || op.process.step.yes("adopt"))
}

// squatsOn reports whether the system is one that a person has put on the host of the operation's claim.
func (t *tenure) squatsOn(op *operation) bool {
	claim, isClaim := op.claim()
	return t.awaited == op.holder() || isClaim && t.deployedUnder == claim.ID.Binding()
}

// passesFor reports whether a person has deployed the install that a claim had announced, with a config drive.
// Ironic shows nobody what a config drive holds, so the claim cannot tell that system from its own.
func (t *tenure) passesFor(running *datacenter.System, want spec.Workload) bool {
	return t != nil && running != nil && running == t.system && t.deployedUnder != "" && running.HasConfigDrive &&
		imageName(running.ImageURL) == imageName(want.URL)
}

// A mark is the data of one system: its owner, "#" and a number.
func ownerOfMark(mark string) string {
	owner, _, _ := strings.Cut(mark, "#")
	return owner
}

func namespaceOf(owner string) string {
	namespace, _, _ := strings.Cut(owner, "/")
	return namespace
}

// erasable are the disks that the operator has not named in skip_disks.
func (m *machineFacts) erasable() []datacenter.Disk {
	return slices.DeleteFunc(m.Disks(), m.spares)
}

func (m *machineFacts) spares(disk datacenter.Disk) bool {
	return m.sparesDataDisk && disk.Serial == m.Name+"-disk1"
}

// expose lets others read the data that is on the disks now.
func (j *judge) expose(disks []datacenter.Disk, exception Exception) {
	for _, disk := range disks {
		for _, mark := range disk.Owners {
			if j.exposed[mark] != byHand {
				j.exposed[mark] = exception
			}
		}
	}
}

func (j *judge) stepped(step Step, done bool) {
	if step.Who != person && step.Who != world || step.Verb == "wait" || step.Verb == "join" {
		return
	}
	j.enter()
	defer j.leave()
	j.stirred[step.Who] = time.Now()
	m, other := j.machine(step.Target), j.machine(step.Arguments["with"])
	switch {
	case !done:
		if step.Who == person && step.Verb == "abort" {
			m.abortedAt = time.Now()
		}
	case step.Verb == "backup":
		j.backupAt = time.Now()
		for _, m := range j.machines {
			m.behindInBackup = m.behind
		}
	case step.Verb == "lose-database":
		j.rewind(time.Time{})
	case step.Verb == "restore" && j.model.backup != nil:
		j.rewind(j.backupAt)
	case step.Verb == "use-elsewhere" && m.tenure != nil && m.tenure.system != nil && !m.tenure.released:
		j.expose(m.Disks(), byHand) // the machine was a claim's, and was lent out with that claim's system on it
		m.tenure.meddledWith = true
	case step.Verb == "kill-bmc" && m.tenure != nil:
		m.tenure.mayRepeat = m.tenure.mayRepeat || !m.tenure.reported
	case step.Verb == "swap-addresses":
		j.noteAddresses()
	case step.Verb == "swap-disks" && other != nil:
		j.expose([]datacenter.Disk{m.Disks()[1], other.Disks()[1]}, byHand)
	case step.Who == person:
		j.notePerson(m, step)
	}
}

func (j *judge) noteAddresses() {
	for _, m := range j.machines {
		m.misaddressed = m.BMCAddress() != j.model.BMC(m.Name).Address
	}
}

// rewind notes that Ironic has forgotten all that has happened since a time.
func (j *judge) rewind(to time.Time) {
	j.rewound = true
	for _, m := range j.machines {
		m.hasHistory = false
		m.heldBack, m.failedTests = false, nil
		m.cordoned, m.holds, m.buttonPressed, m.assetTag, m.eraseWaits = false, nil, true, "", false
		if m.tenure != nil {
			view, _ := j.model.Node(m.node)
			forgotten := m.installedAt.After(to) || m.behindInBackup || view.InstanceUUID != m.tenure.claim.Binding()
			m.tenure.unbound, m.tenure.mayRepeat = m.tenure.unbound || forgotten, true
			m.takenForOff = m.State().On && view.Power == "power off"
			m.outageForgotten = (m.State().On || view.State == "active") && (m.running == nil || m.running != m.tenure.system)
			m.tenure.drainForgotten = !to.IsZero() && m.tenure.drainedSince.After(to)
			m.tenure.stoppedUnseen = m.running == nil && m.installedAt.After(to)
			destroyed := m.tenure.erasedUnseen || m.tenure.system == nil || m.tenure.leaving
			m.tenure.erasedUnseen = destroyed && (m.tenure.finished || m.tenure.leaving) && !m.tenure.released
			// A backup from the end of a create has it as unfinished, so a namesake may resume it.
			m.tenure.shared = m.tenure.shared || !forgotten && m.tenure.finishedAt.After(to)
		}
		if m.installedAt.After(to) || m.behindInBackup {
			m.behind, m.unseen = true, !m.seenAt[operator].After(m.installedAt) && !m.seenAt[successor].After(m.installedAt)
		}
		if m.everLeftData {
			m.leavesData = true // the backup may have the laxer mode
		}
	}
}

// harmlessVerbs are those of a person's that change neither a node's state nor its machine.
var harmlessVerbs = []string{"maintain", "end-maintenance", "replace-traits", "fill-traits", "remove-filled-traits"}

func (j *judge) notePerson(m *machineFacts, step Step) {
	view, _ := j.model.Node(m.node)
	if m.tenure != nil {
		m.tenure.mayRepeat = true
		m.tenure.pooledByHand = m.tenure.pooledByHand || m.tenure.leaving && (step.Verb == "maintain" || step.Verb == "end-maintenance")
		m.tenure.meddledWith = m.tenure.meddledWith || !slices.Contains(harmlessVerbs, step.Verb)
		if step.Verb == "undeploy" && view.State != "active" {
			m.tenure.leaving = true
		}
	}
	if step.Verb == "replace-traits" {
		m.holds, m.traitsReplacedAt = nil, time.Now()
	}
	j.noteHiddenAborts()
}

// noteHiddenAborts finds an abort of which Ironic shows no sign so soon that a run may have lost sight of nothing. A history
// that has no ended work in it yet cannot be told from one that is off.
func (j *judge) noteHiddenAborts() {
	for _, m := range j.machines {
		if time.Since(m.abortedAt) > 10*time.Second || !j.model.profile.NoHistory && m.hasHistory {
			continue
		}
		if view, _ := j.model.Node(m.node); view.State != "clean failed" && view.LastError == "" {
			m.abortHidden, m.abortEverHidden = true, true
		}
	}
}

// saved notes what an operator's state learns from the refresh that an apply saves.
func (j *judge) saved(r *process, plan *savedPlan) {
	j.enter()
	defer j.leave()
	for _, m := range j.machines {
		state, exists := plan.State.Objects[terraform.Address("host."+m.Name)].Instance.(terraform.HostState)
		if target := r.step.Arguments["target"]; exists && state.Memory.Node != nil && !m.behind && (target == "" || target == "host."+m.Name) {
			m.seenAt[r.actor.name] = plan.at
		}
	}
}

// imported makes the actor the holder of the claim's machine.
func (j *judge) imported(a *actor, address terraform.Address) {
	j.enter()
	defer j.leave()
	if m := j.machine(nameOf(address)); m != nil {
		delete(m.seenAt, a.name) // an import knows only what Ironic does
	}
	if state, isClaim := a.currentState().Objects[address].Instance.(terraform.ClaimState); isClaim {
		j.importedEarly[state.Spec.ID] = slices.ContainsFunc(j.active, func(op *operation) bool {
			claim, isClaim := op.claim()
			return isClaim && claim.ID == state.Spec.ID
		})
		if m := j.machine(state.Host.Name); m != nil && m.tenure != nil && m.tenure.claim.Namespace == a.namespace {
			m.tenure.reported = m.tenure.reported && !m.behind
			m.tenure.erasedUnseen = m.tenure.erasedUnseen || j.rewound && m.tenure.system == nil
			if view, _ := j.model.Node(m.node); j.rewound && m.running != nil && view.State == "deploy failed" {
				m.takenForOff = true // only the state that the import replaces knew that this failure is from a backup
			}
			m.tenure.shared = m.tenure.shared || m.tenure.actor != a.name
			m.tenure.holder, m.tenure.mayRepeat = holder{a.name, address}, true
		}
	}
}

// blindness is the exception that holds if the operation cannot know what is on the machine.
func (m *machineFacts) blindness(op *operation) Exception {
	switch kindOf(op.Address) {
	case "host":
		if m.behind && (!m.seenAt[op.process.actor.name].After(m.installedAt) || op.Action == terraform.Create || op.Action == invoked) {
			return blindOperator
		}
	case "claim":
		if m.unseen && slices.Contains(m.formerHolders, op.holder()) {
			return staleClaim
		} else if m.tenure.owns(op) && m.tenure.erasedUnseen && (m.tenure.system == nil || m.running == nil) {
			return erasureForgotten
		} else if knows := m.tenure != nil && m.tenure.holder == op.holder() && m.tenure.reported && op.Action != terraform.Create; m.behind && !knows {
			return takenTooEarly
		}
	}
	return ""
}

// claimName is the namespace and address of the operation's resource, which a copy shares with its original.
func claimName(op *operation) string {
	if op == nil {
		return ""
	}
	return op.process.actor.namespace + "/" + string(op.Address)
}
