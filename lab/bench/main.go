// Command bench measures the provider against a real Ironic, through a proxy that counts requests, and prints a
// Markdown table of targets and results. Arguments choose rows; the default is all.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// row is one piece of work.
type row struct {
	name    string
	measure func(*bench, context.Context) ([]figure, error)
}

// rows run in this order, since the later ones use the fleet as the earlier ones leave it.
var rows = []row{
	{"lifecycle", (*bench).lifecycle},
	{"plan", (*bench).emptyPlan},
	{"growth", (*bench).growth},
	{"small-plan", (*bench).smallPlan},
	{"bind", (*bench).bind},
	{"polls", (*bench).polls},
}

// figure is one line of the table.
type figure struct {
	work, target, result string
	met                  bool
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	program := flag.String("cli", "tofu", "tofu or terraform")
	fleetSize := flag.Int("hosts", 1001, "size of the large fleet")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if *fleetSize <= smallFleet+2 {
		return fmt.Errorf("-hosts must be above %d", smallFleet+2)
	}
	b, err := newBench(ctx, *program, *fleetSize)
	if err != nil {
		return err
	}
	defer b.close()

	var figures []figure
	for _, r := range chosen {
		log.Printf("row %s", r.name)
		measured, rowErr := r.measure(b, ctx)
		if figures = append(figures, measured...); rowErr != nil {
			err = fmt.Errorf("row %s: %w", r.name, rowErr)
			break
		}
	}
	version, versionErr := b.cliVersion(ctx)
	fmt.Printf("\n%s, Ironic 29 on SQLite, %d cores in all.\n\n| Work | Target | Result | Met |\n|---|---|---|---|\n", version, runtime.NumCPU())
	for _, f := range figures {
		fmt.Printf("| %s | %s | %s | %s |\n", f.work, f.target, f.result, map[bool]string{true: "yes", false: "**no**"}[f.met])
	}
	return errors.Join(err, versionErr)
}

func choose(wanted []string) ([]row, error) {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(wanted) > 0 && !slices.Contains(wanted, r.name) }), nil
}
