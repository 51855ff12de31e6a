import {
  to = baremetal_rescue.fix
  identity = {
    namespace = "infra"
    host      = "r1n1"
  }
}
