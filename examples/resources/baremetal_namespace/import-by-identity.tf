import {
  to = baremetal_namespace.web
  identity = {
    name = "web"
  }
}
