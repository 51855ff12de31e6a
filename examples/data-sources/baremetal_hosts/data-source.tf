data "baremetal_hosts" "free" {
  namespace      = "infra"
  label_selector = "example.com/rack in (r1, r2)"
  claimable      = true # by a claim of the provider's namespace
}

output "free_hosts" {
  value = data.baremetal_hosts.free.hosts[*].id
}
