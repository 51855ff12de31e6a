import {
  to = baremetal_power_hold.fence
  identity = {
    namespace = "infra"
    host      = "r1n1"
    key       = "fencing"
  }
}
