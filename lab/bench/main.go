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

const (
	// maxNodes keeps the copies' numbers below those of the originals.
	maxNodes = 50000
	// maxLives is how many MAC addresses the script has.
	maxLives = 256
)

// row is one piece of work.
type row struct {
	name    string
	measure func(*bench, context.Context) ([]figure, error)
}

// rows run in this order, since the later ones use the fleet as the earlier ones leave it.
var rows = []row{
	{"plan", (*bench).hostsPlan},
	{"claims", (*bench).claimsPlan},
	{"label", (*bench).labelPlan},
	{"small-plan", (*bench).smallPlan},
	{"status", (*bench).status},
	{"growth", (*bench).growth},
	{"bind", (*bench).bind},
	{"polls", (*bench).polls},
	{"lifecycle", (*bench).lifecycle},
	{"operations", (*bench).operations},
	{"boots", (*bench).boots},
}

// figure is one line of the table. One without a target only reports.
type figure struct {
	work, target, result string
	met                  bool
}

func main() {
	if startedAsProvider() {
		if err := serveEcho(); err != nil {
			log.Fatal(err)
		}
		return
	}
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
	var size sizes
	flag.IntVar(&size.hosts, "hosts", 1000, "hosts, and claims, in the states that are planned")
	flag.IntVar(&size.nodes, "nodes", 10000, "nodes in Ironic, for the row growth")
	flag.BoolVar(&size.scattered, "scattered", false, "spread the state's hosts among those nodes, as if they had been enrolled in turn")
	flag.IntVar(&size.installs, "installs", 100, "claims in the rows bind and polls")
	flag.IntVar(&size.lives, "lives", 50, "hosts in the row lifecycle")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if min(size.hosts, size.installs, size.lives) < 3 || size.nodes < 2*size.hosts || max(size.nodes, size.installs) > maxNodes || size.lives > maxLives {
		return fmt.Errorf("every size must be at least 3, -nodes from twice -hosts to %d, and -lives at most %d", maxNodes, maxLives)
	}
	b, err := newBench(ctx, *program, size)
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
	fmt.Printf("\n%s, Ironic 39, %d cores in all.\n\n| Work | Target | Result | Met |\n|---|---|---|---|\n", version, runtime.NumCPU())
	for _, f := range figures {
		verdict := map[bool]string{true: "yes", false: "**no**"}[f.met]
		if f.target == "" {
			verdict = ""
		}
		fmt.Printf("| %s | %s | %s | %s |\n", f.work, f.target, f.result, verdict)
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
