data "baremetal_image" "os" {
  url      = "http://192.0.2.1/latest/os.raw"
  checksum = "http://192.0.2.1/latest/SHA256SUMS"
}

# A new digest in the list plans a reinstall.
resource "baremetal_host_claim" "web" {
  name  = "web"
  image = { url = data.baremetal_image.os.url, checksum = data.baremetal_image.os.digest }
}
