package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// The two tests differ in length, so that one which got the other's duration would show.
const (
	cpuTestTime    = 10 * time.Second
	memoryTestTime = 20 * time.Second
)

// burnIn is the variable burn_in in main.tf.
type burnIn struct {
	CPU    string `json:"cpu"`
	Memory string `json:"memory"`
}

// burnIn has the agent load the CPU and the memory. The provider must report a pass, and the console must show that
// the agent has kept each up for its time.
func (l *lab) burnIn(ctx context.Context) error {
	if err := l.workspace.converge(ctx, wishes{BurnIn: &burnIn{CPU: cpuTestTime.String(), Memory: memoryTestTime.String()}}); err != nil {
		return err
	}
	var passed bool
	if err := l.workspace.output(ctx, "burn_in_passed", &passed); err != nil {
		return err
	}
	console, err := l.machine.Console()
	return errors.Join(err,
		equal("the condition BurnInPassed", passed, true),
		stressed(console, "burnin_cpu", cpuTestTime), stressed(console, "burnin_memory", memoryTestTime),
	)
}

// stressed measures a test by the agent's own log: from the listing of its steps, which comes just before, to the step's end.
// The agent does not log the figures of stress-ng. That keeps time in whole seconds, so it can end up to one early.
func stressed(console, cleanStep string, wanted time.Duration) error {
	const stamp = `(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+) \d+ INFO root \[-\] `
	ends := regexp.MustCompile(stamp+`Clean step completed: .*'step': '`+cleanStep+`'`).FindAllStringSubmatchIndex(console, -1)
	if len(ends) != 1 {
		return fmt.Errorf("the console shows %d runs of %s, and not one", len(ends), cleanStep)
	}
	listings := regexp.MustCompile(stamp+`Synchronous command get_clean_steps completed`).FindAllStringSubmatch(console[:ends[0][0]], -1)
	if len(listings) == 0 {
		return fmt.Errorf("the console does not show when %s began", cleanStep)
	}
	began, beginErr := time.Parse(time.DateTime, listings[len(listings)-1][1])
	ended, endErr := time.Parse(time.DateTime, console[ends[0][2]:ends[0][3]])
	if err := errors.Join(beginErr, endErr); err != nil {
		return err
	}
	if took := ended.Sub(began); took < wanted-time.Second {
		return fmt.Errorf("%s ran for %s, and not for %s", cleanStep, took, wanted)
	}
	return nil
}
