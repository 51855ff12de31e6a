import {
  to = baremetal_host.r1n1
  identity = {
    namespace = "infra"
    name      = "r1n1"
  }
}
