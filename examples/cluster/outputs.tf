# Each value comes through a claim, so whatever uses it waits until that node is ready.
locals {
  nodes = merge(baremetal_host_claim.control_plane, baremetal_host_claim.worker)
}

output "nodes" {
  value = { for name, claim in local.nodes : name => { address = local.addresses[name], host = claim.host } }
}

output "ansible_inventory" {
  value = yamlencode({
    control_plane = { hosts = { for name, claim in baremetal_host_claim.control_plane : name => { ansible_host = local.addresses[name] } } }
    workers       = { hosts = { for name, claim in baremetal_host_claim.worker : name => { ansible_host = local.addresses[name] } } }
  })
}
