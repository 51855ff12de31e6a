# The id is the prefixes, joined by commas.
terraform import baremetal_node_labels.racks example.com,topology.kubernetes.io
