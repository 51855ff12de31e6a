package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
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
// stress-ng has done the work.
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
		stressed(console, "cpu", cpuTestTime), stressed(console, "vm", memoryTestTime),
	)
}

// stressed looks for the figures that stress-ng prints at its end, and that the agent logs: the stressor's name, its
// number of operations and its seconds. stress-ng keeps time in whole seconds, so it can end up to one early.
func stressed(console, stressor string, wanted time.Duration) error {
	runs := regexp.MustCompile(`stress-ng: metrc: \[\d+\] `+stressor+` +\d+ +([\d.]+)`).FindAllStringSubmatch(console, -1)
	if len(runs) != 1 {
		return fmt.Errorf("the console shows %d runs of the stressor %s, and not one", len(runs), stressor)
	}
	seconds, err := strconv.ParseFloat(runs[0][1], 64)
	if err == nil && seconds < (wanted-time.Second).Seconds() {
		return fmt.Errorf("the stressor %s ran for %g s, and not for %s", stressor, seconds, wanted)
	}
	return err
}
