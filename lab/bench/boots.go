package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// bootJob is a piece of work whose boots are counted. The installed system's own boot is one of them.
type bootJob struct {
	name string
	// target is the most boots on Ironic's defaults, and fastTrackTarget the most on a site with fast track.
	target, fastTrackTarget int
	// provider and script do the job. Boots that only lead up to it are left out with machine.countAfter.
	provider, script func(context.Context, *machine) error
}

const (
	standby     = "standby = true"
	uninspected = `inspection_mode = "disabled"`
)

const preparation = `
  firmware_components = [{ component = "bios", url = %q }]
  firmware_settings   = { Hyperthreading = "Disabled" }
  raid                = { hardware_volumes = [{ level = 1, controller = 1, physical_disks = [0, 1] }] }`

var bootJobs = []bootJob{
	{
		name: "Enrol with an agent's inspection, and install", target: 3, fastTrackTarget: 2,
		provider: func(ctx context.Context, m *machine) error { return m.apply(ctx, m.host(""), m.claim("")) },
		script:   scriptEnrols,
	},
	{
		name: "The same with `standby`", target: 2, fastTrackTarget: 2,
		provider: func(ctx context.Context, m *machine) error { return m.apply(ctx, m.host(standby), m.claim("")) },
		script:   scriptEnrols,
	},
	{
		name: "Claim a host that was never erased", target: 2, fastTrackTarget: 2,
		provider: func(ctx context.Context, m *machine) error {
			host := m.host(uninspected)
			return m.countAfter(m.apply(ctx, host), func() error { return m.apply(ctx, host, m.claim("")) })
		},
		script: func(ctx context.Context, m *machine) error {
			return m.countAfter(m.send(ctx, m.enrol()), func() error { return m.send(ctx, m.install()) })
		},
	},
	{
		name: "Claim a released host", target: 2, fastTrackTarget: 1,
		provider: func(ctx context.Context, m *machine) error { return m.claimAgain(ctx, "") },
		script:   scriptClaimsAgain,
	},
	{
		name: "Claim a released host that has `standby`", target: 1, fastTrackTarget: 1,
		provider: func(ctx context.Context, m *machine) error { return m.claimAgain(ctx, standby) },
		script:   scriptClaimsAgain,
	},
	{
		name: "Clean reinstall", target: 2, fastTrackTarget: 2,
		provider: func(ctx context.Context, m *machine) error {
			host, clean := m.host(uninspected), "reprovision_mode = \"clean\"\n  reprovision_trigger = "
			return m.countAfter(m.apply(ctx, host, m.claim(clean+"1")), func() error { return m.apply(ctx, host, m.claim(clean+"2")) })
		},
		script: func(ctx context.Context, m *machine) error {
			return m.countAfter(m.send(ctx, m.enrol(), m.install()), func() error { return m.send(ctx, m.undeploy(), m.deploy()) })
		},
	},
	{
		name: "Enrol with a BIOS image, a setting and RAID, and install", target: 5, fastTrackTarget: 4,
		provider: func(ctx context.Context, m *machine) error {
			return m.apply(ctx, m.host(fmt.Sprintf(preparation, m.firmwareURL)), m.claim(""))
		},
		script: func(ctx context.Context, m *machine) error {
			return m.send(ctx, m.enrol(), m.inspect(), m.prepare(), m.install())
		},
	},
	{
		name: "The same with no inspection", target: 5, fastTrackTarget: 4,
		provider: func(ctx context.Context, m *machine) error {
			return m.apply(ctx, m.host(uninspected+fmt.Sprintf(preparation, m.firmwareURL)), m.claim(""))
		},
		script: func(ctx context.Context, m *machine) error { return m.send(ctx, m.enrol(), m.prepare(), m.install()) },
	},
}

func scriptClaimsAgain(ctx context.Context, m *machine) error {
	return m.countAfter(m.send(ctx, m.enrol(), m.install(), m.undeploy()), func() error { return m.send(ctx, m.deploy()) })
}

func scriptEnrols(ctx context.Context, m *machine) error {
	return m.send(ctx, m.enrol(), m.inspect(), m.install())
}

// boots counts each job's boots on each profile of the newest Ironic. A count does not depend on how busy the machine is,
// so the jobs of one profile run side by side.
func (b *bench) boots(ctx context.Context) (figures []figure, err error) {
	for _, profile := range site.Profiles() {
		ironic, err := b.start(ctx, site.Options{Profile: profile})
		if err != nil {
			return figures, err
		}
		firmwareURL := ironic.AddFirmware("bios", "2.0")
		counts := make([]struct{ provider, script int }, len(bootJobs))
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(bootWorkers)
		count := func(name string, do func(context.Context, *machine) error, result *int) {
			m := &machine{state: b.state(ironic, name), server: ironic.AddServer(name), firmwareURL: firmwareURL}
			group.Go(func() error {
				err := do(groupCtx, m)
				*result = len(m.server.Record().Boots) - m.bootsBefore
				m.server.SetPower(false) // an agent that stays up would keep calling Ironic
				return err
			})
		}
		for i, job := range bootJobs {
			count(fmt.Sprintf("%s-provider%d", profile, i), job.provider, &counts[i].provider)
			count(fmt.Sprintf("%s-script%d", profile, i), job.script, &counts[i].script)
		}
		if err := group.Wait(); err != nil {
			return figures, err
		}
		for i, job := range bootJobs {
			target := job.fastTrackTarget
			if profile == site.Stock {
				target = job.target
			}
			figures = append(figures, figure{
				work: fmt.Sprintf("%s, on `%s`", job.name, profile), target: fmt.Sprintf("boots: at most %d", target),
				result: fmt.Sprintf("%d (the script: %d)", counts[i].provider, counts[i].script), met: counts[i].provider <= target,
			})
		}
	}
	return figures, nil
}

// bootWorkers keeps Ironic quick enough to hear from an agent between two steps, as a site's would be.
const bootWorkers = 4

// machine is one simulated server, with a state of its own.
type machine struct {
	state
	server      *sim.Server
	firmwareURL string
	// bootsBefore are those that only led up to the job.
	bootsBefore int
}

// countAfter runs the job, and counts only its boots. setUp is the result of what had to come first.
func (m *machine) countAfter(setUp error, job func() error) error {
	if setUp != nil {
		return setUp
	}
	m.bootsBefore = len(m.server.Record().Boots)
	return job()
}

func (m *machine) apply(ctx context.Context, blocks ...string) error {
	_, err := m.state.apply(ctx, blocks...)
	return err
}

// claimAgain installs and releases the host, and counts the boots of the next claim.
func (m *machine) claimAgain(ctx context.Context, hostLines string) error {
	host := m.host(uninspected + "\n  " + hostLines)
	if err := m.apply(ctx, host, m.claim("")); err != nil {
		return err
	}
	return m.countAfter(m.apply(ctx, host), func() error { return m.apply(ctx, host, m.claim("")) })
}

func (m *machine) host(lines string) string {
	return fmt.Sprintf(`
resource "baremetal_host" "h" {
  name             = %q
  bmc              = { address = %q, username = %q, password_wo = %q }
  boot_mac_address = %q
  %s
}
`, m.name, m.server.BMCAddress(), m.server.Username, m.server.Password, m.server.MAC, lines)
}

func (m *machine) claim(lines string) string {
	return fmt.Sprintf(`
resource "baremetal_host_claim" "c" {
  name          = %q
  host_selector = { name = baremetal_host.h.name }
  %s  %s
}
`, m.name, m.image(), lines)
}
