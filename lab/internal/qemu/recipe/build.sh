#!/bin/bash
# Builds what the machine boots. It runs in the tools' root, in a folder that holds this recipe.
set -euo pipefail

system_root=/mnt
agent_root=/media
kernel_version=$(ls "$system_root/usr/lib/modules")
modules=$system_root/usr/lib/modules/$kernel_version

# efi_partition FILE KIBIBYTES SEARCH PREFIX makes a FAT image with a GRUB that finds its configuration by SEARCH.
efi_partition() {
  printf 'search %s --set root\nset prefix=($root)%s\n' "$3" "$4" >work/embedded.cfg
  grub-mkimage --format x86_64-efi --prefix "$4" --config work/embedded.cfg --output work/BOOTX64.EFI \
    part_gpt fat ext2 iso9660 search search_fs_file search_label configfile normal linux echo
  mkfs.vfat -C "$1" "$2"
  mmd -i "$1" ::EFI ::EFI/BOOT
  mcopy -i "$1" work/BOOTX64.EFI ::EFI/BOOT/
}

# The agent's root is a squashfs inside the ramdisk, which spares an emulated CPU from unpacking it.
ramdisk() {
  cp -a "$agent_root" work/agent
  mkdir -p work/agent/usr/lib/modules work/initramfs/{bin,dev,lower,upper,root}
  cp -a "$modules" work/agent/usr/lib/modules/
  install recipe/agent-init.sh work/agent/init
  install recipe/poweroff.sh work/agent/usr/sbin/poweroff
  # acpid runs this when the power button is pressed.
  install -D recipe/poweroff.sh work/agent/etc/acpi/PWRF/00000080
  install /usr/bin/busybox work/agent/usr/bin/
  mksquashfs work/agent work/initramfs/agent.squashfs -all-root -comp lz4 -quiet -no-progress

  install /usr/bin/busybox work/initramfs/bin/
  install recipe/ramdisk-init.sh work/initramfs/init
  for module in loop squashfs overlay; do
    xzcat "$(find "$modules" -name "$module.ko.xz")" >"work/initramfs/$module.ko"
  done
  (cd work/initramfs && find . | cpio --create --format newc --owner 0:0 --quiet) >agent.initramfs
  cp "$system_root/boot/vmlinuz-$kernel_version" agent.kernel
  # Only Ironic's ISO has /initrd. An installed disk has a /vmlinuz too.
  efi_partition bootloader.img 2048 '--file /initrd' /EFI/BOOT
}

disk_image() {
  cp -a "$system_root" work/system
  install -D -m 644 recipe/grub.cfg work/system/boot/grub/grub.cfg
  install -m 644 recipe/cloud.cfg work/system/etc/cloud/cloud.cfg.d/90-lab.cfg
  echo 'LABEL=root / ext4 defaults 0 0' >work/system/etc/fstab
  : >work/system/etc/machine-id
  # A login prompt would get between the lines that the test reads from the console.
  for unit in serial-getty@.service getty@.service apt-daily.timer apt-daily-upgrade.timer; do
    ln -sf /dev/null "work/system/etc/systemd/system/$unit"
  done
  ln -sf /usr/lib/systemd/system/systemd-networkd.service work/system/etc/systemd/system/multi-user.target.wants/

  efi_partition work/efi.img 16384 '--label root' /boot/grub
  truncate --size 600M work/disk.raw
  sgdisk --new 1:1M:+16M --typecode 1:ef00 --new 2:17M:+580M work/disk.raw
  dd if=work/efi.img of=work/disk.raw bs=1M seek=1 conv=notrunc status=none
  # fakeroot gives the files to root, whoever builds the image.
  fakeroot mkfs.ext4 -q -F -L root -E offset=$((17 << 20)) -d work/system work/disk.raw 580M
  qemu-img convert -O qcow2 work/disk.raw debian.qcow2
  sha512sum debian.qcow2 >SHA512SUMS
}

mkdir work
ramdisk
disk_image
rm -rf work
