resource "baremetal_node_labels" "racks" {
  prefixes = ["example.com"]

  # A change to a host's labels then reaches its Node in the same apply.
  triggers = { for name, host in baremetal_host.server : name => jsonencode(host.labels) }
}
