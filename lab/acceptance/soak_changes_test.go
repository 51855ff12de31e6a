package acceptance

import (
	"fmt"
	"strings"
)

// soakTimeouts end a run that waits for ever before the CLI's own limit does, so that it says what it waited for.
const soakTimeouts = `timeouts = { create = "3m", update = "3m", delete = "3m" }`

type soakOperator struct {
	*soakActor
	labels map[string]int
	// frozenHost has frozenBy set, which is "paused" or "detached", for a part of the round.
	frozenHost, frozenBy string
}

func (s *soak) changeOperator() (description string) {
	o, name := s.operator, s.machines[s.random.IntN(len(s.machines))].name
	change := []string{"label", "label", "paused", "detached"}[s.random.IntN(4)]
	if change == "label" {
		o.labels[name]++
	} else {
		o.frozenHost, o.frozenBy = name, change
	}
	o.configure(s.operatorConfig()...)
	return change + " " + name
}

func (s *soak) operatorConfig() (blocks []string) {
	for _, machine := range s.machines {
		lines := []string{soakTimeouts, onFirstDisk(machine.server), fmt.Sprintf("labels = { revision = \"r%d\" }", s.operator.labels[machine.name])}
		if machine.name == s.operator.frozenHost {
			lines = append(lines, s.operator.frozenBy+" = true")
		}
		blocks = append(blocks, host(machine.name, machine.server, lines...))
	}
	return append(blocks, policy("tenants", fmt.Sprintf("host_claim_namespaces = { name_matches = \"^%s-t\" }", s.namespace)))
}

type tenantChange string

const (
	createClaim     tenantChange = "create"
	changeImage     tenantChange = "new image"
	rebuildClaim    tenantChange = "rebuild"
	reinstallClean  tenantChange = "clean reinstall"
	rebootClaim     tenantChange = "reboot"
	placeHold       tenantChange = "place a hold"
	liftHold        tenantChange = "lift the hold"
	changeDataImage tenantChange = "new data image"
	removeDataImage tenantChange = "remove the data image"
	destroyClaim    tenantChange = "destroy"
)

// soakTenant has one claim at most, so a host is always free for it.
type soakTenant struct {
	*soakActor
	change tenantChange
	// machine is the one that it held when the round began, or nil.
	machine *soakMachine

	claims, held bool
	mode         string
	// Each of these numbers is raised to ask for a change.
	image, reinstalls, reboots, dataImages int
	// imageURL and isoURL are what its configuration names. With no data image, isoURL is empty.
	imageURL, isoURL string
}

func (t *soakTenant) data() string { return "data of " + t.name }

func (t *soakTenant) choices() []tenantChange {
	switch {
	case !t.claims:
		return []tenantChange{createClaim}
	case t.held:
		return []tenantChange{liftHold, liftHold, destroyClaim}
	}
	choices := []tenantChange{changeImage, rebuildClaim, reinstallClean, rebootClaim, placeHold, changeDataImage, destroyClaim}
	if t.isoURL != "" {
		choices = append(choices, removeDataImage)
	}
	return choices
}

func (s *soak) changeTenant(t *soakTenant) {
	choices := t.choices()
	switch t.change = choices[s.random.IntN(len(choices))]; t.change {
	case createClaim, changeImage:
		t.claims, t.mode = true, "rebuild"
		t.image++
	case rebuildClaim:
		t.mode = "rebuild"
		t.reinstalls++
	case reinstallClean:
		t.mode = "clean"
		t.reinstalls++
	case rebootClaim:
		t.reboots++
	case placeHold, liftHold:
		t.held = t.change == placeHold
	case changeDataImage:
		t.dataImages++
		t.isoURL = s.AddISO(fmt.Sprint(t.name, "-", t.dataImages))
	case removeDataImage:
		t.isoURL = ""
	case destroyClaim:
		t.claims, t.held, t.isoURL = false, false, ""
	}
	t.configure(s.tenantConfig(t))
}

func (s *soak) tenantConfig(t *soakTenant) string {
	if !t.claims {
		return ""
	}
	const itsHost = "${baremetal_host_claim.web.host}"
	var checksum string
	t.imageURL, checksum = s.AddImage(fmt.Sprint(t.name, "-", t.image))
	blocks := []string{s.claim("web", image(t.imageURL, checksum), soakTimeouts, rebootTrigger(t.reboots),
		fmt.Sprintf("reprovision_trigger = %d", t.reinstalls), fmt.Sprintf("reprovision_mode = %q", t.mode))}
	if t.held {
		blocks = append(blocks, hold("fence", itsHost))
	}
	if t.isoURL != "" {
		blocks = append(blocks, dataImage("cfg", itsHost, t.isoURL, soakTimeouts, "install_id = baremetal_host_claim.web.install_id"))
	}
	return strings.Join(blocks, "\n")
}
