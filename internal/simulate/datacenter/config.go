package datacenter

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// Config describes a site. The zero value is Ironic at its defaults, on the process's clock.
type Config struct {
	Profile Profile
	// Now is the clock. The default is time.Now, which is the false clock inside a testing/synctest bubble.
	Now func() time.Time
	// Rand makes UUIDs and the order of disks at each boot. The default has a fixed seed.
	Rand      *rand.Rand
	Durations Durations
	// ForbidDisablingCleaning answers 403 to a PATCH that sets automated_clean to false, as Ironic's default policy
	// does for all but administrators.
	ForbidDisablingCleaning bool
	// IsAdministrator, if set, names the callers to whom that does not apply.
	IsAdministrator func(caller string) bool
	// DisallowedDeploySteps is Ironic's [api] disallow_deploy_steps, such as "deploy.erase_devices_metadata".
	DisallowedDeploySteps []string
}

// Profile is the settings that change what Ironic does to a node. The zero value is Stock.
type Profile struct {
	// NoHistory turns node history off. A power sync then leaves last_error alone.
	NoHistory bool
	// FastTrack leaves the agent running between operations.
	FastTrack bool
	// CleansMetadataOnly leaves erase_devices out of automated cleaning.
	CleansMetadataOnly bool
	// NoAutomatedCleaning skips automated cleaning, unless a node's automated_clean is true.
	NoAutomatedCleaning bool
	// NoShredPasses makes erase_devices succeed without overwriting anything.
	NoShredPasses bool
	// InspectsByAgent makes agent the default inspect interface.
	InspectsByAgent bool
	// CustomDeploy enables the deploy interface custom-agent.
	CustomDeploy bool
	// AcceptsPowerChanges has a power sync record the machine's power. Without it, the sync puts the power back.
	AcceptsPowerChanges bool
}

// Stock is Ironic's own defaults.
func Stock() Profile { return Profile{} }

// Metal3 is the settings of Metal3's ironic-image.
func Metal3() Profile {
	return Profile{NoHistory: true, FastTrack: true, CleansMetadataOnly: true, InspectsByAgent: true, CustomDeploy: true}
}

// Durations says how long work takes. A zero field gets the default in its comment.
type Durations struct {
	// Conductor is one stretch of work under a node's lock: 200 ms.
	Conductor time.Duration
	// Boot is from power-on to the agent's first call: 2 s. Shutdown is a soft power-off: 1 s.
	Boot, Shutdown time.Duration
	// FullErase is 3 s, Write 2 s, and any other Step 1 s.
	FullErase, Write, Step time.Duration
	// Heartbeat is how often work that is held up looks again: 5 s.
	Heartbeat time.Duration
	// Timeout is how long Ironic waits for an agent that is silent: 2 minutes.
	Timeout time.Duration
	// PowerSync is the period of the power sync and of the recovery from a power failure: 1 minute. A negative one
	// turns both off.
	PowerSync time.Duration
}

func (d Durations) withDefaults() Durations {
	return Durations{
		Conductor: cmp.Or(d.Conductor, 200*time.Millisecond),
		Boot:      cmp.Or(d.Boot, 2*time.Second),
		Shutdown:  cmp.Or(d.Shutdown, time.Second),
		FullErase: cmp.Or(d.FullErase, 3*time.Second),
		Write:     cmp.Or(d.Write, 2*time.Second),
		Step:      cmp.Or(d.Step, time.Second),
		Heartbeat: cmp.Or(d.Heartbeat, 5*time.Second),
		Timeout:   cmp.Or(d.Timeout, 2*time.Minute),
		PowerSync: cmp.Or(d.PowerSync, time.Minute),
	}
}
