data "baremetal_labels" "racks" {
  prefixes       = ["example.com"]
  namespace      = "infra"
  label_selector = "example.com/role=worker"
}

output "kubelet_flags" {
  value = {
    for id, labels in data.baremetal_labels.racks.hosts :
    id => "--node-labels=${join(",", [for key, value in labels : "${key}=${value}"])}"
  }
}
