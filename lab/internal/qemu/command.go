package qemu

import (
	"fmt"
	"strconv"
)

// cdTarget is the SCSI target after the disks'.
const cdTarget = 2

// commandLocked emulates the CPU in software, so that the machine also runs inside a virtual one.
func (m *Machine) commandLocked(bootCD bool) []string {
	command := []string{
		"qemu-system-x86_64", "-machine", "q35,sata=off", "-accel", "tcg", "-cpu", "qemu64", "-m", strconv.Itoa(RAMMebibytes),
		"-nodefaults", "-display", "none", "-serial", "stdio", "-monitor", "unix:" + monitorSocket + ",server=on,wait=off",
		"-drive", "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.fd",
		"-drive", "if=pflash,format=raw,file=" + efiVariablesFile,
		"-device", "virtio-rng-pci", "-device", "virtio-scsi-pci",
		"-netdev", fmt.Sprintf("user,id=boot,ipv6=off,hostfwd=tcp:%[1]s:%[2]d-%[1]s:%[2]d", guestAddress, agentPort),
		"-device", "virtio-net-pci,netdev=boot,romfile=,mac=" + BootMAC,
		"-netdev", "user,id=spare,ipv6=off,restrict=on,net=10.0.3.0/24",
		"-device", "virtio-net-pci,netdev=spare,romfile=,mac=" + SpareMAC,
	}
	for _, disk := range m.Disks {
		// The ramdisk names the disks in the order of their SCSI targets.
		target := 1
		if disk.Serial == m.sda.Serial {
			target = 0
		}
		command = append(command,
			"-drive", fmt.Sprintf("if=none,id=disk%d,format=raw,cache=unsafe,file=%s", disk.number, disk.file()),
			"-device", fmt.Sprintf("scsi-hd,drive=disk%d,channel=0,scsi-id=%d,lun=0,serial=%s,wwn=%s,rotation_rate=1,bootindex=%d",
				disk.number, target, disk.Serial, disk.WWN, disk.number+1))
	}
	if !bootCD {
		return command
	}
	return append(command,
		"-drive", "if=none,id=cd,media=cdrom,readonly=on,format=raw,file="+isoFile,
		"-device", fmt.Sprintf("scsi-cd,drive=cd,channel=0,scsi-id=%d,lun=0,bootindex=0", cdTarget))
}
