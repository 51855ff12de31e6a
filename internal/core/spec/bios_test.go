package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyPasswordsAreRefusedByName(t *testing.T) {
	for _, name := range []string{"PasswordStatus", "MinimumPasswordLength", "PasswordExpirationPeriod", "PasswordCheck"} {
		assert.NoError(t, CheckSettingName(name), name)
	}
	for _, name := range []string{"SysPassword", "OldAdminPassword", "SHA256SystemPasswordSalt", "AdministratorPassword#005F", "StatusPassword"} {
		assert.ErrorIs(t, CheckSettingName(name), errPassword, name)
	}
}

func TestSettingsAreCheckedAgainstTheRegistry(t *testing.T) {
	bios := &BIOSConfig{HasRegistry: true, Settings: map[string]BIOSSetting{
		"Mode":  {Value: "Fast", Type: EnumerationSetting, Allowed: []string{"Fast", "Safe"}},
		"Delay": {Value: "5", Type: IntegerSetting, LowerBound: new(int64(1)), UpperBound: new(int64(60))},
		"Sriov": {Value: "False", Type: BooleanSetting},
		"Tag":   {Value: "ab", Type: "String", MinLength: new(int64(2)), MaxLength: new(int64(4))},
		"Board": {Value: "A1", Type: "String", ReadOnly: true},
	}}
	for _, c := range []struct{ name, value, problem string }{
		{"Mode", "safe", ""}, {"Mode", "Slow", `"Slow" is not one of`}, {"mode", "Safe", `spells this setting "Mode"`},
		{"Nothing", "1", "has no setting"}, {"Delay", "+060", ""}, {"Delay", "61", "no more than 60"}, {"Delay", "0", "no less than 1"},
		{"Delay", "1.5", "not a whole number"}, {"Sriov", "TRUE", ""}, {"Sriov", "on", "neither true nor false"},
		{"Tag", "äöüß", ""}, {"Tag", "abcde", "length is 5"}, {"Tag", "", "no less than 2"}, {"Board", "A1", ""}, {"Board", "B", "read-only"},
	} {
		if err := bios.Check(c.name, c.value); c.problem == "" {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, c.problem, c)
		}
	}
	assert.Equal(t, []BIOSChange{{"Delay", "60", IntegerSetting}, {"Mode", "Safe", EnumerationSetting}},
		bios.Changes(Settings{"Delay": "+060", "Mode": "safe", "Sriov": "false"}))

	bare := &BIOSConfig{Settings: map[string]BIOSSetting{"Delay": {Value: "5"}, "Sriov": {Value: "False"}}}
	assert.True(t, bare.Has("Sriov", "false"))
	assert.Equal(t, []BIOSChange{{"Sriov", "true", BooleanSetting}}, bare.Changes(Settings{"Sriov": "True"}))
	assert.NoError(t, bare.Check("Other", "x"))
	assert.Equal(t, []BIOSChange{{"Delay", "9", IntegerSetting}, {"Other", "9", ""}}, bare.Changes(Settings{"Delay": "9", "Other": "9"}))
}
