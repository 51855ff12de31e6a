#!/bin/bash
# Packs the root at /mnt into a disk image that boots by UEFI. It needs no loop device, and mounts nothing.
set -euo pipefail

mkdir work
cp -a /mnt work/system
install -D -m 644 recipe/grub.cfg work/system/boot/grub/grub.cfg
install -m 644 recipe/cloud.cfg work/system/etc/cloud/cloud.cfg.d/90-lab.cfg
echo 'LABEL=root / ext4 defaults 0 0' >work/system/etc/fstab
: >work/system/etc/machine-id
# A login prompt would get between the lines that the test reads from the console.
for unit in serial-getty@.service getty@.service apt-daily.timer apt-daily-upgrade.timer; do
  ln -sf /dev/null "work/system/etc/systemd/system/$unit"
done
ln -sf /usr/lib/systemd/system/systemd-networkd.service work/system/etc/systemd/system/multi-user.target.wants/

printf 'search --label root --set root\nset prefix=($root)/boot/grub\n' >work/embedded.cfg
grub-mkimage --format x86_64-efi --prefix /boot/grub --config work/embedded.cfg --output work/BOOTX64.EFI \
  part_gpt fat ext2 search search_label configfile normal linux echo
mkfs.vfat -C work/efi.img 16384
mmd -i work/efi.img ::EFI ::EFI/BOOT
mcopy -i work/efi.img work/BOOTX64.EFI ::EFI/BOOT/

truncate --size 600M work/disk.raw
sgdisk --new 1:1M:+16M --typecode 1:ef00 --new 2:17M:+580M work/disk.raw
dd if=work/efi.img of=work/disk.raw bs=1M seek=1 conv=notrunc status=none
# fakeroot gives the files to root, whoever builds the image.
fakeroot mkfs.ext4 -q -F -L root -E offset=$((17 << 20)) -d work/system work/disk.raw 580M
qemu-img convert -O qcow2 work/disk.raw debian.qcow2
sha512sum debian.qcow2 >SHA512SUMS
rm -rf work
