package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// firstPlace leaves room in the database for the originals.
const firstPlace = 10

// noPowerSync keeps Ironic's own work out of the figures. The lab asks every node for its power twice a minute.
var noPowerSync = map[string]string{"sync_power_state_interval": "0"}

// fleet is an Ironic on MariaDB with installed hosts, and the states of their operator and their tenant.
type fleet struct {
	counted
	originals        originals
	operator, tenant state
	// plan is the operator's empty plan, once it has been measured.
	plan cost
}

// installedFleet is seeded on first use.
func (b *bench) installedFleet(ctx context.Context) (*fleet, error) {
	if b.fleet != nil {
		return b.fleet, nil
	}
	ironic, err := b.start(ctx, site.Options{Database: site.MariaDB, Config: site.Config{"conductor": noPowerSync}})
	if err != nil {
		return nil, err
	}
	f := &fleet{counted: ironic, operator: b.state(ironic, "operator"), tenant: b.state(ironic, "tenant")}
	if f.originals, err = b.enrolOriginals(ctx, ironic, "installed", true); err != nil {
		return nil, err
	}
	held := f.originals.held
	var copies []site.HostCopy
	for i, place := range b.ownPlaces() {
		copies = append(copies, site.HostCopy{Place: place, Replacements: held.replacements(ownSite, i)})
	}
	b.fleet = f
	return f, errors.Join(
		ironic.CopyHost(ctx, held.node.UUID, copies),
		f.operator.copyFrom(f.originals.operator, held, b.hosts), f.operator.configure(ironic.hosts(0, b.hosts, "gold")),
		f.tenant.copyFrom(f.originals.tenant, held, b.hosts), f.tenant.configure(claims(0, b.hosts, ironic.image())),
	)
}

// ownPlaces are in the middle of the fleet that is to come, or spread evenly over it.
func (b *bench) ownPlaces() (places []int) {
	for i := range b.hosts {
		if b.scattered {
			places = append(places, firstPlace+i*(b.nodes/b.hosts))
		} else {
			places = append(places, firstPlace+(b.nodes-b.hosts)/2+i)
		}
	}
	return places
}

// grow fills the other places with the hosts of other sites, of which every tenth is free.
func (b *bench) grow(ctx context.Context, f *fleet) error {
	var held, free []site.HostCopy
	own, number := b.ownPlaces(), b.hosts
	for place := firstPlace; place < firstPlace+b.nodes; place++ {
		if _, taken := slices.BinarySearch(own, place); taken {
			continue
		}
		if name := fmt.Sprint("site", number/b.hosts); number%10 == 0 {
			free = append(free, site.HostCopy{Place: place, Replacements: f.originals.free.replacements(name, number)})
		} else {
			held = append(held, site.HostCopy{Place: place, Replacements: f.originals.held.replacements(name, number)})
		}
		number++
	}
	return errors.Join(f.CopyHost(ctx, f.originals.held.node.UUID, held), f.CopyHost(ctx, f.originals.free.node.UUID, free))
}

// freeFleet is an Ironic with free hosts, in which no install ever ends. It is seeded on first use.
func (b *bench) freeFleet(ctx context.Context) (counted, error) {
	if b.free.Site != nil {
		return b.free, nil
	}
	options := site.Options{Config: site.Config{"conductor": noPowerSync, "fake": {"deploy_delay": "3600"}}}
	ironic, _, err := b.startFreeFleet(ctx, options, max(b.hosts, b.installs))
	b.free = ironic
	return ironic, err
}

func (b *bench) startFreeFleet(ctx context.Context, options site.Options, hosts int) (counted, originals, error) {
	ironic, err := b.start(ctx, options)
	if err != nil {
		return ironic, originals{}, err
	}
	originals, err := b.enrolOriginals(ctx, ironic, "free", false)
	if err != nil {
		return ironic, originals, err
	}
	var copies []site.HostCopy
	for i := range hosts {
		copies = append(copies, site.HostCopy{Place: firstPlace + i, Replacements: originals.free.replacements(ownSite, i)})
	}
	return ironic, originals, ironic.CopyHost(ctx, originals.free.node.UUID, copies)
}
