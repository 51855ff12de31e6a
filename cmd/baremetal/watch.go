package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
)

const (
	// longestGap is the most time that is left between two polls.
	longestGap = 15 * time.Second
	// longestSilence is how old the picture may get before it is marked as out of date.
	longestSilence = 2 * longestGap
)

func newWatch(o *options) *cobra.Command {
	var (
		chosen filterFlags
		once   bool
	)
	cmd := &cobra.Command{
		Use: "watch", Short: "Follow the busy hosts and each group's budget, beside an apply", Args: takes(), ValidArgsFunction: cobra.NoFileCompletions,
		Long: `Follows the busy hosts until Ctrl-C: what each is doing, its step, the time in
that step, and the time left. It also shows each group's budget.

In FOR, + means "or longer": the step began before the watch did. In LEFT, ~ is
by earlier jobs or a burn-in's duration, and < by the size of the disks. Ironic
does not show an apply's queue, so "awaiting turn" is presumed of a member that
lacks the change which another member is getting.

In a pipe it prints a line for each change. With --json it prints the whole
picture on one line, at each change.`,
		Example: `  baremetal watch --namespace web
  baremetal watch | tee rollout.log
  baremetal watch --once --json | jq '.busy | length'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			filter, err := chosen.parse()
			if err != nil {
				return err
			}
			reader, err := o.reader()
			if err != nil {
				return err
			}
			watch, err := reader.Watch(cmd.Context(), filter)
			if err != nil {
				return err
			}
			frame, err := watch.Poll(cmd.Context(), once)
			switch {
			case err != nil:
				return err
			case once:
				return show(cmd, o, frame, func(s *screen.Screen, frame overview.Frame) { drawFrame(s, sighting{frame: frame}, frame.At, 0) })
			}
			return follow(cmd.Context(), watch, frame, newView(cmd, o))
		},
	}
	chosen.addTo(cmd)
	cmd.Flags().BoolVar(&once, "once", false, "print the picture once, and exit")
	return cmd
}

// sighting is the last frame that is known. err is set while Ironic does not answer.
type sighting struct {
	frame overview.Frame
	err   error
}

// view shows a sighting. It is called at each poll, and once a second.
type view func(sighting) error

func newView(cmd *cobra.Command, o *options) view {
	out := cmd.OutOrStdout()
	if o.json || !screen.New(out).IsTerminal() {
		return (&changeLog{out: out, errOut: cmd.ErrOrStderr(), json: o.json}).show
	}
	return liveView(out)
}

// liveView measures the terminal for each drawing, and so follows a change of its size.
func liveView(out io.Writer) view {
	first := true
	return func(seen sighting) error {
		s := screen.New(out)
		drawFrame(s, seen, time.Now(), s.Height-1)
		defer func() { first = false }()
		return s.Redraw(first)
	}
}

// follow polls in the background, so that the clocks on the screen keep running while Ironic is slow.
func follow(ctx context.Context, watch *app.Watch, first overview.Frame, show view) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sightings := make(chan sighting)
	go poll(ctx, watch, first, sightings)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for seen := (sighting{frame: first}); ; {
		if err := show(seen); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if seen.err == nil && time.Since(seen.frame.At) > longestSilence {
				seen.err = context.DeadlineExceeded
			}
		case seen = <-sightings:
			if seen.err != nil && !app.MayPass(seen.err) {
				return seen.err
			}
		}
	}
}

// poll leaves a longer gap after a slow answer, so that it adds little to the load of a struggling Ironic.
func poll(ctx context.Context, watch *app.Watch, last overview.Frame, sightings chan<- sighting) {
	for gap := app.WatchGap; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(gap):
		}
		began := time.Now()
		frame, err := watch.Poll(ctx, false)
		if gap = min(max(app.WatchGap, time.Since(began)), longestGap); err == nil {
			last = frame
		}
		select {
		case <-ctx.Done():
		case sightings <- sighting{last, err}:
		}
	}
}
