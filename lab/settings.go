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
	Release      site.Release  `json:"release"`
	Profile      site.Profile  `json:"profile"`
	Database     site.Database `json:"database"`
	CustomDeploy bool          `json:"custom_deploy"`
	Uncorrected  bool          `json:"uncorrected"`
	Servers      int           `json:"servers"`
	Kubernetes   bool          `json:"kubernetes"`
	Recordings   folders       `json:"recordings"`
}

// parseSettings reads flags, each of which defaults to a LAB_ variable so that
// it can be given through make.
func parseSettings(arguments []string) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("up", flag.ContinueOnError)
	flags.StringVar((*string)(&s.Release), "release", "", "Ironic's release: newest (the default), 38, 29 or 21.4 (LAB_RELEASE)")
	flags.StringVar((*string)(&s.Profile), "profile", string(site.Stock), "whose settings to use: stock, metal3 or bifrost (LAB_PROFILE)")
	flags.StringVar((*string)(&s.Database), "database", string(site.SQLite), "sqlite, or mariadb with ironic-api and two conductors (LAB_DATABASE)")
	flags.BoolVar(&s.CustomDeploy, "custom-deploy", false, "enable the deploy interface that custom_deploy needs (LAB_CUSTOM_DEPLOY)")
	flags.BoolVar(&s.Uncorrected, "uncorrected", false, "run Debian's Ironic 29 with its faults (LAB_UNCORRECTED)")
	flags.IntVar(&s.Servers, "servers", minimumServers, "number of simulated servers (LAB_SERVERS)")
	flags.BoolVar(&s.Kubernetes, "kubernetes", false, "also run a Kubernetes API server, with a Node for each server (LAB_KUBERNETES)")
	flags.Var(&s.Recordings, "recording", "also replay the Redfish mockup in this `folder` as a server; can be repeated (LAB_RECORDING)")
	for _, name := range []string{"release", "profile", "database", "custom-deploy", "uncorrected", "servers", "kubernetes", "recording"} {
		variable := "LAB_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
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
	s.Release = s.options().Release
	return s, s.options().Validate()
}

func (s settings) options() site.Options {
	return site.Options{
		Release: s.Release, Profile: s.Profile, Database: s.Database, CustomDeploy: s.CustomDeploy, Uncorrected: s.Uncorrected,
	}.WithDefaults()
}

func (s settings) String() string {
	options := s.options()
	traits := []string{string(options.Profile), string(options.Database)}
	if s.CustomDeploy {
		traits = append(traits, "custom deploy")
	}
	if s.Uncorrected {
		traits = append(traits, "uncorrected")
	}
	text := fmt.Sprintf("Ironic %s (%s) with %d servers", s.Release, strings.Join(traits, ", "), s.Servers)
	if count := len(s.Recordings.list()); count > 0 {
		text += fmt.Sprintf(" and %d replayed", count)
	}
	if s.Kubernetes {
		text += " and Kubernetes"
	}
	return text
}
