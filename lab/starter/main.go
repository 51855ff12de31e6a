// Starter sets up, runs, stops, backs up and restores the starter site. It is what `make site` and its siblings run,
// and its flags are their variables.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
)

const usage = "usage: baremetal-site start|stop|backup|restore|serve [flags]"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "site:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, arguments []string) error {
	if len(arguments) == 0 {
		return errors.New(usage)
	}
	var choices starter.Choices
	flags := flag.NewFlagSet("baremetal-site", flag.ContinueOnError)
	dir := flags.String("site", "", "the site's `folder`")
	flags.StringVar(&choices.Address, "address", "", "start: the `IP` address to listen on")
	flags.StringVar(&choices.APIPort, "api-port", "", "start: Ironic's `port`")
	flags.StringVar(&choices.HTTPPort, "http-port", "", "start: the web server's `port`")
	flags.StringVar(&choices.Images, "images", "", "start: a `folder` of images to serve")
	flags.StringVar(&choices.Kernel, "kernel", "", "start: the kernel `file` of your own deploy ramdisk")
	flags.StringVar(&choices.Ramdisk, "ramdisk", "", "start: its initramfs `file`, or debian for the ramdisk that the site builds")
	foreground := flags.Bool("foreground", false, "start: run here, and not as a service")
	file := flags.String("file", "", "backup, restore: the backup's `file`")
	if err := flags.Parse(arguments[1:]); err != nil {
		return err
	} else if flags.NArg() > 0 {
		return errors.New(usage)
	}
	site, err := starter.At(*dir)
	if err != nil {
		return err
	}
	switch arguments[0] {
	case "start":
		return start(ctx, site, choices, *foreground || !starter.HasSystemd())
	case "serve":
		return serve(ctx, site)
	case "stop":
		return stop(ctx, site)
	case "backup":
		return backUp(ctx, site, *file)
	case "restore":
		return restore(ctx, site, *file)
	}
	return errors.New(usage)
}

// serve is what the systemd unit runs.
func serve(ctx context.Context, site starter.Site) error {
	return site.Serve(ctx, func() {
		fmt.Println("The site is running. Ironic's log is", site.LogPath())
		if err := starter.NotifySystemd(ctx); err != nil {
			fmt.Fprintln(os.Stderr, "site: cannot tell systemd so:", err)
		}
	})
}

func stop(ctx context.Context, site starter.Site) error {
	if err := site.Stop(ctx); err != nil {
		return err
	}
	fmt.Printf("The site is stopped, and its data stays in %s. The servers keep running.\n", site.Dir)
	return nil
}

func backUp(ctx context.Context, site starter.Site, file string) error {
	path, busy, err := site.BackUp(ctx, file)
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s. It holds every BMC's password: keep a copy somewhere safe, off this machine.\n", path)
	if len(busy) > 0 {
		fmt.Printf("Ironic was working on %s, and a restore would fail that work. Take another backup when it has ended.\n", starter.Some(busy))
	}
	return nil
}

func restore(ctx context.Context, site starter.Site, file string) error {
	kept, err := site.Restore(ctx, file)
	if err != nil {
		return err
	}
	fmt.Printf("Restored the site in %s.\n", site.Dir)
	if kept != "" {
		fmt.Printf("What it replaced is in %s.\n", kept)
	}
	fmt.Println("Start it with make site. Then apply the hosts' configuration, and each claim's, before anybody creates a claim.")
	return nil
}
