import {
  to = baremetal_host_claim.web1
  identity = {
    namespace = "web"
    name      = "web1"
  }
}
