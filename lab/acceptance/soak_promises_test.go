package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// This file checks the provider's promises on what the simulated servers have recorded.

const rootDisk, dataDisk = 0, 1

// machineOf is the host in the tenant's state, or nil.
func (s *soak) machineOf(t *soakTenant) *soakMachine {
	uuid := t.instance("host_claim.web").text("attributes.host_uuid")
	if i := slices.IndexFunc(s.machines, func(m *soakMachine) bool { return m.uuid == uuid }); i >= 0 {
		return s.machines[i]
	}
	return nil
}

// permits reports whether a plan has announced the loss of the machine's root disk, or of all its disks.
func (a *soakActor) permits(machine *soakMachine, allDisks bool) bool {
	return slices.ContainsFunc(a.permitted, func(said announcement) bool {
		return (said.host == "" || said.host == machine.name) && (!allDisks || !said.rootDiskOnly)
	})
}

// askedFor reports whether Ironic has accepted one of the verbs for the machine since the servers were last checked.
func (a *soakActor) askedFor(machine *soakMachine, verbs ...string) bool {
	return slices.ContainsFunc(acceptedWrites(a.proxy)[a.checkedWrites:], func(request faultproxy.Request) bool {
		return strings.Contains(request.Path, machine.uuid) && slices.ContainsFunc(verbs, func(verb string) bool { return asksFor(verb)(request) })
	})
}

// checkEachEraseWasAnnounced finds who asked for each erase and write since the last check, and looks at their plans.
func (s *soak) checkEachEraseWasAnnounced() {
	for _, machine := range s.machines {
		s.node(machine.name).awaitRest()
		record := machine.server.Record()
		for _, write := range record.Writes[len(machine.lastChecked.Writes):] {
			announced := slices.ContainsFunc(s.tenants, func(t *soakTenant) bool { return t.imageURL == write.ImageURL && t.permits(machine, false) })
			s.promise(announced, "no plan announced that %s is written to %s", write.ImageURL, machine.name)
		}
		if record.Erases > machine.lastChecked.Erases {
			askers := slices.DeleteFunc(s.actors(), func(a *soakActor) bool { return !a.askedFor(machine, "clean", "provide", "deleted") })
			announced := len(askers) > 0 && !slices.ContainsFunc(askers, func(a *soakActor) bool { return !a.permits(machine, true) })
			s.promise(announced, "no plan announced that %s is erased", machine.name)
		}
		machine.lastChecked = record
	}
	for _, actor := range s.actors() {
		actor.permitted, actor.checkedWrites = nil, len(acceptedWrites(actor.proxy))
	}
}

func (s *soak) checkAnnouncedErasesHappened(t *soakTenant) {
	for _, machine := range s.machines {
		record := machine.server.Record()
		for _, said := range t.owed {
			switch {
			case !said.certain || said.host != machine.name:
			case said.rootDiskOnly:
				s.promise(len(record.Writes) > len(machine.atRoundStart.Writes), "%s was told of a rebuild of %s, which did not happen", t.name, machine.name)
			default:
				s.promise(record.Erases > machine.atRoundStart.Erases, "%s was told of an erase of %s, which did not happen", t.name, machine.name)
			}
		}
	}
}

func (s *soak) checkPlansAreEmpty() {
	var plans []running
	for _, actor := range s.actors() {
		plans = append(plans, actor.start("plan", "-detailed-exitcode"))
	}
	for i, plan := range waitForAll(plans) {
		s.promise(plan.code == 0, "the next plan of %s is not empty:\n%s", s.actors()[i].name, plan.raw)
	}
}

func (s *soak) checkOneHostOneClaim() {
	for _, machine := range s.machines {
		var holders []string
		for _, t := range s.tenants {
			if s.machineOf(t) == machine {
				holders = append(holders, t.name+"/web")
			}
		}
		found := s.node(machine.name).get()
		owner := found.text("instance_info.baremetal_claim.owner")
		s.promise(strings.Join(holders, " ") == owner && (owner != "") == (found.text("instance_uuid") != ""),
			"%s is in the states of %q, and Ironic has it bound to %q (%s)", machine.name, holders, owner, found.text("instance_uuid"))
	}
	for _, t := range s.tenants {
		now := s.machineOf(t)
		s.promise((now != nil) == t.claims, "whether %s has a host is not as configured", t.name)
		s.promise(now == nil || t.machine == nil || now == t.machine, "the claim of %s has moved to another host", t.name)
	}
}

// machineWork is what a round has done to one machine.
type machineWork struct{ erases, writes, powerOffs int }

func (s *soak) checkDoneOnce(t *soakTenant) {
	machine := s.machineOf(t)
	if machine == nil {
		return
	}
	record, before := machine.server.Record(), machine.atRoundStart
	done := machineWork{record.Erases - before.Erases, len(record.Writes) - len(before.Writes), len(record.PowerOffs) - len(before.PowerOffs)}
	// An install powers off as often as Ironic likes, and a new claim's host may have been erased by its release.
	expected := map[tenantChange]machineWork{
		createClaim:    {erases: done.erases, writes: 1, powerOffs: done.powerOffs},
		changeImage:    {writes: 1, powerOffs: done.powerOffs},
		rebuildClaim:   {writes: 1, powerOffs: done.powerOffs},
		reinstallClean: {erases: 1, writes: 1, powerOffs: done.powerOffs},
		rebootClaim:    {powerOffs: 1},
		placeHold:      {powerOffs: 1},
	}[t.change]
	// A run that cannot confirm the end of an erase erases again.
	if t.change == reinstallClean && done.erases == 2 {
		expected.erases++
	}
	s.promise(done == expected, "%q of %s did %+v to %s, and not %+v", t.change, t.name, done, machine.name, expected)
	s.promise(machine.server.PoweredOn() != t.held, "%s of %s has the wrong power", machine.name, t.name)
	s.promise(machine.server.InsertedMedia() == t.isoURL, "%s of %s has %q in its drive", machine.name, t.name, machine.server.InsertedMedia())
}

// checkDisks also shows that no tenant finds what another has left.
func (s *soak) checkDisks(t *soakTenant) {
	if t.change == destroyClaim {
		for _, disk := range t.machine.server.Disks() {
			s.promise(!strings.Contains(disk.Content, t.name), "%s has released %s with %q on it", t.name, t.machine.name, disk.Content)
			s.promise(!strings.Contains(fmt.Sprint(disk.Data), t.name), "%s has released %s with %q readable on it", t.name, t.machine.name, disk.Data)
		}
		return
	}
	machine, data := s.machineOf(t), t.data()
	if t.change == createClaim || t.change == reinstallClean {
		data = ""
	}
	disks := machine.server.Disks()
	s.promise(disks[rootDisk].Content == t.imageURL && disks[dataDisk].Content == data,
		"%s finds %q and %q on %s", t.name, disks[rootDisk].Content, disks[dataDisk].Content, machine.name)
}
