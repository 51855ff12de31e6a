#!/bin/sh
# Starts the agent without systemd, which would double the time of an emulated boot.
export PATH=/usr/sbin:/usr/bin LANG=C.UTF-8

mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t tmpfs run /run
# The agent's full erase runs in a pool of threads, whose locks Python keeps here.
mount --mkdir -t tmpfs shm /dev/shm
modprobe scsi_mod scan=manual
modprobe -a virtio_pci virtio_scsi sd_mod sr_mod virtio_net efivarfs button evdev raid1
mount -t efivarfs efivars /sys/firmware/efi/efivars

# Linux names disks in the order in which they answer, which is left to chance on a real server.
# Here the firmware's OEM string lists the SCSI targets in the order that the test wants.
for target in $(dmidecode --oem-string 1); do
  echo "0 $target 0" >/sys/class/scsi_host/host0/scan
  until [ -d "/sys/bus/scsi/devices/0:0:$target:0/block" ]; do sleep 0.1; done
done

busybox acpid
for link in lo eth0 eth1; do ip link set "$link" up; done
ip address add 10.0.2.15/24 dev eth0

/usr/lib/systemd/systemd-udevd --daemon
udevadm trigger --action=add --subsystem-match=block
udevadm settle
echo "lab-sda: $(lsblk --nodeps --noheadings --output SERIAL /dev/sda)"

ironic-python-agent
