package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// completionPatience keeps a shell from hanging on an Ironic that does not answer.
const completionPatience = 3 * time.Second

// hostHistory is the JSON of history. Its events have the names that data.baremetal_host_history has.
type hostHistory struct {
	Host string `json:"host"`
	// Disks and SkippedDisks are as in status.
	Disks        string   `json:"disks"`
	SkippedDisks []string `json:"skipped_disks"`
	// SystemReplaced says that somebody else has deployed the host since the last install among the events.
	SystemReplaced bool           `json:"system_replaced"`
	Events         []historyEvent `json:"events"`
}

type historyEvent struct {
	Kind    node.PastKind     `json:"kind"`
	Time    string            `json:"time,omitempty"`
	Claim   string            `json:"claim,omitempty"`
	Manager string            `json:"manager,omitempty"`
	Image   string            `json:"image,omitempty"`
	Mode    spec.CleaningMode `json:"mode,omitempty"`
}

func newHistory(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "history HOST", Short: "Show who held a host, what was installed, and each erase", Args: takes("a host"), ValidArgsFunction: o.completeHost,
		Long: `Shows who has held a host, what was installed on it, and each erase, oldest
first. HOST is its id, namespace/name, or the name or UUID of its node.

The list has only the provider's own work, and says where it has a gap. Whoever
may update the node can edit it, so it is no proof of an erase.`,
		Example: `  baremetal history infra/r1n1
  baremetal history infra/r1n1 --json | jq '.events[-1]'`,
		RunE: func(cmd *cobra.Command, arguments []string) error {
			reader, err := o.reader()
			if err != nil {
				return err
			}
			n, err := reader.Host(cmd.Context(), arguments[0])
			if err != nil {
				return err
			}
			host := overview.Describe(n, "", time.Now())
			history := hostHistory{
				Host: host.Host, Disks: host.Disks, SkippedDisks: host.SkippedDisks, SystemReplaced: n.SystemReplaced(), Events: []historyEvent{},
			}
			for _, e := range n.History() {
				history.Events = append(history.Events, historyEvent{e.Kind, e.At, e.Claim, e.Manager, e.Image, e.Mode})
			}
			return show(cmd, o, history, drawHistory)
		},
	}
}

// completeHost offers the hosts' ids. It leaves out any name that a shell or a terminal could take for more than text.
func (o *options) completeHost(cmd *cobra.Command, arguments []string, prefix string) (ids []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	if reader, err := o.reader(); err == nil && len(arguments) == 0 {
		fleet, _ := reader.Status(ctx, overview.Filter{}) // a completion has no place for an error
		for _, host := range fleet.Hosts {
			if _, err := spec.ParseID(host.Host, ""); err == nil && strings.HasPrefix(host.Host, prefix) {
				ids = append(ids, host.Host)
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

var diskSentences = map[string]string{
	"erased": "are erased in full.", "wiped": "have their metadata wiped. The data is still readable.",
	"data": "hold data.", overview.Unknown: "may hold anybody's data.",
}

func drawHistory(s *screen.Screen, history hostHistory) {
	var rows [][]screen.Text
	for _, event := range history.Events {
		tone := map[node.PastKind]screen.Tone{node.PastErase: screen.Good, node.PastGap: screen.Wary}[event.Kind]
		rows = append(rows, []screen.Text{{Words: event.Time}, tone.Of(string(event.Kind)), {Words: event.detail()}})
	}
	if len(rows) > 0 {
		s.Table([]screen.Column{{Title: "TIME"}, {Title: "EVENT"}, {Title: "DETAIL", Wraps: true}}, rows, nil)
		s.Blank()
	} else {
		s.Paragraph(0, screen.Plain.Of("No claim, install or erase is on record."))
	}
	if history.SystemReplaced {
		s.Paragraph(0, screen.Wary.Of("Somebody has replaced the system since its last install."))
	}
	s.Paragraph(0, screen.Strong.Of("Now, the disks of "+history.Host+" "+diskSentences[history.Disks]))
	if len(history.SkippedDisks) > 0 {
		s.Paragraph(0, screen.Wary.Of("The erase left out these disks, which may hold anybody's data: "+strings.Join(history.SkippedDisks, "; ")+"."))
	}
}

func (e historyEvent) detail() string {
	switch {
	case e.Kind == node.PastGap:
		return "what happened here is not known"
	case e.Kind == node.PastErase && e.Mode == spec.CleanMetadata:
		return "metadata only"
	case e.Kind == node.PastClaim && e.Claim != "":
		return e.Claim + ", of manager " + e.Manager + "; at this time or later"
	}
	return cmp.Or(e.Image, string(e.Mode))
}
