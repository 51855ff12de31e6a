# terraform query -generate-config-out=hosts.tf
list "baremetal_host" "rack" {
  provider = baremetal
  limit    = 5000

  # Leave this block out for the whole fleet. Two lists that overlap would import a host twice.
  config {
    namespace      = "infra"
    label_selector = "example.com/rack=r1"
  }
}
