data "baremetal_host" "r1n1" {
  id = "infra/r1n1"
}

output "disks" {
  value = [for disk in data.baremetal_host.r1n1.hardware.storage : disk.name]
}

output "firmware" {
  value = {
    bios_version = lookup(data.baremetal_host.r1n1.firmware_versions, "bios", "unknown")
    settings     = data.baremetal_host.r1n1.firmware_settings
  }
}
