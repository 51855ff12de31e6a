package main

import (
	"io"
	"maps"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
)

// changeLog is the view for a pipe. It prints only when something has changed.
type changeLog struct {
	out, errOut io.Writer
	json        bool

	// told has what was last said of each busy host and each group. It is nil until the first sighting.
	told       map[string]string
	toldOutage bool
}

func (l *changeLog) show(seen sighting) error {
	if isOutage := seen.err != nil; isOutage != l.toldOutage {
		news := "Ironic answers again."
		if l.toldOutage = isOutage; isOutage {
			news = explain(seen.err) + " The watch goes on."
		}
		s := screen.New(l.errOut)
		s.Paragraph(0, screen.Plain.Of("baremetal: "+news))
		if err := s.Flush(); err != nil {
			return err
		}
	}
	isFirst := l.told == nil
	changes := l.changes(seen.frame)
	if isFirst {
		changes = slices.Insert(changes, 0, busyTotals(seen.frame.Hosts, seen.frame.Busy))
	}
	if l.json && len(changes) > 0 {
		return screen.WriteJSON(l.out, seen.frame, false)
	}
	s := screen.New(l.out)
	for _, change := range changes {
		s.Line(screen.Plain.Of(seen.frame.At.UTC().Format(time.RFC3339) + " " + change))
	}
	return s.Flush()
}

// changes returns a line for each host and group of which there is something new to say.
func (l *changeLog) changes(frame overview.Frame) (lines []string) {
	former := l.told
	l.told = map[string]string{}
	tell := func(subject, news, remark string) {
		if l.told[subject] = news; former[subject] != news {
			lines = append(lines, subject+": "+news+remark)
		}
		delete(former, subject)
	}
	for _, work := range frame.Busy {
		news, remark := string(work.Activity), ""
		if work.Claim != "" {
			news += " for " + work.Claim
		}
		if work.Step != "" && work.Step != string(work.Activity) {
			news += " (" + work.Step + ")"
		}
		if work.Estimate != nil && work.Estimate.Ends.After(frame.At) {
			remark = ", " + timeLeft(work.Estimate, frame.At) + " left"
		}
		tell(work.Host, news, remark)
	}
	for _, group := range frame.Groups {
		tell(groupName(group), budgetWords(group), "")
	}
	for _, subject := range slices.SortedFunc(maps.Keys(former), overview.CompareNames) {
		lines = append(lines, subject+": nothing under way")
	}
	return lines
}
