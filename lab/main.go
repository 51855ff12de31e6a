// Lab runs a real Ironic with simulated servers, for trying the provider by hand.
// Run it from the repository's root: go run ./lab
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

type command struct {
	name string
	// usage and summary make up the help. A command with no summary is left out.
	usage   string
	summary string
	run     func(ctx context.Context, arguments []string) error
}

var commands = []command{
	{"up", "[flags]", "start a lab in the background and write " + manifestPath, up},
	{"down", "", "stop the lab", down},
	{"demo", "[flags]", "apply examples/demo on a lab of its own, pass a host between tenants, and destroy", demo},
	{"record", "NAME", "show a server's power, disks and what was done to it", record},
	{"fault", "NAME FAULT", "make a server hang or fail, or mend it with none", fault},
	{"tool", "NAME", "print the path of a tool, installing it if need be", tool},
	{"prepare", "", "install every Ironic, MariaDB and the tools that the tests use", prepare},
	{serveCommand, "", "", serve},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, arguments []string) error {
	help := "usage: go run ./lab COMMAND\n"
	for _, command := range commands {
		if len(arguments) > 0 && arguments[0] == command.name {
			if command.usage == "" && command.summary != "" && len(arguments) > 1 {
				return fmt.Errorf("%s takes no arguments", command.name)
			}
			return command.run(ctx, arguments[1:])
		}
		if command.summary != "" {
			help += fmt.Sprintf("\n  %-14s %s", command.name+" "+command.usage, command.summary)
		}
	}
	return errors.New(help)
}
