package host

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func TestWiringAsPeopleTypeIt(t *testing.T) {
	reader := bridge.StateReader()
	typed := wiringModel{
		Ports: map[string]*portModel{
			"5254.00AB.0001":    {PhysicalNetwork: new("physnet1\r\n"), Group: new(" Bond0"), Switch: &switchModel{ID: new("00-00-5E-00-53-01"), Port: new(" Eth1 ")}},
			"52:54:00:ab:00:02": nil,
		},
		PortGroups: map[string]*portGroupModel{"BOND0": {Mode: new("4")}},
	}.wiring(reader, "")
	clean := spec.Wiring{
		Ports:  map[string]spec.Port{"52:54:00:ab:00:01": {PhysicalNetwork: "physnet1", Group: "bond0", Switch: spec.Switch{ID: "00:00:5e:00:53:01", Port: "Eth1"}}},
		Groups: map[string]spec.PortGroup{"bond0": {Mode: "802.3ad"}},
	}
	assert.JSONEq(t, string(spec.Encode(clean)), string(spec.Encode(typed)))
	assert.JSONEq(t, string(spec.Encode(clean)), string(spec.Encode(describeWiring(typed).wiring(reader, ""))), "an import describes the same")
	assert.Empty(t, *reader.Diags)
}

func TestWiringThatCannotWork(t *testing.T) {
	const boot, other = "52:54:00:00:00:01", "52:54:00:00:00:02"
	type ports = map[string]*portModel
	bond := map[string]*portGroupModel{"bond0": {}}
	for problem, model := range map[string]wiringModel{
		"the same MAC address":      {Ports: ports{boot: {}, "52-54-00-00-00-01": {}}},
		"must be able to boot":      {Ports: ports{boot: {PXE: new(false)}}},
		"name goes into name":       {Ports: ports{boot: {Switch: &switchModel{ID: new("tor1"), Port: new("1")}}}},
		"is empty":                  {Ports: ports{boot: {PhysicalNetwork: new(" ")}}},
		"has no such entry":         {Ports: ports{boot: {Group: new("bond0")}}},
		"has no members":            {Ports: ports{boot: {}}, PortGroups: bond},
		"the same physical_network": {Ports: ports{boot: {Group: new("bond0"), PhysicalNetwork: new("a")}, other: {Group: new("bond0")}}, PortGroups: bond},
		"balance-rr":                {PortGroups: map[string]*portGroupModel{"bond0": {Mode: new("lacp")}}},
	} {
		reader := bridge.StateReader()
		model.wiring(reader, boot)
		assert.Contains(t, fmt.Sprint(reader.Diags.Errors()), problem)
	}
}

func TestALesseeAsPeopleTypeIt(t *testing.T) {
	for typed, warning := range map[string]string{
		" 78E6C07A479F44F0867E2DF16C2C92F8\n": "", "78e6c07a-479f-44f0-867e-2df16c2c92f8": "has dashes", "web-team": "never with its name",
	} {
		var diags diag.Diagnostics
		id, _ := spec.ParseProjectID(typed)
		warnOfLessee(new(bridge.Backend), &diags, host.Spec{Lessee: id}, nil)
		assert.Equal(t, warning == "", id == "78e6c07a479f44f0867e2df16c2c92f8" && len(diags) == 0, typed)
		assert.Contains(t, fmt.Sprint(diags), warning)
	}
}
