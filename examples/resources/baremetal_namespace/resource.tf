resource "baremetal_namespace" "web" {
  name   = "web"
  labels = { tier = "prod" }
}
