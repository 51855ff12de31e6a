data "baremetal_host_history" "r1n1" {
  host = "infra/r1n1"
}

output "holders" {
  value = [for event in data.baremetal_host_history.r1n1.events : event.claim if event.kind == "claim"]
}
