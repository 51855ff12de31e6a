import {
  to = baremetal_data_image.config
  identity = {
    namespace = "infra"
    host      = "r1n1"
  }
}
