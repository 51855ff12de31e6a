# Inside the check block, the data source would show as a change in every plan.
data "baremetal_node_sync" "drift" {
  prefixes = ["example.com"]
}

check "node_labels" {
  assert {
    condition = data.baremetal_node_sync.drift.in_sync
    error_message = "These Nodes' labels differ from their hosts': ${join(", ", [
      for name, node in data.baremetal_node_sync.drift.nodes : name if length(node.set) + length(node.remove) > 0
    ])}."
  }
}
