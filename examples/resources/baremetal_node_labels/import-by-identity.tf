import {
  to = baremetal_node_labels.racks
  identity = {
    prefixes = "example.com,topology.kubernetes.io"
  }
}
