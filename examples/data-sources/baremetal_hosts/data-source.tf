data "baremetal_hosts" "free" {
  namespace          = "infra"
  label_selector     = "example.com/rack in (r1, r2)"
  provisioning_state = "available"
}

output "free_hosts" {
  value = data.baremetal_hosts.free.hosts[*].id
}
