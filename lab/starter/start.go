package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
)

// start ends with `baremetal check`. In the foreground, the site runs on whatever that finds.
func start(ctx context.Context, site starter.Site, choices starter.Choices, foreground bool) error {
	var checkErr error
	err := site.Start(ctx, choices, foreground, func(settings starter.Settings, here bool) {
		describe(site, settings, here)
		checkErr = check(ctx, site, settings)
	})
	if err != nil || ctx.Err() != nil {
		return err
	}
	return checkErr
}

func describe(site starter.Site, settings starter.Settings, here bool) {
	how := "is running"
	if here {
		how = "is running in the foreground, until Ctrl-C or make site-stop"
	} else if status := site.Service(); status != "" {
		how = "is running, and starts with this machine (" + status + ")"
	}
	fmt.Printf(`
The site %s.

For the provider and the command baremetal:

  export IRONIC_ENDPOINT=%s
  export IRONIC_USERNAME=%s
  export IRONIC_PASSWORD="$(cat %s)"
  export IRONIC_CA_CERT=%s

Open these TCP ports:

  %-5d  on this machine, for the servers and for Terraform
  %-5d  on this machine, for the servers, their BMCs and Terraform
  443    on the BMCs, for this machine
  9999   on the servers, for this machine

Images in     %s
are served at %s
Ironic's log: %s

`, how, quote(settings.Endpoint()), starter.Username, quote(site.Path(starter.PasswordFile)), quote(site.Path(starter.AuthorityFile)),
		settings.APIPort, settings.HTTPPort, site.ImagesDir(settings), settings.ImagesURL(), site.LogPath())
	if settings.Address.IsLoopback() {
		fmt.Printf("No server can reach %s. For real servers, run make site again with another ADDRESS.\n\n", settings.Address)
	}
}

// quote makes text one word for a shell.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// check runs the command baremetal, which make builds beside this program, with the variables that describe prints.
func check(ctx context.Context, site starter.Site, settings starter.Settings) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	variables, err := site.Variables(settings)
	if err != nil {
		return err
	}
	fmt.Print("The lines below that are marked unseen need no action: the site has those settings, or has no use for them.\n" +
		"It leaves out network boot and rescue by password.\n\n$ baremetal check\n")
	command := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "baremetal"), "check")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	// The user's variables may lead to another Ironic, or through a proxy.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "IRONIC_") })
	command.Env = slices.Concat(command.Env, variables, []string{"NO_PROXY=*"})
	if err := command.Run(); err != nil {
		return fmt.Errorf("the site is running, but baremetal check did not pass: %w", err)
	}
	return nil
}
