# terraform apply -invoke=action.baremetal_reboot.web1
action "baremetal_reboot" "web1" {
  config {
    claim = "web/web1"
  }
}

# A host that no claim holds.
action "baremetal_reboot" "spare" {
  config {
    host = "infra/r1n2"
    mode = "hard"
  }
}
