#!/bin/bash
# Packs the root at /mnt into a kernel and an initramfs.
# The root becomes a squashfs inside the initramfs, so that a server unpacks only the files that it reads.
set -euo pipefail

kernel_version=$(ls /mnt/usr/lib/modules)
cp "/mnt/boot/vmlinuz-$kernel_version" kernel

mkdir -p work/{bin,dev,lower,upper,root}
# Left out: the kernel, and the graphics drivers that stress-ng's package brings along for a test that the agent never runs.
mksquashfs /mnt work/root.squashfs -all-root -no-xattrs -comp zstd -Xcompression-level 9 -quiet -no-progress -wildcards \
  -e 'boot/*' 'usr/lib/*/libLLVM*' 'usr/lib/*/libgallium*' 'usr/lib/*/libz3*' usr/lib/python3/dist-packages/ironic_python_agent/tests

install /usr/bin/busybox work/bin/
install recipe/init.sh work/init
cp -r recipe/files work/
# udev would make a folder in /dev/disk/by-path for each disk with partitions. The agent expects only links there, and
# would report no disk's path.
mkdir -p work/files/etc/udev/rules.d
grep -v -e '-part/by-' /mnt/usr/lib/udev/rules.d/60-persistent-storage.rules >work/files/etc/udev/rules.d/60-persistent-storage.rules
chmod -R u=rwX,go=rX work/files
chmod +x work/files/usr/local/sbin/*
for module in loop squashfs overlay; do
  busybox xzcat "$(find /mnt/usr/lib/modules -name "$module.ko.xz")" >"work/$module.ko"
done
(cd work && find . | busybox cpio -o -H newc -R 0:0) >initramfs
rm -rf work
