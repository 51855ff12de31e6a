data "baremetal_host" "r1n1" {
  id = "infra/r1n1"
}

output "disks" {
  value = [for disk in data.baremetal_host.r1n1.hardware.storage : disk.name]
}
