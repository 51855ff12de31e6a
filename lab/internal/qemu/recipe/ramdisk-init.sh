#!/bin/busybox sh
# The ramdisk's first process. It makes the agent's root writable and switches to it.
set -e
/bin/busybox --install -s /bin
export PATH=/bin

mount -t devtmpfs dev /dev
for module in loop squashfs overlay; do insmod "/$module.ko"; done
mount -t squashfs -o loop,ro /agent.squashfs /lower
mount -t tmpfs upper /upper
mkdir /upper/files /upper/work
mount -t overlay -o lowerdir=/lower,upperdir=/upper/files,workdir=/upper/work root /root
exec switch_root /root /init
