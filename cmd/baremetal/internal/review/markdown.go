package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
)

var headings = map[Effect]string{
	Erases: "Data is lost", ErasesFreeHost: "New claims erase the free hosts that they take", Touches: "No data is lost",
}

// phrases are the words of planned_actions, for a person.
var phrases = map[string]string{
	"erase_full": "**erase all disks in full**", "erase_metadata": "**wipe the metadata of all disks**",
	"write_root_disk": "**overwrite the root disk**", "build_raid": "**build RAID, which empties all disks**",
	"flash": "flash firmware", "set_bios": "change BIOS settings", "inspect": "inspect", "burn_in": "burn in", "drain": "drain",
	"abort": "abort the work under way", "reboot": "reboot", "power_on": "power on", "power_off": "power off",
}

// Markdown is the review for a person, in GitHub's flavour. All text from the plan is in code spans.
func (r Review) Markdown() string {
	var page strings.Builder
	fmt.Fprintf(&page, "## What this plan does to machines\n\n%s\n", r.verdict())
	for _, effect := range effects {
		changes := r.With(effect)
		if len(changes) == 0 {
			continue
		}
		fmt.Fprintf(&page, "\n### %s (%d)\n\n| Host | Resource | At most | Notes |\n|---|---|---|---|\n", headings[effect], len(changes))
		for _, c := range changes {
			notes := strings.TrimSpace(c.Remark + " " + code(c.Detail))
			fmt.Fprintf(&page, "| %s | %s %s | %s | %s |\n", c.hostCell(), c.operationWords(), code(c.Address), c.actionsCell(), notes)
		}
	}
	if r.Harmless+r.Foreign > 0 {
		page.WriteString("\n")
	}
	if r.Harmless > 0 {
		fmt.Fprintf(&page, "Changes that touch no machine: %d.\n", r.Harmless)
	}
	if r.Foreign > 0 {
		fmt.Fprintf(&page, "Changes of other providers, which are not reviewed here: %d.\n", r.Foreign)
	}
	return page.String()
}

func (r Review) verdict() string {
	switch erases := len(r.With(Erases)) + len(r.With(ErasesFreeHost)); {
	case erases == 1:
		return "**1 change can erase disks.**"
	case erases > 1:
		return fmt.Sprintf("**%d changes can erase disks.**", erases)
	case len(r.Changes) > 0:
		return "It erases no disk."
	}
	return "It touches no machine."
}

func (c Change) hostCell() string {
	if c.Host == "" {
		return "known at apply"
	}
	return code(c.Host)
}

func (c Change) operationWords() string {
	if c.Replacement {
		return "replace (" + string(c.Operation) + ")"
	}
	return string(c.Operation)
}

func (c Change) actionsCell() string {
	var said []string
	eitherErase := slices.Contains(c.Actions, "erase_full") && slices.Contains(c.Actions, "erase_metadata")
	for _, word := range c.Actions {
		switch phrase, known := phrases[word]; {
		case eitherErase && word == "erase_full":
			said = append(said, "**erase all disks, in full or only their metadata**")
		case eitherErase && word == "erase_metadata":
		case known:
			said = append(said, phrase)
		default:
			said = append(said, code(word))
		}
	}
	if c.Uncertain && c.Effect != Touches {
		said = slices.Insert(said, 0, "**may erase**")
	} else if c.Uncertain {
		said = append(said, "known at apply")
	}
	return cmp.Or(strings.Join(said, ", "), "no change of power")
}

// spelledOut are the two characters that can end a code span in a table. Renderers disagree on how to escape them there.
var spelledOut = strings.NewReplacer("`", `\x60`, "|", `\x7c`)

// code puts text into a code span, where no markup, link or mention counts.
func code(text string) string {
	if text = screen.Clean(text); text == "" {
		return ""
	}
	return "`" + spelledOut.Replace(text) + "`"
}
