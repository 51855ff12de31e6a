package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// The simulator's committed scenarios also run on the real Ironic. Each plan, the success of each run, and the machines'
// power, images and data must come out as they do on the model.

func TestScenariosComeOutTheSameOnTheRealIronic_Long(t *testing.T) { playScenarios(t, false) }

func TestInterruptedScenariosComeOutTheSameOnTheRealIronic_Long(t *testing.T) { playScenarios(t, true) }

var interruption = regexp.MustCompile(`\b(ctrl-c|die)=`)

// playScenarios plays either those in which a run is interrupted or killed, or the others. Each half has an Ironic of its own.
func playScenarios(t *testing.T, interrupted bool) {
	w := private(t, site.Options{}) // their policies admit everybody, so other tests' claims would take their hosts
	paths, err := filepath.Glob("../../internal/simulate/testdata/scenarios/*.scenario")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	// The scenarios mostly wait, so they all run at once, whatever the limit on parallel tests is.
	var running sync.WaitGroup
	defer running.Wait()
	for _, file := range paths {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		scenario, err := simulate.Parse(string(text))
		require.NoError(t, err)
		if interruption.MatchString(scenario.String()) != interrupted {
			continue
		}
		running.Go(func() {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".scenario"), func(t *testing.T) {
				if reason := needsTheModel(scenario); reason != "" {
					t.Skip("only the model can play this: " + reason)
				}
				actual, err := simulate.Play(t.Context(), newLabSite(w.sub(t), scenario), scenario)
				require.NoError(t, err)
				assert.Equal(t, strings.Join(actual, "\n"), strings.Join(simulate.Outcomes(t, scenario), "\n"), "the real Ironic is the expected one")
			})
		})
	}
}

// labVerbs are the world's steps that the lab can take on an Ironic that other tests share.
var labVerbs = map[string]func(*sim.Server){
	"kill-bmc":        func(s *sim.Server) { s.SetFaults(sim.Faults{BMCDown: true}) },
	"mend":            func(s *sim.Server) { s.SetFaults(sim.Faults{}) },
	"fail work=erase": func(s *sim.Server) { s.SetFaults(sim.Faults{FailNextErase: true}) },
	"software-raid":   func(s *sim.Server) { s.BuildSoftwareRAID(1) },
}

func labVerb(step simulate.Step) func(*sim.Server) {
	if work := step.Arguments["work"]; work != "" {
		return labVerbs[step.Verb+" work="+work]
	}
	return labVerbs[step.Verb]
}

// needsTheModel names what the lab cannot do, or would do with another timing. It is empty if there is nothing.
func needsTheModel(scenario simulate.Scenario) string {
	for _, setting := range []string{"profile", "history", "fast-track", "forbid-disabling", "forbid-wipe-step", "accepts-power", "seed", "kubernetes"} {
		if scenario.Site[setting] != "" {
			return setting
		}
	}
	for _, step := range scenario.Steps {
		races := step.Arguments["meanwhile"] != "" || step.Arguments["late"] != "" || step.Arguments["group"] != "" || step.Arguments["ready"] != ""
		countsPolls := strings.HasPrefix(step.Arguments["die"], "r") || strings.HasPrefix(step.Arguments["ctrl-c"], "r")
		if races || countsPolls || step.Who == "world" && step.Verb != "wait" && labVerb(step) == nil {
			return step.String()
		}
	}
	if len(scenario.Machines()) > 1 {
		return "which host a claim takes depends on its name"
	}
	return ""
}

// labSite is a simulate.Site on the lab.
type labSite struct {
	w       *world
	servers map[string]*sim.Server
}

func newLabSite(w *world, scenario simulate.Scenario) labSite {
	site := labSite{w, map[string]*sim.Server{}}
	for _, name := range scenario.Machines() {
		site.servers[name] = w.server(name)
	}
	return site
}

func (s labSite) Endpoint() string               { return s.w.Endpoint }
func (s labSite) Prefix() string                 { return s.w.namespace + "-" }
func (s labSite) Patience() time.Duration        { return 10 * time.Minute }
func (s labSite) Firmware(version string) string { return s.w.AddFirmware("bios", version) }
func (s labSite) Probe(string) error             { return errors.New("the lab plays no scenario with ready_when") }

func (s labSite) Send(_ string, request *http.Request, _ simulate.Pause) (*http.Response, error) {
	return labTransport.RoundTrip(request)
}

// labTransport keeps no connection, since a write gets no reply on one that Ironic is just closing.
var labTransport = &http.Transport{DisableKeepAlives: true}

func (s labSite) BMC(machine string) simulate.BMC {
	server := s.servers[machine]
	disks := server.Disks()
	return simulate.BMC{
		Address: server.BMCAddress(), Username: server.Username, Password: server.Password, MAC: server.MAC,
		Disks: [2]string{disks[0].Serial, disks[1].Serial},
	}
}

func (s labSite) Image(name string) spec.Workload {
	if iso, isISO := strings.CutSuffix(name, ".iso"); isISO {
		return spec.Workload{URL: s.w.AddISO(iso), Format: spec.LiveISO}
	}
	url, digest := s.w.AddImage(name)
	switch name {
	case simulate.MissingImage:
		url += ".missing"
	case simulate.CorruptImage, simulate.CorruptQCOW2:
		digest = strings.Repeat("0", len(digest))
	}
	return spec.Workload{URL: url, Checksum: digest}
}

func (s labSite) Disturb(_ context.Context, step simulate.Step) error {
	disturb := labVerb(step)
	if disturb == nil {
		return fmt.Errorf("the lab cannot take the step %q", step)
	}
	disturb(s.servers[step.Target])
	return nil
}

const dataPrefix = "data of "

// Look first has a claim's system that runs write its data, as the model's systems do when they boot.
func (s labSite) Look(machine string) simulate.Sight {
	server := s.servers[machine]
	record, sight := server.Record(), simulate.Sight{On: server.PoweredOn()}
	for _, disk := range server.Disks() {
		if disk.Content != "" {
			sight.Image = strings.TrimSuffix(path.Base(disk.Content), ".raw")
		}
	}
	if sight.On && sight.Image != "" && record.Boots[len(record.Boots)-1].Source == sim.BootDisk {
		if userData := record.Writes[len(record.Writes)-1].UserData; userData != "" {
			server.WriteData(dataPrefix + simulate.OwnerOf(userData))
		}
	}
	for _, text := range server.Data() {
		if owner, isData := strings.CutPrefix(text, dataPrefix); isData {
			sight.Data = append(sight.Data, owner)
		}
	}
	slices.Sort(sight.Data)
	return sight
}
