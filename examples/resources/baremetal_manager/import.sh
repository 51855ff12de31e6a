# By the provider's manager.
terraform import baremetal_manager.this platform
