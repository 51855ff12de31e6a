package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
)

// drawFrame draws what is happening in at most so many lines. Zero is no limit.
func drawFrame(s *screen.Screen, seen sighting, now time.Time, lines int) {
	frame := seen.frame
	s.Paragraph(0, screen.Strong.Of(frame.At.Format(time.TimeOnly)+" "+busyTotals(frame.Hosts, frame.Busy)))
	if seen.err != nil {
		s.Paragraph(0, screen.Bad.Of("This is out of date: "+explain(seen.err)))
	}
	if len(frame.Groups) > 0 {
		s.Blank()
		drawGroups(s, frame.Groups, max(lines/5, min(lines, 2)))
	}
	if len(frame.Busy) == 0 {
		return
	}
	s.Blank()
	shown := frame.Busy
	if room := lines - s.Lines() - 1; lines > 0 && len(shown) > room {
		shown = shown[:max(room-1, 0)]
	}
	var rows [][]screen.Text
	for _, work := range shown {
		rows = append(rows, workRow(work, now, min(max(s.Width/8, 10), 26)))
	}
	s.Table([]screen.Column{
		{Title: "HOST", Name: true}, {Title: "CLAIM", Name: true}, {Title: "DOING"}, {Title: "PROGRESS", Whole: true},
		{Title: "LEFT"}, {Title: "FOR"}, {Title: "STEP", Yields: true},
	}, rows, nil)
	if hidden := frame.Busy[len(shown):]; len(hidden) > 0 {
		s.Line(screen.Faint.Of(fmt.Sprintf("and %d more: %s", len(hidden), activityTally(hidden))))
	}
}

func busyTotals(hosts int, busy []overview.Work) string {
	if len(busy) == 0 {
		return count(hosts, "host") + ", none busy"
	}
	return count(hosts, "host") + ": " + activityTally(busy)
}

func activityTally(busy []overview.Work) string {
	counts := map[string]int{}
	for _, work := range busy {
		counts[string(work.Activity)]++
	}
	return tally(counts)
}

// drawGroups draws at most so many lines, with the groups that have a member down first. Zero is no limit.
func drawGroups(s *screen.Screen, groups []overview.Group, lines int) {
	shown := slices.SortedStableFunc(slices.Values(groups), func(a, b overview.Group) int {
		return min(len(b.Unavailable), 1) - min(len(a.Unavailable), 1)
	})
	if lines > 0 && len(shown) > lines {
		shown = shown[:lines-1]
	}
	for _, group := range shown {
		tone := screen.Plain
		if down := len(group.Unavailable); down > group.MaxUnavailable {
			tone = screen.Wary
		} else if down > 0 {
			tone = screen.Busy
		}
		s.Line(tone.Of(groupName(group) + ": " + budgetWords(group)))
	}
	if more := len(groups) - len(shown); more > 0 {
		s.Line(screen.Faint.Of(fmt.Sprintf("and %d more groups", more)))
	}
}

func groupName(group overview.Group) string {
	if group.Project != "" {
		return "group " + group.Group + " of project " + group.Project
	}
	return "group " + group.Group
}

func budgetWords(group overview.Group) string {
	words := fmt.Sprintf("%d of %d down, budget %d", len(group.Unavailable), group.Members, group.MaxUnavailable)
	if len(group.Unavailable) > 0 {
		words += " (" + strings.Join(group.Unavailable, ", ") + ")"
	}
	return words
}

var activityTones = map[overview.Activity]screen.Tone{
	overview.Failed: screen.Bad, overview.OnHold: screen.Bad, overview.Erasing: screen.Wary, overview.Wiping: screen.Wary, overview.AwaitingTurn: screen.Faint,
}

func workRow(work overview.Work, now time.Time, barWidth int) []screen.Text {
	tone, standsStill := activityTones[work.Activity], false
	switch work.Activity {
	case overview.Failed, overview.OnHold, overview.AwaitingTurn:
		standsStill = true
	}
	if tone == screen.Plain {
		tone = screen.Busy
	}
	var bar string
	if work.Estimate != nil {
		bar = screen.Bar(work.Estimate.Share(now), barWidth)
	} else if !standsStill {
		bar = screen.Shuttle(int(now.Sub(work.Since).Seconds()), barWidth)
	}
	inStep := short(now.Sub(work.Since))
	if work.SinceOrEarlier {
		inStep += "+"
	}
	return []screen.Text{
		{Words: work.Host}, {Words: work.Claim}, tone.Of(string(work.Activity)), tone.Of(bar),
		{Words: timeLeft(work.Estimate, now)}, {Words: inStep}, {Words: work.Step},
	}
}

func timeLeft(estimate *overview.Estimate, now time.Time) string {
	switch {
	case estimate == nil:
		return ""
	case !estimate.Ends.After(now):
		return "late"
	case estimate.Basis == overview.ByDiskSize:
		return "<" + short(estimate.Ends.Sub(now))
	}
	return "~" + short(estimate.Ends.Sub(now))
}

// short is a duration in its two largest units.
func short(d time.Duration) string {
	const minute, hour, day = 60, 3600, 86400
	switch seconds := int(max(d, 0).Round(time.Second).Seconds()); {
	case seconds < minute:
		return fmt.Sprintf("%ds", seconds)
	case seconds < hour:
		return fmt.Sprintf("%dm%02ds", seconds/minute, seconds%minute)
	case seconds < day:
		return fmt.Sprintf("%dh%02dm", seconds/hour, seconds%hour/minute)
	default:
		return fmt.Sprintf("%dd%02dh", seconds/day, seconds%day/hour)
	}
}
