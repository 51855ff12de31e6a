package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
)

type stage struct {
	name string
	run  func(*lab, context.Context) error
	// standsAlone is set if the stage needs nothing from those before it.
	standsAlone bool
}

var stages = []stage{
	{"inspect", (*lab).inspect, true},
	{"install", (*lab).install, false},
	{"restart", (*lab).restart, false},
	{"rebuild", (*lab).rebuild, false},
	{"release", (*lab).release, false},
	{"lend", (*lab).lend, true},
	{"take-back", (*lab).takeBack, false},
	{"burn-in", (*lab).burnIn, true},
}

func chooseStages(from, until string) ([]stage, error) {
	var names, starts []string
	for _, stage := range stages {
		if names = append(names, stage.name); stage.standsAlone {
			starts = append(starts, stage.name)
		}
	}
	if !slices.Contains(starts, from) {
		return nil, fmt.Errorf("-from must be one of %q", starts)
	}
	first, last := slices.Index(names, from), slices.Index(names, until)
	if last < first {
		return nil, fmt.Errorf("-until must be one of %q", names[first:])
	}
	return stages[first : last+1], nil
}

// run ends with a summary, which the CLI's output would otherwise bury.
func (l *lab) run(ctx context.Context, chosen []stage) error {
	summary := "\n"
	defer func() { fmt.Println(summary + l.figures) }()
	for _, stage := range chosen {
		fmt.Printf("\n==> %s\n", stage.name)
		started, before := time.Now(), l.machine.Boots()
		if err := stage.run(l, ctx); err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		after := l.machine.Boots()
		boots := qemu.Boots{FromCD: after.FromCD - before.FromCD, FromDisk: after.FromDisk - before.FromDisk}
		result := fmt.Sprintf("%-9s passed in %6s; %s\n", stage.name, time.Since(started).Round(time.Second), describeBoots(boots))
		fmt.Print("==> ", result)
		summary += result
	}
	return nil
}

func describeBoots(boots qemu.Boots) string {
	return fmt.Sprintf("boots: %d (ramdisk %d, system %d)", boots.FromCD+boots.FromDisk, boots.FromCD, boots.FromDisk)
}
