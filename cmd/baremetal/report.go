package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/review"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
)

func newReport(o *options) *cobra.Command {
	var failOnErase, allowNewClaims bool
	cmd := &cobra.Command{
		Use: "report PLAN.json", Short: "Review a saved plan: what happens to which machine", Args: takes("the JSON of a saved plan, or - for standard input"),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		Long: `Prints a saved plan as Markdown for a review: what happens to which machine,
erases first. It reads what "tofu show -json" or "terraform show -json" prints,
from a file or, for -, from standard input. It does not contact Ironic.

A change counts as an erase unless the plan rules that out.`,
		Example: `  tofu plan -out=saved.plan
  tofu show -json saved.plan > plan.json
  baremetal report plan.json > review.md
  tofu show -json saved.plan | baremetal report --fail-on-erase -`,
		RunE: func(cmd *cobra.Command, arguments []string) error {
			if allowNewClaims && !failOnErase {
				return usageError(cmd, errors.New("--allow-new-claims needs --fail-on-erase"))
			}
			result, err := reviewFile(arguments[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			if o.json {
				err = screen.WriteJSON(cmd.OutOrStdout(), result, true)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), result.Markdown())
			}
			erases := len(result.With(review.Erases)) > 0 || len(result.With(review.ErasesFreeHost)) > 0 && !allowNewClaims
			if err == nil && failOnErase && erases {
				return errFound
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&failOnErase, "fail-on-erase", false, "exit with 1 if the plan can erase a disk")
	cmd.Flags().BoolVar(&allowNewClaims, "allow-new-claims", false, "but not if only new claims erase, on free hosts")
	return cmd
}

// reviewFile reads standard input for the name "-".
func reviewFile(name string, input io.Reader) (review.Review, error) {
	if name == "-" {
		name = "the input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return review.Review{}, explainPlan(name, err)
		}
		defer file.Close() //nolint:errcheck // it is only read
		input = file
	}
	result, err := review.Read(input)
	return result, explainPlan(name, err)
}

func explainPlan(name string, err error) error {
	switch failure, ofFile := errors.AsType[*fs.PathError](err); {
	case err == nil:
		return nil
	case ofFile:
		return fmt.Errorf("cannot read %s: %w", name, failure.Err)
	case errors.Is(err, review.ErrNoPlan):
		return fmt.Errorf("%s %w. Make that with `tofu show -json SAVED_PLAN`", name, err)
	}
	return fmt.Errorf("%s %w", name, err)
}
