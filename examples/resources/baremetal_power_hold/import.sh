terraform import baremetal_power_hold.fence infra/r1n1/fencing
