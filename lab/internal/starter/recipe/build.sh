#!/bin/bash
# Makes the EFI partition that Ironic puts into each ISO. Debian has signed both programs for secure boot.
set -euo pipefail

mkfs.vfat -C bootloader 6144
mmd -i bootloader ::EFI ::EFI/BOOT
mcopy -i bootloader /mnt/usr/lib/shim/shimx64.efi.signed ::EFI/BOOT/BOOTX64.EFI
mcopy -i bootloader /mnt/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed ::EFI/BOOT/GRUBX64.EFI
