import {
  to = baremetal_manager.this
  identity = {
    name = "platform"
  }
}
