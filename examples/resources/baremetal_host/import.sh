# By id, or by the name or UUID of any node in Ironic.
terraform import baremetal_host.r1n1 infra/r1n1
