# terraform apply -invoke=action.baremetal_inspect.r1n1
action "baremetal_inspect" "r1n1" {
  config {
    host    = "infra/r1n1"
    timeout = "30m"
  }
}
