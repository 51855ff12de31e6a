# By the host's id, or by the name or UUID of its node.
terraform import baremetal_data_image.config infra/r1n1
