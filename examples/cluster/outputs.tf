# Each value comes through a claim, so whatever uses it waits until that node is ready.
locals {
  nodes = merge(baremetal_host_claim.control_plane, baremetal_host_claim.worker)
  ansible_hosts = { for name, claim in local.nodes : name => {
    ansible_host = claim.addresses.cluster
    rack         = claim.host_labels["example.com/rack"]
  } }
}

output "nodes" {
  value = { for name, claim in local.nodes : name => { address = claim.addresses.cluster, host = claim.host } }
}

output "dns_records" {
  value = join("", [for name, claim in local.nodes : "${name} IN A ${claim.addresses.cluster}\n"])
}

output "ansible_inventory" {
  value = yamlencode({
    control_plane = { hosts = { for name in keys(baremetal_host_claim.control_plane) : name => local.ansible_hosts[name] } }
    workers       = { hosts = { for name in keys(baremetal_host_claim.worker) : name => local.ansible_hosts[name] } }
  })
}
