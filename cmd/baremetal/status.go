package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// filterFlags are the flags that choose hosts.
type filterFlags struct {
	namespace, selector string
	all                 bool
}

func (f *filterFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "only hosts that are in, or held by, this `name`")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "only hosts with these `labels`, as in rack=r1,gpu")
	cmd.Flags().BoolVar(&f.all, "all", false, "also nodes that the provider does not manage")
}

func (f *filterFlags) parse() (filter overview.Filter, err error) {
	if f.namespace != "" {
		if err := spec.CheckNamespace(f.namespace); err != nil {
			return filter, fmt.Errorf("--namespace: %w", err)
		}
	}
	filter = overview.Filter{Namespace: f.namespace, Unmanaged: f.all}
	if filter.Labels, err = labels.Parse(f.selector); err != nil {
		return filter, fmt.Errorf("--selector takes labels as kubectl does, such as rack=r1: %w", err)
	}
	return filter, nil
}

// groupedFleet is the JSON of status --group-by.
type groupedFleet struct {
	Label     string             `json:"group_by"`
	Groups    []overview.Section `json:"groups"`
	Unmanaged int                `json:"unmanaged_nodes"`
}

func newStatus(o *options) *cobra.Command {
	var (
		chosen  filterFlags
		groupBy string
		check   bool
	)
	cmd := &cobra.Command{
		Use: "status", Short: "Show each host's state, holder, power, health and disks", Args: takes(), ValidArgsFunction: cobra.NoFileCompletions,
		Long: `Shows each host's state, holder, power, health and disks, and what waits for an
apply. Then it says which hosts need a person, and why.

DISKS is "erased" after a full erase, and "wiped" if only the metadata is gone,
which leaves the data readable. It is "data" or "unknown" without such a proof.`,
		Example: `  baremetal status --group-by example.com/rack
  baremetal status --namespace web --check
  baremetal status --json | jq -r '.hosts[] | select(.disks == "data").host'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			filter, err := chosen.parse()
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("group-by") {
				if err := spec.CheckLabel(groupBy, ""); err != nil {
					return fmt.Errorf("--group-by: %w", err)
				}
			}
			reader, err := o.reader()
			if err != nil {
				return err
			}
			fleet, err := reader.Status(cmd.Context(), filter)
			if err != nil {
				return err
			}
			if groupBy != "" && o.json {
				err = screen.WriteJSON(cmd.OutOrStdout(), groupedFleet{groupBy, overview.GroupBy(fleet.Hosts, groupBy), fleet.Unmanaged}, true)
			} else {
				err = show(cmd, o, fleet, func(s *screen.Screen, fleet overview.Fleet) { drawFleet(s, fleet, groupBy) })
			}
			switch {
			case err != nil || !check:
				return err
			case len(fleet.Hosts) == 0:
				return errors.New("there is no host to check. Check the endpoint, the credentials and the filter")
			case fleet.NeedsPerson():
				return errFound
			}
			return nil
		},
	}
	chosen.addTo(cmd)
	cmd.Flags().StringVar(&groupBy, "group-by", "", "group the hosts by the value of this `label`")
	cmd.Flags().BoolVar(&check, "check", false, "exit with 1 if a host needs a person")
	return cmd
}

// drawFleet puts the problems and the totals last, where they stay in sight below a long table.
func drawFleet(s *screen.Screen, fleet overview.Fleet, groupBy string) {
	if len(fleet.Hosts) > 0 {
		drawHosts(s, fleet.Hosts, groupBy)
		s.Blank()
		drawProblems(s, fleet.Hosts)
	}
	total := totals(fleet.Hosts) + "."
	if fleet.Unmanaged > 0 {
		total += " --all also shows " + count(fleet.Unmanaged, "node") + " that the provider does not manage."
	}
	s.Paragraph(0, screen.Strong.Of(total))
}

// drawHosts gives each group a heading on a terminal. In a pipe the group is a column, so that each line stands alone.
func drawHosts(s *screen.Screen, hosts []overview.Host, groupBy string) {
	columns := []screen.Column{
		{Title: "HOST", Name: true}, {Title: "STATE"}, {Title: "HOLDER", Name: true}, {Title: "POWER"}, {Title: "HEALTH"}, {Title: "DISKS"},
		{Title: "NOTES", Wraps: true},
	}
	sections, groupIsColumn := []overview.Section{{Hosts: hosts}}, groupBy != "" && !s.IsTerminal()
	if groupBy != "" {
		sections = overview.GroupBy(hosts, groupBy)
	}
	if groupIsColumn {
		columns = slices.Insert(columns, 0, screen.Column{Title: "GROUP"})
	}
	var rows [][]screen.Text
	headings := map[int]screen.Text{}
	for _, section := range sections {
		value, heading := "", "no "+groupBy
		if section.Value != nil {
			value, heading = *section.Value, groupBy+"="+*section.Value
		}
		if groupBy != "" && !groupIsColumn {
			headings[len(rows)] = screen.Strong.Of("# " + heading + ", " + totals(section.Hosts))
		}
		for _, host := range section.Hosts {
			row := hostRow(host)
			if groupIsColumn {
				row = slices.Insert(row, 0, screen.Plain.Of(value))
			}
			rows = append(rows, row)
		}
	}
	s.Table(columns, rows, headings)
}

var valueTones = map[string]screen.Tone{
	"available": screen.Good, "erased": screen.Good, "warning": screen.Wary, "critical": screen.Bad, "off": screen.Faint, overview.Unknown: screen.Faint,
}

func hostRow(host overview.Host) []screen.Text {
	value := func(word string) screen.Text { return valueTones[word].Of(word) }
	name, state, notes := screen.Plain.Of(host.Host), value(stateOf(host)), host.Marks
	if len(host.Problems) > 0 {
		name.Tone, state.Tone, notes = screen.Bad, screen.Bad, slices.Concat([]string{"needs a person"}, notes)
	} else if host.Activity != "" {
		state.Tone = screen.Busy
	}
	if len(host.SkippedDisks) > 0 {
		notes = slices.Concat(notes, []string{"skip_disks not erased"})
	}
	if len(host.Waits) > 0 && host.Activity == "" {
		notes = slices.Concat(notes, []string{"waiting: " + strings.Join(host.Waits, ", ")})
	}
	return []screen.Text{name, state, {Words: host.Holder}, value(host.Power), value(host.Health), value(host.Disks), {Words: strings.Join(notes, "; ")}}
}

// stateOf is the one word that says most of the host.
func stateOf(host overview.Host) string {
	switch {
	case host.State == overview.Unmanaged:
		return string(host.State)
	case host.Status == node.StatusError, host.Status == node.StatusMaintenance:
		return string(host.Status)
	case host.Activity != "":
		return string(host.Activity)
	case host.State == node.StateExternal:
		return "external"
	case host.State == node.StateAvailable && host.Holder != "":
		return "reserved"
	}
	return string(host.State)
}

// drawProblems states each problem once, below the hosts that have it.
func drawProblems(s *screen.Screen, hosts []overview.Host) {
	var problems []string
	hostsWith := map[string][]string{}
	for _, host := range hosts {
		for _, problem := range host.Problems {
			if hostsWith[problem] == nil {
				problems = append(problems, problem)
			}
			hostsWith[problem] = append(hostsWith[problem], host.Host)
		}
	}
	for _, problem := range problems {
		if names := strings.Join(hostsWith[problem], ", "); s.IsTerminal() {
			s.Paragraph(0, screen.Bad.Of(names))
			s.Paragraph(2, screen.Plain.Of(problem))
		} else {
			s.Line(screen.Plain.Of(names + ": " + problem))
		}
	}
	if len(problems) > 0 {
		s.Blank()
	}
}

func totals(hosts []overview.Host) string {
	states, troubled := map[string]int{}, 0
	for _, host := range hosts {
		states[stateOf(host)]++
		troubled += min(len(host.Problems), 1)
	}
	total := count(len(hosts), "host")
	if len(hosts) > 0 {
		total += ": " + tally(states)
	}
	if troubled == 1 {
		return total + "; 1 needs a person"
	} else if troubled > 1 {
		return fmt.Sprintf("%s; %d need a person", total, troubled)
	}
	return total
}

// tally lists the words with their counts, the most frequent first.
func tally(counts map[string]int) string {
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, word := range words {
		words[i] = fmt.Sprint(counts[word], " ", word)
	}
	return strings.Join(words, ", ")
}
