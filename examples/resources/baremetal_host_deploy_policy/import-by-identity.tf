import {
  to = baremetal_host_deploy_policy.web
  identity = {
    namespace = "infra"
    name      = "web"
  }
}
