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
		if err := bios.Check(c.name, Settings{c.name: c.value}); c.problem == "" {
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
	assert.NoError(t, bare.Check("Other", Settings{"Other": "x"}))
	assert.Equal(t, []BIOSChange{{"Delay", "9", IntegerSetting}, {"Other", "9", ""}}, bare.Changes(Settings{"Delay": "9", "Other": "9"}))
}

func TestSecretSettingsAreLeftOut(t *testing.T) {
	bios := &BIOSConfig{HasRegistry: true, Settings: map[string]BIOSSetting{
		"PasswordStatus":        {Value: "Unlocked", Type: EnumerationSetting},
		"PasswordCheck_0119":    {Value: "Setup"},
		"IscsiDev1Con1ChapType": {Value: "OneWay", Type: EnumerationSetting},
		"SecureBootKeys":        {Value: "Standard", Type: "String"},
		"HttpDev1Uri":           {Value: "http://boot.example/a.efi?sig=hush", Type: "String"},
		"Admin":                 {Value: "hush", Type: PasswordSetting},
	}}
	wanted := Settings{"HttpDev1Uri": "http://boot.example/a.efi?sig=hush2"}
	for _, name := range []string{
		"SHA256SetupPassword", "SHA256SetupPasswordSalt", "IscsiDev1Con1ChapSecret", "IscsiDev1Con1RevChapSecret",
		"iSCSIReverseChapSecret", "HddPwd_0042", "WifiPreSharedKey", "KmsAuthToken",
	} {
		assert.True(t, IsSecretSetting(name, ""), name)
		bios.Settings[name], wanted[name] = BIOSSetting{Value: "hush", Type: "String", ReadOnly: true}, "hush2"
		assert.NotContains(t, bios.Check(name, wanted).Error(), "hush")
	}
	assert.Equal(t, []string{"HttpDev1Uri", "IscsiDev1Con1ChapType", "PasswordCheck_0119", "PasswordStatus", "SecureBootKeys"}, SortedKeys(bios.Values()))
	assert.NotContains(t, string(Encode(bios.Values()))+string(Encode(bios.Only(wanted)))+bios.Shortfall(wanted), "hush")
	assert.Contains(t, bios.Shortfall(wanted), "IscsiDev1Con1ChapSecret has another value")

	applied := Settings{"IscsiDev1Con1ChapSecret": "hush"}
	assert.Empty(t, bios.Only(applied).Changes(applied), "a declared secret that is in place plans no change")
	assert.Len(t, bios.Only(wanted).Changes(wanted), len(wanted))
}
