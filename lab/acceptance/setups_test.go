package acceptance

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// setup is a kind of Ironic that tests can share. What it leaves empty is as in site.Options.
type setup struct {
	Release      site.Release
	Profile      site.Profile
	Database     site.Database
	CustomDeploy bool
}

// everySetup is the newest release in each profile, and the older releases at their defaults.
func everySetup() (setups []setup) {
	for _, profile := range site.Profiles() {
		setups = append(setups, setup{Release: site.IronicNewest, Profile: profile})
	}
	for _, release := range site.Releases()[1:] {
		setups = append(setups, setup{Release: release, Profile: site.Stock})
	}
	return setups
}

func (s setup) options() site.Options {
	return site.Options{Release: s.Release, Profile: s.Profile, Database: s.Database, CustomDeploy: s.CustomDeploy}.WithDefaults()
}

// String is the same for two setups that start the same Ironic.
func (s setup) String() string {
	options := s.options()
	name := fmt.Sprintf("%s-%s", options.Release, options.Profile)
	if options.Database != site.SQLite {
		name += "-" + string(options.Database)
	}
	if options.CustomDeploy && options.Profile != site.Metal3 {
		name += "-custom"
	}
	return name
}

// onEach runs a test on the shared Ironic of each setup, in parallel subtests.
func onEach(t *testing.T, setups []setup, test func(*world, setup)) {
	t.Parallel()
	for _, each := range setups {
		t.Run(each.String(), func(t *testing.T) { test(sharedOn(t, each), each) })
	}
}

// sharedOn runs the test in parallel with others, on the Ironic that all tests of that setup share.
func sharedOn(t *testing.T, wanted setup) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, sharedSite(t, wanted))
}

var (
	sharedSitesMu sync.Mutex
	sharedSites   = map[string]*lazySite{}
	turns         atomic.Int64
)

// lazySite starts when a test first needs it.
type lazySite struct {
	once sync.Once
	site *site.Site
	err  error
}

func sharedSite(t *testing.T, wanted setup) *site.Site {
	t.Helper()
	key := wanted.String()
	if key == (setup{}).String() {
		// Most tests use this setup, so there are two of it: one Ironic can use only one core.
		key += fmt.Sprint(turns.Add(1) % 2)
	}
	sharedSitesMu.Lock()
	if sharedSites[key] == nil {
		sharedSites[key] = &lazySite{}
	}
	lazy := sharedSites[key]
	sharedSitesMu.Unlock()

	lazy.once.Do(func() {
		options := wanted.options()
		// Polling the power of the nodes that finished tests leave behind would take a growing part of the CPU.
		options.Config = site.Config{"conductor": {"sync_power_state_interval": "0"}}
		lazy.site, lazy.err = site.Start(context.Background(), options)
	})
	require.NoError(t, lazy.err)
	return lazy.site
}

// closeSharedSites must wait until every test has ended.
func closeSharedSites() {
	for _, lazy := range sharedSites {
		if lazy.site != nil {
			lazy.site.Close()
		}
	}
}
