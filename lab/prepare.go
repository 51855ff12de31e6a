package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/starter"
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
	var jobs []func() error
	for _, name := range []string{"tofu", "terraform", tools.RecentTerraform, "etcd", "kube-apiserver", "goreleaser"} {
		jobs = append(jobs, func() error { _, err := tools.Path(ctx, name); return err })
	}
	for _, release := range site.Releases() {
		jobs = append(jobs, func() error { _, err := release.Prepare(ctx); return err })
	}
	jobs = append(jobs, func() error { return site.MariaDB.Prepare(ctx) })
	jobs = append(jobs, func() error { _, _, err := starter.Prepare(ctx); return err })
	failures := make([]error, len(jobs))
	var running sync.WaitGroup
	for i, job := range jobs {
		running.Go(func() { failures[i] = job() })
	}
	running.Wait()
	return errors.Join(failures...)
}
