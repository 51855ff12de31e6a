package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/suitability"
)

func newCheck(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Say whether this Ironic suits the provider", Args: takes(), ValidArgsFunction: cobra.NoFileCompletions,
		Long: `Says whether this Ironic suits the provider, and which setting to change for
each problem. It looks at the version, the credentials, the conductors, the
interfaces, the history and the release's known faults. It ends with what the
API does not show.

It exits with 1 if it finds a problem. A warning or a note does not count.`,
		Example: `  baremetal check --endpoint http://ironic.example:6385
  baremetal check --json | jq '.findings[] | select(.level == "warning")'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reader, err := o.reader()
			if err != nil {
				return err
			}
			verdict, err := reader.Check(cmd.Context())
			if err != nil {
				return err
			}
			if err := show(cmd, o, verdict, drawVerdict); err != nil || verdict.Suits {
				return err
			}
			return errFound
		},
	}
}

var levelTones = map[suitability.Level]screen.Tone{
	suitability.Problem: screen.Bad, suitability.Warning: screen.Wary, suitability.OK: screen.Good, suitability.Unseen: screen.Faint,
}

func drawVerdict(s *screen.Screen, verdict suitability.Verdict) {
	var rows [][]screen.Text
	headings, counts := map[int]screen.Text{}, map[suitability.Level]int{}
	for i, finding := range verdict.Findings {
		if counts[finding.Level]++; finding.Level == suitability.Unseen && counts[finding.Level] == 1 && s.IsTerminal() {
			headings[i] = screen.Strong.Of("What the API does not show:")
		}
		rows = append(rows, []screen.Text{
			levelTones[finding.Level].Of(string(finding.Level)), {Words: finding.Topic}, {Words: finding.Text + " " + finding.Fix},
		})
	}
	s.Table([]screen.Column{{}, {}, {Wraps: true}}, rows, headings)
	s.Blank()
	tally := count(counts[suitability.Problem], "problem") + ", " + count(counts[suitability.Warning], "warning")
	if verdict.Suits {
		s.Paragraph(0, screen.Good.Of(fmt.Sprintf("Ironic at %s suits the provider, as far as its API shows: %s.", verdict.Endpoint, tally)))
	} else {
		s.Paragraph(0, screen.Bad.Of(fmt.Sprintf("Ironic at %s does not suit the provider as it is: %s.", verdict.Endpoint, tally)))
	}
}
