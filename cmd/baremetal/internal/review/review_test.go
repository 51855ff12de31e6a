package review

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// resource is an entry of resource_changes. Its parts are JSON, and null if they are empty.
type resource struct{ address, kind, verbs, before, after, unknown, sensitive string }

func (r resource) String() string {
	null := func(part string) string { return cmp.Or(part, "null") }
	return fmt.Sprintf(`{"address": "%s", "mode": "managed", "type": %q, "change": {"actions": %s, "before": %s, "after": %s,
		"after_unknown": %s, "before_sensitive": %s, "after_sensitive": %[7]s}}`,
		cmp.Or(r.address, "x"), r.kind, r.verbs, null(r.before), null(r.after), null(r.unknown), null(r.sensitive))
}

func planOf(resources ...resource) string {
	var entries []string
	for _, r := range resources {
		entries = append(entries, r.String())
	}
	return `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` + strings.Join(entries, ",") + `]}`
}

func read(t *testing.T, text string) Review {
	t.Helper()
	r, err := Read(strings.NewReader(text))
	require.NoError(t, err)
	return r
}

const (
	create, update, destroy = `["create"]`, `["update"]`, `["delete"]`

	installed = `{"host": "infra/a", "install_id": "1", "on_release": "all is lost", "release_erase_mode": "full"}`
	reserved  = `{"host": "infra/a", "install_id": null, "on_release": null, "release_erase_mode": null}`
	noActions = `{"planned_actions": null}`
)

func TestWhatAPlanDoesNotRuleOutCountsAsAnErase(t *testing.T) {
	const actionsUnknown = `{"planned_actions": true}`
	for name, test := range map[string]struct {
		resource
		want []string
	}{
		"a reinstall": {
			resource{kind: claimType, verbs: update, before: installed, after: `{"planned_actions": ["write_root_disk", "reboot"]}`, unknown: `{"install_id": true}`},
			[]string{"erases [write_root_disk reboot]"},
		},
		"a reboot":          {resource{kind: claimType, verbs: update, after: `{"planned_actions": ["reboot"]}`}, []string{"touches [reboot]"}},
		"a label":           {resource{kind: hostType, verbs: update, after: noActions, unknown: `{"last_erase": {"skipped": [false]}}`}, nil},
		"a new claim":       {resource{kind: claimType, verbs: create, after: `{"planned_actions": ["erase_full"]}`}, []string{"erases_free_host [erase_full]"}},
		"a new reservation": {resource{kind: claimType, verbs: create, after: noActions}, nil},
		"a new host's RAID": {resource{kind: hostType, verbs: create, after: `{"planned_actions": ["build_raid"]}`}, []string{"erases [build_raid]"}},

		"unknown actions, and no permit": {resource{kind: hostType, verbs: update, after: `{}`, unknown: actionsUnknown}, []string{"touches []?"}},
		"unknown actions, and install_id": {
			resource{kind: claimType, verbs: update, after: `{}`, unknown: `{"planned_actions": true, "install_id": true}`}, []string{"erases []?"},
		},
		"an earlier version's raid_id":    {resource{kind: hostType, verbs: update, after: `{}`, unknown: `{"raid_id": true}`}, []string{"erases []?"}},
		"an earlier version's last_erase": {resource{kind: hostType, verbs: update, after: `{}`, unknown: `{"last_erase": true}`}, []string{"erases []?"}},
		"a permit beyond the actions": {
			resource{kind: claimType, verbs: update, after: `{"planned_actions": ["reboot"]}`, unknown: `{"install_id": true}`}, []string{"erases [reboot]?"},
		},
		"a data image's unknown install_id": {
			resource{kind: "baremetal_data_image", verbs: update, after: `{}`, unknown: `{"planned_actions": true, "install_id": true}`}, []string{"touches []?"},
		},
		"a newer version's word":    {resource{kind: hostType, verbs: update, after: `{"planned_actions": ["degauss"]}`}, []string{"erases [degauss]"}},
		"a newer version's type":    {resource{kind: "baremetal_new", verbs: create, after: `{}`, unknown: actionsUnknown}, []string{"erases []?"}},
		"a newer version's destroy": {resource{kind: "baremetal_new", verbs: destroy, before: `{}`}, []string{"erases []?"}},

		"a release": {resource{kind: claimType, verbs: destroy, before: installed}, []string{"erases [erase_full power_off]"}},
		"a drained release": {
			resource{kind: claimType, verbs: destroy, before: `{"release_erase_mode": "metadata", "drain": {}}`}, []string{"erases [erase_metadata drain power_off]"},
		},
		"a release during an install": {
			resource{kind: claimType, verbs: destroy, before: `{"release_erase_mode": "full", "provisioning_state": "provisioning"}`},
			[]string{"erases [erase_full abort power_off]"},
		},
		"a release with no cleaning":  {resource{kind: claimType, verbs: destroy, before: `{"release_erase_mode": "disabled"}`}, []string{"erases [power_off]"}},
		"the end of a reservation":    {resource{kind: claimType, verbs: destroy, before: reserved}, nil},
		"a state that lacks the mode": {resource{kind: claimType, verbs: destroy, before: `{}`}, []string{"erases [power_off]?"}},
		"a system, and a null mode": {
			resource{kind: claimType, verbs: destroy, before: `{"install_id": "1", "release_erase_mode": null}`}, []string{"erases [power_off]?"},
		},
		"a replacement by a reservation": {
			resource{kind: claimType, verbs: `["create", "delete"]`, before: installed, after: noActions}, []string{"erases [erase_full power_off]"},
		},
		"a replacement": {
			resource{kind: claimType, verbs: `["create", "delete"]`, before: installed, after: `{"planned_actions": ["write_root_disk"]}`},
			[]string{"erases [erase_full power_off]", "erases_free_host [write_root_disk]"},
		},
		"a forgotten claim":         {resource{kind: claimType, verbs: `["forget"]`, before: installed}, nil},
		"an unchanged claim":        {resource{kind: claimType, verbs: `["no-op"]`, before: installed, after: installed}, nil},
		"a host that goes":          {resource{kind: hostType, verbs: destroy, before: `{"powered_on": null}`}, []string{"touches [power_off]"}},
		"a detached host that goes": {resource{kind: hostType, verbs: destroy, before: `{"detached": true}`}, []string{"touches []"}},
		"the end of a hold":         {resource{kind: "baremetal_power_hold", verbs: destroy, before: `{}`}, []string{"touches [power_on]"}},
		"the end of a rescue":       {resource{kind: "baremetal_rescue", verbs: destroy, before: `{}`}, []string{"touches [reboot]"}},
		"an eject with a reboot":    {resource{kind: "baremetal_data_image", verbs: destroy, before: `{"reboot": true}`}, []string{"touches [reboot]"}},
		"a policy":                  {resource{kind: "baremetal_host_deploy_policy", verbs: destroy, before: `{}`}, nil},
		"another provider":          {resource{kind: "other_thing", verbs: update, after: `[1]`, unknown: `{"install_id": true}`}, nil},
	} {
		var got []string
		for _, c := range read(t, planOf(test.resource)).Changes {
			got = append(got, fmt.Sprint(c.Effect, " ", c.Actions, map[bool]string{true: "?"}[c.Uncertain]))
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestActionBlocksAreReviewed(t *testing.T) {
	r := read(t, `{"format_version": "1.2", "planned_values": {}, "action_invocations": [
		{"address": "action.baremetal_reboot.x", "type": "baremetal_reboot", "config_values": {"host": "infra/a", "claim": null}},
		{"address": "action.other_thing.x", "type": "other_thing"}]}`)
	assert.Equal(t, Review{Foreign: 1, Changes: []Change{
		{Address: "action.baremetal_reboot.x", Operation: Invoke, Host: "infra/a", Effect: Touches, Actions: []string{"reboot"}},
	}}, r)
}

func TestAReportHasTheErasesFirst(t *testing.T) {
	r := read(t, planOf(
		resource{address: "host.a", kind: hostType, verbs: update, after: `{"id": "infra/b", "planned_actions": ["flash", "reboot"]}`},
		resource{address: "claim.new", kind: claimType, verbs: create,
			after: `{"image": {"url": "http://192.0.2.1/os.raw"}, "planned_actions": ["erase_full", "erase_metadata"]}`},
		resource{address: "claim.old", kind: claimType, verbs: destroy, before: installed},
		resource{kind: hostType, verbs: update, after: noActions}, resource{kind: "other_thing", verbs: create},
	))
	assert.Equal(t, strings.ReplaceAll(`## What this plan does to machines

**2 changes can erase disks.**

### Data is lost (1)

| Host | Resource | At most | Notes |
|---|---|---|---|
| 'infra/a' | destroy 'claim.old' | **erase all disks in full**, power off | 'all is lost' |

### New claims erase the free hosts that they take (1)

| Host | Resource | At most | Notes |
|---|---|---|---|
| known at apply | create 'claim.new' | **erase all disks, in full or only their metadata** | 'http://192.0.2.1/os.raw' |

### No data is lost (1)

| Host | Resource | At most | Notes |
|---|---|---|---|
| 'infra/b' | update 'host.a' | flash firmware, reboot |  |

Changes that touch no machine: 1.
Changes of other providers, which are not reviewed here: 1.
`, "'", "`"), r.Markdown())
}

func TestEveryActionHasAPhrase(t *testing.T) {
	for _, word := range (^step.MachineActions(0)).Words() {
		assert.Contains(t, phrases, word)
	}
}

func TestTextFromAPlanStaysText(t *testing.T) {
	r := read(t, planOf(resource{address: "a`|<b>\\n# @all\\u001b[2J", kind: claimType, verbs: destroy, before: installed}))
	assert.Contains(t, r.Markdown(), "| destroy `a\\x60\\x7c<b> # @all\\x1b[2J` |")
}

func TestAReportShowsNoSecret(t *testing.T) {
	detail := func(url, sensitive string) string {
		after := fmt.Sprintf(`{"image": {"url": %q}, "planned_actions": ["write_root_disk"]}`, url)
		return read(t, planOf(resource{kind: claimType, verbs: update, after: after, sensitive: sensitive})).Changes[0].Detail
	}
	assert.NotContains(t, detail("https://me:sesame@192.0.2.1/os.raw?signature=sesame", ""), "sesame")
	for _, mark := range []string{`true`, `{"image": true}`, `{"image": {"url": true}}`} {
		assert.Equal(t, hidden, detail("http://192.0.2.1/sesame", mark), mark)
	}
	assert.Equal(t, "http://192.0.2.1/os.raw", detail("http://192.0.2.1/os.raw", `{"image": {"pull_secret_wo": true}}`))
}

func TestOnlyAWholePlanIsReviewed(t *testing.T) {
	whole := planOf(resource{kind: claimType, verbs: destroy, before: installed})
	for text, want := range map[string]string{
		"":                   "it is empty",
		"PK\x03\x04\x14":     "zip file",
		"resource {}":        ErrNoPlan.Error(),
		"null":               ErrNoPlan.Error(),
		whole[:len(whole)/2]: "cut short",
		planOf() + whole:     "something follows",
		`{"format_version": "1.0", "values": {}}`:                          ErrNoPlan.Error(),
		`{"@level": "info", "type": "version"}`:                            ErrNoPlan.Error(),
		`{"format_version": "2.0", "planned_values": {}}`:                  "reads only 1.x",
		`{"format_version": "1.2", "planned_values": {}, "errored": true}`: "has failed",
		planOf(resource{kind: claimType, verbs: `[]`}):                     "no action",
		planOf(resource{kind: claimType, verbs: `["shred"]`}):              "does not know",
	} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAPlanThatPowerShellHasWrittenIsRead(t *testing.T) {
	text := planOf(resource{kind: claimType, verbs: destroy, before: installed})
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	assert.Equal(t, read(t, text), read(t, wide))
	assert.Equal(t, read(t, text), read(t, "\uFEFF"+text))
}
