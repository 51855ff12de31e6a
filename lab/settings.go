package main

import (
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const minimumServers = 3

type settings struct {
	Release     site.Release `json:"release"`
	Uncorrected bool         `json:"uncorrected"`
	Servers     int          `json:"servers"`
	Kubernetes  bool         `json:"kubernetes"`
}

// parseSettings reads flags, each of which defaults to a LAB_ variable so that
// it can be given through make.
func parseSettings(arguments []string) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("up", flag.ContinueOnError)
	flags.StringVar((*string)(&s.Release), "release", string(site.Ironic29), "Ironic's release, 29 or 21.4 (LAB_RELEASE)")
	flags.BoolVar(&s.Uncorrected, "uncorrected", false, "keep the fault in Debian's Ironic 29 (LAB_UNCORRECTED)")
	flags.IntVar(&s.Servers, "servers", minimumServers, "number of simulated servers (LAB_SERVERS)")
	flags.BoolVar(&s.Kubernetes, "kubernetes", false, "also run a Kubernetes API server, with a Node for each server (LAB_KUBERNETES)")
	for _, name := range []string{"release", "uncorrected", "servers", "kubernetes"} {
		variable := "LAB_" + strings.ToUpper(name)
		if value := os.Getenv(variable); value != "" {
			if err := flags.Set(name, value); err != nil {
				return s, fmt.Errorf("invalid value %q for %s: %w", value, variable, err)
			}
		}
	}
	if err := flags.Parse(arguments); err != nil {
		return s, err
	}
	if flags.NArg() > 0 {
		return s, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if s.Servers < minimumServers {
		return s, fmt.Errorf("a lab has at least %d servers, not %d", minimumServers, s.Servers)
	}
	return s, nil
}

func (s settings) String() string {
	if s.Kubernetes {
		s.Kubernetes = false
		return s.String() + " and Kubernetes"
	}
	if s.Uncorrected {
		return fmt.Sprintf("Ironic %s, uncorrected, with %d servers", s.Release, s.Servers)
	}
	return fmt.Sprintf("Ironic %s with %d servers", s.Release, s.Servers)
}
