package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachPossibleTypeOfASettingIsTriedOnce(t *testing.T) {
	for _, test := range []struct {
		present, wanted string
		sent            []BIOSChange
	}{
		{"1", "0", []BIOSChange{{"A", "0", IntegerSetting}, {"A", "false", BooleanSetting}, {"A", "0", ""}}},
		{"1", "false", []BIOSChange{{"A", "false", BooleanSetting}, {"A", "false", ""}}},
		{"115200", "9600", []BIOSChange{{"A", "9600", IntegerSetting}, {"A", "9600", ""}}},
		{"Auto", "1", []BIOSChange{{"A", "1", ""}}},
	} {
		bios, wanted := &BIOSConfig{Settings: map[string]BIOSSetting{"A": {Value: test.present}}}, Settings{"A": test.wanted}
		var sent []BIOSChange
		for refusals := (TypeRefusals{}); refusals != nil; refusals = bios.AfterRefusal(wanted, refusals, []string{"A"}) {
			sent = append(sent, bios.ChangesAfter(wanted, refusals)...)
		}
		assert.Equal(t, test.sent, sent)
	}
}

func TestATypeFromTheRegistryIsTheOnlyOneTried(t *testing.T) {
	bios := &BIOSConfig{HasRegistry: true, Settings: map[string]BIOSSetting{"A": {Value: "1", Type: IntegerSetting}}}
	assert.Nil(t, bios.AfterRefusal(Settings{"A": "0"}, nil, []string{"A"}))
}

func TestAReadOnlySettingIsSentOnlyWithOneThatMayUnlockIt(t *testing.T) {
	bios := &BIOSConfig{HasRegistry: true, PassesReadOnly: true, Settings: map[string]BIOSSetting{
		"Profile": {Value: "Fast", Type: EnumerationSetting, Allowed: []string{"Fast", "Custom"}},
		"CStates": {Value: "Off", Type: EnumerationSetting, Allowed: []string{"Off", "On"}, ReadOnly: true},
		"Tag":     {Type: "String"},
	}}
	both := Settings{"Profile": "Custom", "CStates": "On"}
	assert.NoError(t, bios.CheckAll(both))
	assert.NoError(t, bios.Only(both).CheckAll(both))
	assert.ErrorContains(t, bios.CheckAll(Settings{"Profile": "Custom", "CStates": "Deep"}), "is not one of")
	assert.ErrorContains(t, bios.CheckAll(Settings{"Tag": "a", "CStates": "On"}), "declare that one too")

	bios.PassesReadOnly = false
	assert.ErrorContains(t, bios.CheckAll(both), "change it at the BMC")
}
