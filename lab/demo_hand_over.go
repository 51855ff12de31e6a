package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// The namespaces that the example's policy admits, and the data that the first and the second must not find.
const (
	firstTenant  = "blue"
	secondTenant = "green"
	earlierData  = "an earlier owner's files"
	tenantData   = firstTenant + "'s files"
)

// handOver takes the first tenant's host back and gives it to the second. The first has filled
// its disks by then, and has built a software RAID, whose disks the agent's erases pass over.
func (d demoRun) handOver(ctx context.Context) error {
	server, err := d.tenantsServer(ctx, firstTenant)
	if err != nil {
		return err
	}
	if err := checkUnreadable(server, earlierData, firstTenant); err != nil {
		return err
	}
	heading(fmt.Sprintf("Tenant %s fills the disks of %s, and builds a software RAID on one", firstTenant, server.Name))
	server.WriteData(tenantData)
	server.BuildSoftwareRAID(1)
	showDisks(server)
	before := snapshotOf(server)

	heading("Releasing the claim of tenant " + firstTenant)
	if err := d.planAndApply(ctx, ""); err != nil {
		return err
	}
	showDisks(server)
	if !snapshotOf(server).overwrittenSince(before) {
		return fmt.Errorf("%s was not erased in full when tenant %s released it", server.Name, firstTenant)
	}

	heading("Claiming the same host for tenant " + secondTenant)
	if err := d.planAndApply(ctx, secondTenant); err != nil {
		return err
	}
	next, err := d.tenantsServer(ctx, secondTenant)
	if err != nil {
		return err
	}
	if next != server {
		return fmt.Errorf("tenant %s got %s, and not %s", secondTenant, next.Name, server.Name)
	}
	showDisks(server)
	if err := checkUnreadable(server, tenantData, secondTenant); err != nil {
		return err
	}
	fmt.Printf("\n%s was erased in full between its tenants, and %s can read nothing of %s's.\n", server.Name, secondTenant, firstTenant)
	return d.command(ctx, os.Stdout, "plan", "-detailed-exitcode", d.labVariable, tenantVariable(secondTenant))
}

func (d demoRun) tenantsServer(ctx context.Context, tenant string) (*sim.Server, error) {
	state, err := show[shownState](ctx, d)
	if err != nil {
		return nil, err
	}
	server := d.servers[state.serverOf(fmt.Sprintf("%s.tenant[%q]", claimType, tenant))]
	if server == nil {
		return nil, fmt.Errorf("tenant %s has no host", tenant)
	}
	return server, nil
}

func checkUnreadable(server *sim.Server, data, tenant string) error {
	if slices.Contains(server.Data(), data) {
		return fmt.Errorf("tenant %s can read %s on %s", tenant, data, server.Name)
	}
	return nil
}

func showDisks(server *sim.Server) {
	fmt.Printf("\nThe disks of %s:\n", server.Name)
	for _, disk := range server.Disks() {
		fmt.Printf("  %s: full overwrites %d, readable %q\n", disk.Serial, disk.Overwrites, disk.Data)
	}
}
