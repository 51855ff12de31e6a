package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

func tool(ctx context.Context, arguments []string) error {
	if len(arguments) != 1 {
		return fmt.Errorf("name one tool: %s", strings.Join(tools.Names(), ", "))
	}
	path, err := tools.Path(ctx, arguments[0])
	if err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}

// prepare does the slow first-time work, which would count against a test's timeout.
func prepare(ctx context.Context, _ []string) error {
	for _, name := range []string{"tofu", "terraform"} {
		if _, err := tools.Path(ctx, name); err != nil {
			return err
		}
	}
	releases := site.Releases()
	failures := make([]error, len(releases))
	var builds sync.WaitGroup
	for i, release := range releases {
		builds.Go(func() { _, failures[i] = release.Prepare(ctx) })
	}
	builds.Wait()
	return errors.Join(failures...)
}
