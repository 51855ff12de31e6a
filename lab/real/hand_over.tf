variable "tenant" {
  description = "What a tenant's claim needs to know. Null for no claim."
  type = object({
    root_wwn     = string
    data_wwn     = string
    marker       = string
    earlier_data = string
  })
}

resource "baremetal_host_deploy_policy" "tenant" {
  name                  = "tenant"
  host_claim_namespaces = { names = ["tenant"] }
}

# Neither the host nor the claim says how disks are to be erased.
resource "baremetal_host_claim" "tenant" {
  count      = var.tenant == null ? 0 : 1
  depends_on = [baremetal_host.machine, baremetal_host_deploy_policy.tenant]

  namespace = "tenant"
  name      = "system"
  image     = { url = var.image_url, checksum = var.checksums_url, format = "qcow2" }

  # With no hint, the agent takes no disk of less than 4 GiB.
  root_device_hints = { wwn = var.tenant.root_wwn }

  # The array covers only an eighth of the data disk, so shredding the array alone leaves most of the marker.
  user_data_wo = <<-YAML
    #cloud-config
    runcmd:
      - |
        exec >/dev/ttyS0 2>&1
        disk=/dev/disk/by-id/wwn-${var.tenant.data_wwn}
        earlier=$(head --bytes 4M "$disk" | grep --text --count '${var.tenant.earlier_data}')
        # A fill with no count ends when it finds no more space.
        fill() { yes '${var.tenant.marker}' | dd bs=4M iflag=fullblock oflag=direct "$@"; }
        fill of="$disk"
        echo 'start=1MiB, size=128MiB, type=raid' | sfdisk --label gpt "$disk"
        udevadm settle
        mdadm --create /dev/md0 --run --metadata 1.2 --level 1 --force --raid-devices 1 "$disk-part1"
        # On the root disk: the gap between the image's 600 MiB and the config drive, and the file system's free space.
        fill of=/dev/disk/by-id/wwn-${var.tenant.root_wwn} seek=150 count=87
        fill of=/filler
        rm /filler
        sync
        printf '\nlab-report tenant: {"earlier_data_lines": %d}\n' "$earlier"
  YAML
}
