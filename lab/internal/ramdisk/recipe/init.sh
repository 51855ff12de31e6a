#!/bin/busybox sh
# The ramdisk's first process. It makes the root writable, adds the recipe's own files, and hands over to /etc/inittab.
set -e
/bin/busybox --install -s /bin
export PATH=/bin

mount -t devtmpfs dev /dev
for module in loop squashfs overlay; do insmod "/$module.ko"; done
mount -t squashfs -o loop,ro /root.squashfs /lower
# The agent downloads an image that is not raw into memory, which by default could fill only half of it.
mount -t tmpfs -o size=90% upper /upper
mkdir /upper/files /upper/work
mount -t overlay -o lowerdir=/lower,upperdir=/upper/files,workdir=/upper/work root /root
cp -a /files/. /root/
exec switch_root /root /usr/bin/busybox init
