package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
)

const (
	// smallDiskBytes has room for the image, and is little enough for an emulated CPU to shred.
	smallDiskBytes = 1 << 30
	tenantMarker   = "written by the tenant"
	earlierData    = "left by an earlier owner"
)

// tenant is the variable of that name in hand_over.tf.
type tenant struct {
	RootWWN     string `json:"root_wwn"`
	DataWWN     string `json:"data_wwn"`
	Marker      string `json:"marker"`
	EarlierData string `json:"earlier_data"`
}

// lend enrols the machine with small disks that somebody has used, and has a tenant's system fill them.
func (l *lab) lend(ctx context.Context) error {
	if err := l.machine.ReplaceDisks(ctx, smallDiskBytes); err != nil {
		return err
	}
	l.root, l.data = l.machine.Disks[0], l.machine.Disks[1]
	// This is long enough to outlast a metadata erase, which zeroes the start of a partition.
	if err := l.data.Store(ctx, bytes.Repeat([]byte(earlierData+"\n"), 1<<16)); err != nil {
		return err
	}
	claim := &tenant{RootWWN: l.root.WWN, DataWWN: l.data.WWN, Marker: tenantMarker, EarlierData: earlierData}
	if err := l.workspace.converge(ctx, wishes{Tenant: claim}); err != nil {
		return err
	}
	system, err := awaitReport(ctx, l.machine, "tenant")
	if err != nil {
		return err
	}
	member, err := l.data.StartsWithRAIDMember()
	return errors.Join(err,
		equal("lines of an earlier owner's data that the tenant read", system.EarlierDataLines, 0),
		equal(l.data.Serial+" has a member of a software RAID", member, true),
		widelyMarked(l.root), widelyMarked(l.data),
	)
}

// takeBack releases the tenant's claim, and keeps the host.
func (l *lab) takeBack(ctx context.Context) error {
	if err := l.workspace.converge(ctx, wishes{}); err != nil {
		return err
	}
	return errors.Join(shredded(l.root), shredded(l.data))
}

func hasMarker(mebibyte []byte) bool { return bytes.Contains(mebibyte, []byte(tenantMarker)) }

func hasAnyData(mebibyte []byte) bool { return bytes.Count(mebibyte, []byte{0}) != len(mebibyte) }

// widelyMarked asks for only a third of the disk, because the system's own files take up a part of the root disk.
func widelyMarked(disk qemu.Disk) error {
	marked, err := disk.CountMebibytes(hasMarker)
	if err == nil && int64(marked)<<20 < disk.SizeBytes/3 {
		return fmt.Errorf("the tenant's marker is in only %d of the %d MiB of %s", marked, disk.SizeBytes>>20, disk.Serial)
	}
	return err
}

// shredded asks for zeros, which Ironic's last pass writes. A search for the marker alone would miss a fragment of it.
func shredded(disk qemu.Disk) error {
	marked, markedErr := disk.CountMebibytes(hasMarker)
	used, usedErr := disk.CountMebibytes(hasAnyData)
	return errors.Join(markedErr, usedErr,
		equal("MiB of "+disk.Serial+" with the tenant's marker", marked, 0),
		equal("MiB of "+disk.Serial+" that are not all zeros", used, 0),
	)
}
