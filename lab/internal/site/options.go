package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Credentials are for HTTP basic authentication.
type Credentials struct {
	Username string
	Password string
}

// Options chooses an Ironic. The zero value is the newest release at its own
// defaults, as one process on SQLite, with no authentication.
type Options struct {
	Release  Release
	Profile  Profile
	Database Database
	// CustomDeploy enables the deploy interface custom-agent, which only Metal3's profile has of itself.
	CustomDeploy bool
	// Uncorrected keeps the fault in Debian's Ironic 29 that makes every patched
	// node its own parent. With no Release, it chooses that one.
	Uncorrected bool
	BasicAuth   *Credentials
	// Keystone starts one, and has Ironic ask it about every request.
	Keystone bool
	// Neutron starts one, and makes flat the default network interface. It needs Keystone.
	Neutron bool
	// PolicyFile is the path of a file with rules that override Ironic's default policy.
	PolicyFile string
	// Dir holds the configuration, the log and the database, which starts empty.
	// The default is a temporary folder that Close removes.
	Dir string
	// Config adds to and overrides the lab's ironic.conf.
	Config Config
}

// WithDefaults fills in the release, the profile and the database where they are empty.
func (o Options) WithDefaults() Options {
	if o.Uncorrected {
		o.Release = cmp.Or(o.Release, Ironic29)
	}
	o.Release = cmp.Or(o.Release, IronicNewest)
	o.Profile = cmp.Or(o.Profile, Stock)
	o.Database = cmp.Or(o.Database, SQLite)
	return o
}

// Validate refuses what the lab cannot run.
func (o Options) Validate() error {
	o = o.WithDefaults()
	switch {
	case o.Uncorrected && o.Release != Ironic29:
		return fmt.Errorf("only Ironic %s has corrections to leave out", Ironic29)
	case o.Neutron && !o.Keystone:
		return errors.New("the lab's Neutron needs Keystone")
	case o.Database == MariaDB && o.Release == Ironic21:
		return fmt.Errorf("the lab does not run Ironic %s on MariaDB", Ironic21)
	}
	return errors.Join(
		oneOf("Ironic release", o.Release, Releases()),
		oneOf("profile", o.Profile, Profiles()),
		oneOf("database", o.Database, Databases()),
	)
}

func oneOf[T ~string](kind string, value T, choices []T) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("unknown %s %q: choose one of %q", kind, value, choices)
	}
	return nil
}
