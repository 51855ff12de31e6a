// Command baremetal shows the hosts that terraform-provider-baremetal manages, and reviews saved plans. It only reads.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/clouds"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// version is set by the release build.
var version string

// Exit codes.
const (
	exitFound = 1
	exitError = 2
)

// errFound ends a command that has worked, and has shown what its caller asked it to fail on.
var errFound = errors.New("found")

// main catches no signal. There is nothing to finish or restore, so Ctrl-C ends the program at once, whatever it waits for.
// gcPercent lets the heap grow further than Go's default does. A listing makes much garbage, and keeps little.
const gcPercent = 400

func main() {
	debug.SetGCPercent(gcPercent)
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, arguments []string, in io.Reader, out, errOut io.Writer) int {
	root := newRoot()
	root.SetArgs(arguments)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	switch err := root.ExecuteContext(ctx); {
	case errors.Is(err, errFound):
		return exitFound
	case err != nil:
		_, _ = fmt.Fprintln(errOut, "baremetal:", screen.Clean(explain(err))) // there is nowhere else to report to
		return exitError
	}
	return 0
}

// options are the flags that every command takes.
type options struct {
	connection clouds.Given
	json       bool
}

func newRoot() *cobra.Command {
	o := &options{}
	root := &cobra.Command{
		Use: "baremetal", Version: buildVersion(), SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Long: `Shows the hosts that terraform-provider-baremetal manages, and reviews saved
plans. It only reads.

It connects as the provider does: by IRONIC_ENDPOINT, IRONIC_USERNAME and
IRONIC_PASSWORD, or by IRONIC_CLOUD or the OS_* variables; and for TLS by
IRONIC_CA_CERT, IRONIC_CLIENT_CERT, IRONIC_CLIENT_KEY and IRONIC_INSECURE.

Exit codes: 0 success; 1 a check has found something; 2 an error; 130 Ctrl-C.`,
		Example: `  export IRONIC_ENDPOINT=http://ironic.example:6385
  baremetal check
  baremetal status`,
		Args: refuseUnknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(usageError)
	flags := root.PersistentFlags()
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.StringVar(&o.connection.Endpoint, "endpoint", "", "Ironic's `URL`, in place of IRONIC_ENDPOINT")
	flags.StringVar(&o.connection.Cloud, "cloud", "", "`name` in clouds.yaml, in place of IRONIC_CLOUD")
	root.AddCommand(newStatus(o), newWatch(o), newHistory(o), newReport(o), newCheck(o))
	return root
}

// buildVersion falls back on the module's version, which go install records.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}

func refuseUnknownCommand(root *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return nil
	}
	if similar := root.SuggestionsFor(arguments[0]); len(similar) > 0 {
		return fmt.Errorf("there is no command %q. Did you mean %s?", arguments[0], similar[0])
	}
	return fmt.Errorf("there is no command %q. See `baremetal --help`. If you meant Ironic's own client, which has the same name, "+
		"run `openstack baremetal`", arguments[0])
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w. See `%s --help`", err, cmd.CommandPath())
}

// takes checks that a command has exactly the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, arguments []string) error {
		if len(arguments) < len(names) {
			return usageError(cmd, fmt.Errorf("%s needs %s", cmd.Name(), names[len(arguments)]))
		} else if len(arguments) > len(names) {
			return usageError(cmd, fmt.Errorf("%s does not expect %q", cmd.Name(), arguments[len(names)]))
		}
		return nil
	}
}

// reader resolves the connection as the provider does. A host's bare name is looked for in the namespace "default".
func (o *options) reader() (app.Reader, error) {
	config, problems := o.connection.Resolve()
	if len(problems) > 0 {
		return app.Reader{}, fmt.Errorf("cannot connect: %w", problems[0].Err)
	}
	config.UserAgent = "baremetal/" + buildVersion()
	return app.NewReader(config, "default"), nil
}

// explain adds to an error what to do about it. Where the client's own advice speaks of a provider block or an apply, it
// names the variables instead.
func explain(err error) string {
	reason := strings.TrimRight(err.Error(), ". \n")
	refusal, fromClient := errors.AsType[*ironic.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "Ironic took too long to answer. Check its load, and try again."
	case !fromClient && strings.HasSuffix(reason, "?"):
		return reason
	case !fromClient:
		return reason + "."
	case refusal.Kind == ironic.Unreachable:
		return reason + ". Check the address, and that the service is running."
	case refusal.Kind == ironic.Unauthorized:
		return reason + ". Check IRONIC_USERNAME and IRONIC_PASSWORD or, for Keystone, IRONIC_CLOUD and that cloud's credentials."
	case refusal.Kind == ironic.BadCertificate:
		return reason + ". Check IRONIC_CA_CERT, IRONIC_CLIENT_CERT and IRONIC_CLIENT_KEY."
	}
	return reason + ". " + refusal.Advice()
}

// show prints a result as JSON, or has draw lay it out.
func show[T any](cmd *cobra.Command, o *options, result T, draw func(*screen.Screen, T)) error {
	if o.json {
		return screen.WriteJSON(cmd.OutOrStdout(), result, true)
	}
	s := screen.New(cmd.OutOrStdout())
	draw(s, result)
	return s.Flush()
}

// count is a number with its noun, which gets an s unless the number is 1.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
