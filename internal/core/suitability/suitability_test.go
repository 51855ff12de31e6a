package suitability

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func sound() Facts {
	return Facts{
		API: apiOf39, Access: Access{Login: BasicLogin, SeesAll: true, ReadsPolicies: true}, History: History{HasJobs: true},
		Conductors: &[]Conductor{{Name: "c1", Alive: true, Drivers: []string{"redfish"}}},
		Drivers: &[]Driver{{
			Name: "redfish", Hosts: []string{"c1"}, Default: map[string]string{"network": "noop", "deploy": "autodetect"},
			Enabled: map[string][]string{"deploy": {"direct"}, "raid": {"agent"}},
		}},
		Nodes: []*node.Node{{Name: "infra~a", Driver: "redfish"}},
	}
}

func TestEachFaultIsFoundWithItsFix(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Facts)
		level  Level
		fix    string
	}{
		"a sound site":                   {change: func(*Facts) {}},
		"SQLite, which has no heartbeat": {change: func(f *Facts) { (*f.Conductors)[0].Alive = false }},
		"listings that are forbidden":    {change: func(f *Facts) { f.Conductors, f.Drivers = nil, nil }},

		"a dead conductor":       {func(f *Facts) { (*f.Conductors)[0].Alive, (*f.Drivers)[0].Hosts = false, nil }, Problem, "Start ironic-conductor"},
		"an unserved group":      {func(f *Facts) { f.Nodes[0].ConductorGroup = "east" }, Problem, "conductor_group"},
		"no direct deploy":       {func(f *Facts) { (*f.Drivers)[0].Enabled["deploy"] = nil }, Problem, "Add direct to [DEFAULT] enabled_deploy_interfaces"},
		"hidden chassis":         {func(f *Facts) { f.Access.ReadsPolicies = false }, Problem, "baremetal:chassis:get"},
		"no history":             {func(f *Facts) { f.History = History{Worked: 1} }, Warning, "node_history = true"},
		"autodetect on 38":       {func(f *Facts) { f.API = apiOf38 }, Warning, "default_deploy_interface"},
		"no passes of shredding": {func(f *Facts) { f.Nodes[0].ShredsNothing = true }, Warning, "shred_random_overwrite_iterations"},
		"a reader's token":       {func(f *Facts) { f.Access.Login, f.Access.Roles = KeystoneLogin, []string{"reader"} }, Warning, "the role member"},
	} {
		facts := sound()
		test.change(&facts)
		verdict := Judge(facts)
		var grave []Finding
		for _, finding := range verdict.Findings {
			if finding.Level == Problem || finding.Level == Warning {
				grave = append(grave, finding)
			}
		}
		assert.Equal(t, test.level != Problem, verdict.Suits, name)
		if test.level == "" {
			assert.Empty(t, grave, name)
		} else if assert.Len(t, grave, 1, name) {
			assert.Equal(t, test.level, grave[0].Level, name)
			assert.Contains(t, grave[0].Fix, test.fix, name)
		}
	}
}
