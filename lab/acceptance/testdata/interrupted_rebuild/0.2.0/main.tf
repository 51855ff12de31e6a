resource "baremetal_host_claim" "web" {
  name = "web"
  image = { url = "http://127.0.0.87:16386/images/new.raw", checksum = "231843bb1a88b08b64af01401258b0c3008e6c180826169eb666db3bdc4e45ad" }
  host_selector = { in_namespace = "interrupted" }
}
