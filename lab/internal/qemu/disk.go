package qemu

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

const (
	// DiskBytes is the size of a new machine's disks. With no hints, the agent takes none of less than 4 GiB.
	DiskBytes   = 5 << 30
	sectorBytes = 512
	// firstPartitionOffset is where sgdisk starts a partition.
	firstPartitionOffset = 1 << 20
	// A member of a software RAID has this magic number at this offset, in mdadm's default format 1.2.
	raidMagic       = 0xa92b4efc
	raidMagicOffset = 4 << 10
)

// Disk is one of a machine's disks, which the host reads and writes as a sparse file.
type Disk struct {
	Serial    string
	WWN       string
	SizeBytes int64
	number    int
	tools     rootfs.Sandbox
}

func newDisk(tools rootfs.Sandbox, number int, sizeBytes int64) (Disk, error) {
	disk := Disk{
		Serial: fmt.Sprintf("lab-disk%d", number), WWN: fmt.Sprintf("0x5000000000000a%02x", number), SizeBytes: sizeBytes,
		number: number, tools: tools,
	}
	return disk, errors.Join(os.WriteFile(disk.path(), nil, 0o644), os.Truncate(disk.path(), sizeBytes))
}

func (d Disk) file() string { return d.Serial + ".raw" }

func (d Disk) path() string { return filepath.Join(d.tools.Dir, d.file()) }

// Store gives the disk a partition table, with one partition that starts with data.
func (d Disk) Store(ctx context.Context, data []byte) error {
	if err := d.tools.Run(ctx, "sgdisk", "--clear", "--largest-new", "1", d.file()); err != nil {
		return err
	}
	file, err := os.OpenFile(d.path(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, firstPartitionOffset)
	return errors.Join(err, file.Close())
}

// Partitioned reports whether anything is left of an MBR, a GPT header or its backup.
func (d Disk) Partitioned() (bool, error) {
	file, err := os.Open(d.path())
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	sector, blank := make([]byte, sectorBytes), make([]byte, sectorBytes)
	for _, offset := range []int64{0, sectorBytes, d.SizeBytes - sectorBytes} {
		if _, err := file.ReadAt(sector, offset); err != nil {
			return false, err
		}
		if !bytes.Equal(sector, blank) {
			return true, nil
		}
	}
	return false, nil
}

// StartsWithRAIDMember reports whether the disk's first partition is a member of a software RAID.
func (d Disk) StartsWithRAIDMember() (bool, error) {
	file, err := os.Open(d.path())
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	var magic [4]byte
	_, err = file.ReadAt(magic[:], firstPartitionOffset+raidMagicOffset)
	return binary.LittleEndian.Uint32(magic[:]) == raidMagic, err
}

// CountMebibytes reads the whole disk, and counts the mebibytes that match.
func (d Disk) CountMebibytes(match func(mebibyte []byte) bool) (count int, err error) {
	file, err := os.Open(d.path())
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	mebibyte := make([]byte, 1<<20)
	for range d.SizeBytes >> 20 {
		if _, err := io.ReadFull(file, mebibyte); err != nil {
			return 0, err
		}
		if match(mebibyte) {
			count++
		}
	}
	return count, nil
}

// Checksum covers every byte of the disk.
func (d Disk) Checksum() (uint32, error) {
	file, err := os.Open(d.path())
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}
